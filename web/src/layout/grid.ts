/** What lies at each point of the canvas's grid, so that lines and labels can keep clear of it. */

import { isWithin, type Card } from "./figure";
import { bottom, boxAt, bounds, CELL, grow, right, segments } from "./geometry";
import type { Box, Point } from "./geometry";
import { headerHeight, type Placed } from "./place";

export const SOLID = 1;
/** Next to a state or on a group's header: fine to cross, but no place to linger or turn. */
export const NEAR = 2;
export const TEXT = 4;
export const HORIZONTAL = 8;
export const VERTICAL = 16;
export const BORDER = 32;

const MAX_CELLS = 3_000_000;

export class Grid {
  readonly columns: number;
  readonly rows: number;
  readonly flags: Uint8Array;
  /** The innermost group at each point, as an index of `groups`. */
  readonly owners: Uint32Array;
  private readonly groups: (Card | null)[] = [null];
  private readonly area: Box;

  /** Null if the drawing is too spread out for a grid. */
  static over(extent: Box, placed: Iterable<Placed>): Grid | null {
    const area = grow(extent, 10 * CELL);
    return (area.width * area.height) / CELL ** 2 > MAX_CELLS ? null : new Grid(area, placed);
  }

  private constructor(area: Box, placed: Iterable<Placed>) {
    this.area = area;
    this.columns = area.width / CELL + 1;
    this.rows = area.height / CELL + 1;
    this.flags = new Uint8Array(this.columns * this.rows);
    this.owners = new Uint32Array(this.flags.length);
    this.markOutline(area, SOLID, SOLID);
    for (const { card, box } of placed) {
      if (card.children.length) {
        const owner = this.groups.push(card) - 1;
        this.each(box, (cell) => (this.owners[cell] = owner));
        this.markOutline(box, BORDER | HORIZONTAL, BORDER | VERTICAL);
        this.mark({ ...box, height: headerHeight(card) }, NEAR);
        this.mark({ ...box, width: card.textWidth + CELL, height: headerHeight(card) }, TEXT);
      } else {
        this.mark(grow(box, CELL), NEAR);
        this.mark(box, SOLID);
      }
      if (card.state.isInitial) {
        this.mark({ x: box.x - 2 * CELL, y: box.y - CELL, width: CELL, height: 2 * CELL }, TEXT);
      }
    }
  }

  cellAt({ x, y }: Point): number {
    return ((y - this.area.y) / CELL) * this.columns + (x - this.area.x) / CELL;
  }

  pointAt(cell: number): Point {
    const row = Math.floor(cell / this.columns);
    return { x: this.area.x + (cell % this.columns) * CELL, y: this.area.y + row * CELL };
  }

  /** Visits the points that lie in `box`, its outline included. */
  each(box: Box, visit: (cell: number) => void): void {
    const { x, y } = this.area;
    const first = Math.max(0, Math.ceil((box.x - x) / CELL));
    const last = Math.min(this.columns - 1, Math.floor((right(box) - x) / CELL));
    const lastRow = Math.min(this.rows - 1, Math.floor((bottom(box) - y) / CELL));
    for (let row = Math.max(0, Math.ceil((box.y - y) / CELL)); row <= lastRow; row++) {
      for (let column = first; column <= last; column++) visit(row * this.columns + column);
    }
  }

  mark(box: Box, flag: number): void {
    this.each(box, (cell) => (this.flags[cell] = (this.flags[cell] ?? 0) | flag));
  }

  markLine(points: readonly Point[]): void {
    for (const [a, b] of segments(points)) {
      this.mark(bounds([boxAt(a), boxAt(b)]), a.y === b.y ? HORIZONTAL : VERTICAL);
    }
  }

  /** For each owner, whether a line between two cards has any business inside it. */
  openTo(source: Card, target: Card): boolean[] {
    return this.groups.map(
      (group) => !group || isWithin(source.parent, group) || isWithin(target.parent, group),
    );
  }

  private markOutline(box: Box, across: number, down: number): void {
    this.mark({ ...box, height: 0 }, across);
    this.mark({ ...box, y: bottom(box), height: 0 }, across);
    this.mark({ ...box, width: 0 }, down);
    this.mark({ ...box, x: right(box), width: 0 }, down);
  }
}
