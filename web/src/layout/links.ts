/** Gives every link a line and a label, one after another, each keeping clear of those before. */

import type { Link } from "./figure";
import { bounds, boxAt, centre, grow, overlap, sameBox, segments } from "./geometry";
import { Grid, TEXT } from "./grid";
import { clearestLabel, midwayLabel } from "./labels";
import type { Placed } from "./place";
import { elbow, Router } from "./router";
import type { Scene, Wire } from "./scene";

/**
 * With up to this many links, several orders are tried and the tidiest is kept. With more, one is,
 * and a change keeps the lines that it does not disturb.
 */
const FEW = 40;
/** More than a window's width, so that both ends are seldom in sight. */
const FAR = 1200;
/** The cost of a line for which no way was found. */
const GAVE_UP = 10_000;

interface Job extends Pick<Wire, "lane" | "ends"> {
  link: Link;
  source: Placed;
  target: Placed;
  span: number;
  isFar: boolean;
}

/** Links between one pair of states get the lanes -1 and 1, or -2, 0 and 2, and so on. */
function lanesOf(links: readonly Link[]): Map<Link, number> {
  const pairs = new Map<string, Link[]>();
  for (const link of links) {
    const key = [link.source.id, link.target.id].sort().join();
    pairs.set(key, [...(pairs.get(key) ?? []), link]);
  }
  return new Map(
    [...pairs.values()].flatMap((pair) => pair.map((link, at) => [link, 2 * at + 1 - pair.length])),
  );
}

/** The wires of `before` whose ends are where they were, and that no state has moved onto. */
function undisturbed(before: Scene, placed: Scene["placed"]): Map<string, Wire> {
  const moved = [...placed.values()].filter(({ card, footprint }) => {
    const old = before.placed.get(card.id);
    return !old || !sameBox(old.footprint, footprint);
  });
  const ids = new Set(moved.map(({ card }) => card.id));
  const obstacles = moved.filter(({ card }) => !card.children.length);
  const isClear = (wire: Wire) => {
    const parts = segments(wire.points).map((ends) => grow(bounds(ends.map(boxAt)), 1));
    parts.push(wire.label);
    return !obstacles.some(({ footprint }) => parts.some((part) => overlap(part, footprint)));
  };
  const kept = before.wires.filter((wire) => !wire.ends.some((id) => ids.has(id)) && isClear(wire));
  return new Map(kept.map((wire) => [wire.of.key, wire]));
}

function routeInOrder(jobs: readonly Job[], scene: Scene, kept: readonly Wire[]) {
  const grid = Grid.over(scene.extent, scene.placed.values());
  const router = grid && new Router(grid);
  const occupy = ({ points, label }: Wire) => {
    grid?.markLine(points);
    grid?.mark(grow(label, 3), TEXT);
  };
  for (const chip of scene.wires)
    grid?.mark(grow(bounds([chip.label, ...chip.points.map(boxAt)]), 4), TEXT);
  kept.forEach(occupy);
  let cost = 0;
  const wires = jobs.map(({ link, lane, ends, source, target, isFar }): Wire => {
    const route = router?.route(source, target, lane);
    const points = route?.points ?? elbow(source.box, target.box, lane);
    const spot = grid && clearestLabel(grid, points, link.width);
    const wire = {
      of: link,
      points,
      label: spot?.box ?? midwayLabel(points, link.width),
      ends,
      lane,
      isFaint: isFar || !route,
    };
    cost += (route?.cost ?? GAVE_UP) + (spot?.cost ?? 0);
    occupy(wire);
    return wire;
  });
  return { wires: [...kept, ...wires], cost };
}

/** `scene` holds only the chips so far. */
export function linkWires(links: readonly Link[], scene: Scene, before?: Scene): Wire[] {
  const reusable = before && links.length > FEW ? undisturbed(before, scene.placed) : undefined;
  const kept: Wire[] = [];
  const jobs: Job[] = [];
  for (const [link, lane] of lanesOf(links)) {
    const ends: Wire["ends"] = [link.source.id, link.target.id];
    const [source, target] = ends.map((id) => scene.placed.get(id));
    const old = reusable?.get(link.key);
    if (old?.ends.join() === ends.join() && old.lane === lane && old.of.width === link.width) {
      kept.push(old.of === link ? old : { ...old, of: link });
    } else if (source && target) {
      const [a, b] = [centre(source.box), centre(target.box)];
      const span = Math.hypot(a.x - b.x, a.y - b.y);
      jobs.push({
        link,
        lane,
        ends,
        source,
        target,
        span,
        isFar: links.length > FEW && span > FAR,
      });
    }
  }
  if (!jobs.length) return kept;
  // Short lines have the fewest good ways and the least room for a label, so they usually go first.
  const shortFirst = jobs.toSorted((a, b) => a.span - b.span);
  const orders =
    links.length > FEW
      ? [shortFirst]
      : [shortFirst, shortFirst.toReversed(), jobs, jobs.toReversed()];
  return orders
    .map((order) => routeInOrder(order, scene, kept))
    .reduce((best, other) => (other.cost < best.cost ? other : best)).wires;
}
