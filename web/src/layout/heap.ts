/** A priority queue of numbers that gives the cheapest first. */
export class Heap {
  private readonly costs: number[] = [];
  private readonly items: number[] = [];

  push(item: number, cost: number): void {
    let at = this.items.length;
    while (at > 0 && this.cost((at - 1) >> 1) > cost) at = this.move((at - 1) >> 1, at);
    this.costs[at] = cost;
    this.items[at] = item;
  }

  pop(): number | undefined {
    const top = this.items[0];
    const cost = this.costs.pop() ?? 0;
    const item = this.items.pop() ?? 0;
    if (!this.items.length) return top;
    let at = 0;
    for (;;) {
      const left = 2 * at + 1;
      const child = this.cost(left + 1) < this.cost(left) ? left + 1 : left;
      if (this.cost(child) >= cost) break;
      at = this.move(child, at);
    }
    this.costs[at] = cost;
    this.items[at] = item;
    return top;
  }

  private cost(at: number): number {
    return at < this.costs.length ? (this.costs[at] ?? Infinity) : Infinity;
  }

  private move(from: number, to: number): number {
    this.costs[to] = this.cost(from);
    this.items[to] = this.items[from] ?? 0;
    return from;
  }
}
