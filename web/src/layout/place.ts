/** Turns positions into boxes. A group is as large as its children need, and none overlap. */

import type { Card } from "./figure";
import {
  bottom,
  bounds,
  CELL,
  grow,
  ORIGIN,
  overlap,
  right,
  roundUp,
  shift,
  snap,
} from "./geometry";
import type { Box, Point } from "./geometry";

/** By state id, each relative to its parent's position. */
export type Positions = ReadonlyMap<string, Point>;

export const CHIP_PITCH = 24;
export const CHIP_INDENT = 48;
const GROUP_PADDING = 36;
const MIN_GAP = 24;
const ROW_GAP = 72;
const ROW_WIDTH = 960;

/** A card's geometry, relative to its own position. */
export interface Shape {
  card: Card;
  position: Point;
  box: Box;
  /** The box with the chips above and below it. */
  footprint: Box;
  children: Shape[];
}

export function headerHeight(card: Card): number {
  return card.lines.length ? card.height : 36;
}

const spread = (shape: Shape) => shift(shape.footprint, shape.position);

function footprintOf(card: Card, box: Box): Box {
  const room = (count: number) => (count ? count * CHIP_PITCH + CELL : 0);
  const chips = [...card.above, ...card.below].map((chip) => CHIP_INDENT + chip.width);
  return {
    x: box.x,
    y: box.y - room(card.above.length),
    width: roundUp(Math.max(box.width, ...chips)),
    height: box.height + room(card.above.length) + room(card.below.length),
  };
}

/** How far a group's first child lies from its corner. */
export function inset(card: Card): Point {
  return { x: GROUP_PADDING, y: headerHeight(card) + 24 };
}

export function shapeOf(card: Card, positions: Positions): Shape {
  const children = shapesOf(card.children, positions);
  let box: Box = { ...ORIGIN, width: card.width, height: card.height };
  if (children.length) {
    const inner = bounds(children.map(spread));
    const { x, y } = inset(card);
    const width = Math.max(card.width, inner.width + 2 * x);
    box = { x: inner.x - x, y: inner.y - y, width, height: inner.height + y + 24 };
  }
  const stored = positions.get(card.id) ?? ORIGIN;
  const position = { x: snap(stored.x), y: snap(stored.y) };
  return { card, position, box, footprint: footprintOf(card, box), children };
}

/** The shapes of siblings. Those with no position go in rows under the others. */
function shapesOf(cards: readonly Card[], positions: Positions): Shape[] {
  const shapes = cards.map((card) => shapeOf(card, positions));
  const placed = shapes.filter((shape) => positions.has(shape.card.id));
  separate(placed);
  const taken = bounds(placed.map(spread));
  const start = { x: taken.x, y: placed.length ? bottom(taken) + ROW_GAP : 0 };
  const rest = shapes.filter((shape) => !positions.has(shape.card.id));
  fillRows(rest, start, Math.max(taken.width, ROW_WIDTH), ROW_GAP);
  return shapes;
}

/** Lays `shapes` out in reading order. */
export function fillRows(shapes: readonly Shape[], start: Point, width: number, gap: number) {
  let { x, y } = start;
  let low = y;
  for (const shape of shapes) {
    if (x > start.x && x + shape.footprint.width > start.x + width) [x, y] = [start.x, low + gap];
    shape.position = { x: x - shape.footprint.x, y: y - shape.footprint.y };
    x += shape.footprint.width + gap;
    low = Math.max(low, y + shape.footprint.height);
  }
}

/** Pushes each shape right or down, whichever is shorter, until it clears those before it. */
function separate(shapes: readonly Shape[]) {
  const distance = (shape: Shape) => spread(shape).x + spread(shape).y;
  const settled: Box[] = [];
  for (const shape of shapes.toSorted((a, b) => distance(a) - distance(b))) {
    for (;;) {
      const own = spread(shape);
      const other = settled.find((box) => overlap(box, own));
      if (!other) break;
      const [x, y] = [right(other) - own.x, bottom(other) - own.y];
      shape.position = shift(shape.position, x < y ? { x, y: 0 } : { x: 0, y });
    }
    settled.push(grow(spread(shape), MIN_GAP));
  }
}

export interface Placed {
  card: Card;
  /** Relative to the parent's `origin`: what the file stores. */
  position: Point;
  /** The rest is in the coordinates of the canvas. */
  origin: Point;
  box: Box;
  footprint: Box;
}

/** Every card's place on the canvas, by id, parents first. */
export function place(tops: readonly Card[], positions: Positions): Map<string, Placed> {
  const placed = new Map<string, Placed>();
  const visit = ({ card, position, box, footprint, children }: Shape, base: Point) => {
    const origin = shift(base, position);
    const boxes = { box: shift(box, origin), footprint: shift(footprint, origin) };
    placed.set(card.id, { card, position, origin, ...boxes });
    for (const child of children) visit(child, origin);
  };
  for (const shape of shapesOf(tops, positions)) visit(shape, ORIGIN);
  return placed;
}
