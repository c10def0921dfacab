/**
 * Finds a right-angled line between two states, by A* over the grid.
 *
 * ELK routes only the layouts that it makes itself, and here the user may put a state anywhere.
 */

import { bottom, CELL, centre, right, type Box, type Point } from "./geometry";
import { BORDER, HORIZONTAL, NEAR, SOLID, TEXT, VERTICAL, type Grid } from "./grid";
import { Heap } from "./heap";
import type { Placed } from "./place";

// In steps of one cell.
const COST = {
  bend: 5,
  near: 2,
  text: 25,
  along: 14,
  beside: 1.2,
  across: 16,
  border: 3,
  trespass: 3,
};
const MAX_VISITS = 30_000;
const DONE = -1;

/** A place on a state's outline where a line may end. Axis 0 is horizontal. */
interface Port {
  point: Point;
  /** A step of the search: twice the cell just outside the outline, plus the axis. */
  step: number;
  cost: number;
}

/** `lane` moves the favourite port off centre, to part the lines between one pair of states. */
function portsOf(grid: Grid, { box, card }: Placed, lane: number): Port[] {
  const ports: Port[] = [];
  const middle = centre(box);
  const pull = (card.children.length ? 0.04 : 0.4) / CELL;
  const add = (point: Point, outward: number, axis: number, offCentre: number) => {
    const cell = grid.cellAt(point) + outward;
    if ((grid.flags[cell] ?? SOLID) & SOLID) return;
    ports.push({ point, step: 2 * cell + axis, cost: Math.abs(offCentre) * pull });
  };
  for (let y = box.y + CELL; y < bottom(box); y += CELL) {
    add({ x: box.x, y }, -1, 0, 2 * (y - middle.y - lane * CELL));
    add({ x: right(box), y }, 1, 0, 2 * (y - middle.y - lane * CELL));
  }
  for (let x = box.x + 2 * CELL; x < right(box) - CELL; x += CELL) {
    add({ x, y: box.y }, -grid.columns, 1, x - middle.x - lane * 3 * CELL);
    add({ x, y: bottom(box) }, grid.columns, 1, x - middle.x - lane * 3 * CELL);
  }
  return ports;
}

function corners(points: Point[]): Point[] {
  return points.filter((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return true;
    return !(before.x === point.x && point.x === after.x) && before.y !== after.y;
  });
}

export class Router {
  private readonly spent: Float32Array;
  private readonly previous: Int32Array;
  /** Twice the number of the search that last reached each step, plus one once it was visited. */
  private readonly stamps: Uint32Array;
  private search = 0;

  constructor(private readonly grid: Grid) {
    this.spent = new Float32Array(2 * grid.flags.length);
    this.previous = new Int32Array(this.spent.length);
    this.stamps = new Uint32Array(this.spent.length);
  }

  /** Null if there is no way, or none was found soon enough. */
  route(source: Placed, target: Placed, lane: number): { points: Point[]; cost: number } | null {
    const { grid, spent, previous, stamps } = this;
    const stamp = 2 * ++this.search;
    const open = grid.openTo(source.card, target.card);
    const estimate = this.estimator(source.box, target.box);
    const starts = new Map(portsOf(grid, source, lane).map((port) => [port.step, port]));
    const goals = new Map(portsOf(grid, target, lane).map((port) => [port.step, port]));
    const heap = new Heap();
    const reach = (step: number, from: number, cost: number) => {
      const seen = stamps[step] ?? 0;
      if (seen > stamp || (seen === stamp && (spent[step] ?? 0) <= cost)) return;
      stamps[step] = stamp;
      spent[step] = cost;
      previous[step] = from;
      heap.push(step, cost + estimate(step >> 1));
    };
    for (const { step, cost } of starts.values()) reach(step, DONE, cost + this.toll(step, open));

    let best: { port: Port; cost: number } | undefined;
    for (let visits = 0; visits < MAX_VISITS; visits++) {
      const step = heap.pop();
      if (step === undefined || step === DONE) break;
      if (stamps[step] !== stamp) continue;
      stamps[step] = stamp + 1;
      const cost = spent[step] ?? 0;
      const port = goals.get(step);
      if (port && cost + port.cost < (best?.cost ?? Infinity)) {
        best = { port, cost: cost + port.cost };
        heap.push(DONE, best.cost);
      }
      const isCramped = (grid.flags[step >> 1] ?? 0) & (NEAR | HORIZONTAL | VERTICAL);
      reach(step ^ 1, step, cost + COST.bend * (isCramped ? 3 : 1));
      const stride = 2 * (step & 1 ? grid.columns : 1);
      for (let next = step - stride; next <= step + stride; next += 2 * stride) {
        const toll = this.toll(next, open);
        if (toll < Infinity) reach(next, step, cost + toll);
      }
    }
    return best ? { points: this.trace(best.port, starts), cost: best.cost } : null;
  }

  private toll(step: number, open: readonly boolean[]): number {
    const { flags, owners, columns } = this.grid;
    const cell = step >> 1;
    const here = flags[cell] ?? SOLID;
    if (here & SOLID) return Infinity;
    const along = step & 1 ? VERTICAL : HORIZONTAL;
    const side = step & 1 ? 1 : columns;
    let toll = 1;
    if (here & NEAR) toll += COST.near;
    if (here & TEXT) toll += COST.text;
    if (here & along) toll += COST.along;
    else if (here & BORDER) toll += COST.border;
    else if (here & (HORIZONTAL | VERTICAL)) toll += COST.across;
    if (((flags[cell - side] ?? 0) | (flags[cell + side] ?? 0)) & along) toll += COST.beside;
    if (!open[owners[cell] ?? 0]) toll += COST.trespass;
    return toll;
  }

  /** The steps left to `to`. For a far target it overstates them, trading beauty for speed. */
  private estimator(from: Box, to: Box): (cell: number) => number {
    const { columns } = this.grid;
    const corner = this.grid.cellAt(to);
    const [left, top] = [(corner % columns) - 1, Math.floor(corner / columns) - 1];
    const [far, low] = [left + to.width / CELL + 2, top + to.height / CELL + 2];
    const distance = Math.abs(from.x - to.x) + Math.abs(from.y - to.y);
    const weight = distance > 2400 ? 6 : distance > 1200 ? 2 : 1;
    return (cell) => {
      const [x, y] = [cell % columns, Math.floor(cell / columns)];
      return weight * (Math.max(left - x, x - far, 0) + Math.max(top - y, y - low, 0));
    };
  }

  private trace(end: Port, starts: ReadonlyMap<number, Port>): Point[] {
    const points = [end.point];
    let last = end.step;
    for (let step = end.step; step !== DONE; step = this.previous[step] ?? DONE) {
      if (step === end.step || step >> 1 !== last >> 1) points.push(this.grid.pointAt(step >> 1));
      last = step;
    }
    points.push(starts.get(last)?.point ?? end.point);
    return corners(points.reverse());
  }
}

/** A line that ignores what is in its way: for a drag, and for when no other was found. */
export function elbow(from: Box, to: Box, lane = 0): Point[] {
  const [a, b] = [centre(from), centre(to)];
  const gapX = Math.max(to.x - right(from), from.x - right(to));
  const gapY = Math.max(to.y - bottom(from), from.y - bottom(to));
  if (gapX > gapY) {
    const [start, end] = a.x < b.x ? [right(from), to.x] : [from.x, right(to)];
    const [x, y1, y2] = [(start + end) / 2 + lane * CELL, a.y + lane * CELL, b.y + lane * CELL];
    return corners([
      { x: start, y: y1 },
      { x, y: y1 },
      { x, y: y2 },
      { x: end, y: y2 },
    ]);
  }
  const [start, end] = a.y < b.y ? [bottom(from), to.y] : [from.y, bottom(to)];
  const [y, x1, x2] = [(start + end) / 2 + lane * CELL, a.x + lane * 36, b.x + lane * 36];
  return corners([
    { x: x1, y: start },
    { x: x1, y },
    { x: x2, y },
    { x: x2, y: end },
  ]);
}
