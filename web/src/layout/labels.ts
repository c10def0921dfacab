/** Chooses where on its line a label sits. */

import { LABEL_HEIGHT } from "./figure";
import { CELL, contains, grow, ORIGIN, segments, type Box, type Point } from "./geometry";
import { BORDER, HORIZONTAL, NEAR, SOLID, TEXT, VERTICAL, type Grid } from "./grid";

const MAX_TRIES = 40;

const length = ([a, b]: [Point, Point]) => Math.abs(b.x - a.x) + Math.abs(b.y - a.y);
const totalLength = (points: readonly Point[]) =>
  segments(points).reduce((sum, segment) => sum + length(segment), 0);

function pointAlong(points: readonly Point[], distance: number): Point & { isLevel: boolean } {
  for (const [a, b] of segments(points)) {
    const part = distance / length([a, b]);
    if (part <= 1) {
      return { x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part, isLevel: a.y === b.y };
    }
    distance -= length([a, b]);
  }
  return { ...(points.at(-1) ?? ORIGIN), isLevel: true };
}

function boxAround({ x, y }: Point, width: number): Box {
  return { x: x - width / 2, y: y - LABEL_HEIGHT / 2, width, height: LABEL_HEIGHT };
}

export function midwayLabel(points: readonly Point[], width: number): Box {
  return boxAround(pointAlong(points, totalLength(points) / 2), width);
}

function clutter(grid: Grid, box: Box): number {
  let sum = 0;
  // Wider than the label, to keep it off what lies just beyond the last grid point that it covers.
  grid.each({ ...grow(box, 1), x: box.x - 5, width: box.width + 10 }, (cell) => {
    const flags = grid.flags[cell] ?? 0;
    if (flags & (SOLID | TEXT)) sum += 30;
    else if (flags & BORDER) sum += 4;
    else if (flags & (HORIZONTAL | VERTICAL)) sum += 8;
    else if (flags & NEAR) sum += 2;
  });
  grid.each(grow(box, CELL - 4), (cell) => {
    if ((grid.flags[cell] ?? 0) & (BORDER | HORIZONTAL | VERTICAL)) sum += 0.3;
  });
  return sum;
}

/** The clearest spot on or beside the line, preferring its middle. */
export function clearestLabel(grid: Grid, points: readonly Point[], width: number) {
  const total = totalLength(points);
  const stride = Math.max(CELL / 2, total / MAX_TRIES);
  let best = { box: midwayLabel(points, width), cost: Infinity };
  for (let away = 0; away < total / 2 - CELL || away === 0; away += stride) {
    for (const distance of [total / 2 - away, total / 2 + away]) {
      const { x, y, isLevel } = pointAlong(points, distance);
      const aside = isLevel ? CELL : width / 2 - CELL;
      for (const side of [0, -1, 1, -2, 2]) {
        const isOnBend = points
          .slice(1, -1)
          .some((bend) => contains(grow(boxAround({ x, y }, width), CELL), bend));
        const base = (4 * away) / total + 3 * Math.abs(side) + (isOnBend ? 3 : 0);
        if (base >= best.cost || (!isLevel && Math.abs(side) > 1)) continue;
        const at = isLevel ? { x, y: y + side * aside } : { x: x + side * aside, y };
        const box = boxAround(at, width);
        const cost = base + clutter(grid, box);
        if (cost < best.cost) best = { box, cost };
      }
    }
  }
  return best;
}
