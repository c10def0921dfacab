export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** Every box and every line lies on a grid of this pitch. */
export const CELL = 12;
export const ORIGIN: Point = { x: 0, y: 0 };

export const snap = (value: number) => Math.round(value / CELL) * CELL;
export const roundUp = (value: number, step = CELL) => Math.ceil(value / step) * step;
export const right = (box: Box) => box.x + box.width;
export const bottom = (box: Box) => box.y + box.height;

export function centre(box: Box): Point {
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export function shift<T extends Point>(shape: T, by: Point): T {
  return { ...shape, x: shape.x + by.x, y: shape.y + by.y };
}

export function grow(box: Box, by: number): Box {
  return { x: box.x - by, y: box.y - by, width: box.width + 2 * by, height: box.height + 2 * by };
}

export function contains(box: Box, point: Point): boolean {
  return point.x >= box.x && point.x <= right(box) && point.y >= box.y && point.y <= bottom(box);
}

export function overlap(a: Box, b: Box): boolean {
  return a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a);
}

export function sameBox(a: Box, b: Box): boolean {
  return a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;
}

export function boxAt(point: Point): Box {
  return { x: point.x, y: point.y, width: 0, height: 0 };
}

export function bounds(boxes: readonly Box[]): Box {
  if (!boxes.length) return boxAt(ORIGIN);
  let [left, top, far, low] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const box of boxes) {
    left = Math.min(left, box.x);
    top = Math.min(top, box.y);
    far = Math.max(far, right(box));
    low = Math.max(low, bottom(box));
  }
  return { x: left, y: top, width: far - left, height: low - top };
}

/** Each point of a line with the one after it. */
export function segments(points: readonly Point[]): [Point, Point][] {
  return points.slice(1).map((end, index) => [points[index] ?? end, end]);
}
