/** A layer ready to draw: a box for every state, and a line and a label for every transition. */

import { isWithin, LABEL_HEIGHT, type Card, type Chip, type Figure, type Link } from "./figure";
import { bottom, bounds, boxAt, contains, shift, type Box, type Point } from "./geometry";
import { midwayLabel } from "./labels";
import { linkWires } from "./links";
import { CHIP_INDENT, CHIP_PITCH, place, type Placed, type Positions } from "./place";
import { elbow } from "./router";

export interface Wire {
  of: Link | Chip;
  points: Point[];
  label: Box;
  /** The ids of the cards at its ends. A chip has the same at both. */
  ends: [string, string];
  lane: number;
  /** It is one of many and runs far, or found no clear way. It stands out only when selected. */
  isFaint?: boolean;
}

export interface Scene {
  placed: ReadonlyMap<string, Placed>;
  wires: Wire[];
  extent: Box;
}

function chipLine({ kind }: Chip, left: number, edge: number, y: number): Point[] {
  const at = (x: number, level: number) => ({ x: left + x, y: level });
  if (kind === "stay") return [at(16, edge), at(16, y), at(CHIP_INDENT + 8, y)];
  if (kind === "loop") return [at(43, edge), at(43, y), at(28, y), at(28, edge)];
  const points = [at(16, edge), at(16, y), at(CHIP_INDENT, y)];
  return kind === "in" ? points.reverse() : points;
}

function chipWires({ card, box }: Placed): Wire[] {
  const wire = (chip: Chip, edge: number, y: number): Wire => {
    const corner = { x: box.x + CHIP_INDENT, y: y - LABEL_HEIGHT / 2 };
    const label = { ...corner, width: chip.width, height: LABEL_HEIGHT };
    return {
      of: chip,
      points: chipLine(chip, box.x, edge, y),
      label,
      ends: [card.id, card.id],
      lane: 0,
    };
  };
  // Loops come first, so that no other line passes through one.
  const below = card.below.toSorted(
    (a, b) => Number(b.kind === "loop") - Number(a.kind === "loop"),
  );
  return [
    ...card.above.map((chip, row) => wire(chip, box.y, box.y - (row + 1) * CHIP_PITCH)),
    ...below.map((chip, row) => wire(chip, bottom(box), bottom(box) + (row + 1) * CHIP_PITCH)),
  ];
}

function looseWires(chips: readonly Chip[], over: Box): Wire[] {
  return chips.map((chip, row) => {
    const y = over.y - (chips.length - row + 1) * CHIP_PITCH;
    const label = { x: over.x, y, width: chip.width, height: LABEL_HEIGHT };
    return { of: chip, points: [], label, ends: ["", ""], lane: 0 };
  });
}

export function makeScene(figure: Figure, positions: Positions, before?: Scene): Scene {
  const placed = place(figure.tops, positions);
  const area = bounds([...placed.values()].map(({ footprint }) => footprint));
  const chips = [...[...placed.values()].flatMap(chipWires), ...looseWires(figure.loose, area)];
  const links = linkWires(figure.links, { placed, wires: chips, extent: area }, before);
  const wires = [...links, ...chips];
  const drawn = wires.flatMap((wire) => [wire.label, ...wire.points.map(boxAt)]);
  return { placed, wires, extent: bounds([area, ...drawn]) };
}

/** A wire as it looks while the cards in `moving` are being dragged `by` so much. */
export function dragWire(scene: Scene, wire: Wire, moving: ReadonlySet<string>, by: Point): Wire {
  if (wire.ends.every((id) => moving.has(id))) {
    const points = wire.points.map((point) => shift(point, by));
    return { ...wire, points, label: shift(wire.label, by) };
  }
  const [from, to] = wire.ends.map((id) => {
    const box = scene.placed.get(id)?.box;
    return box && moving.has(id) ? shift(box, by) : box;
  });
  if (!from || !to) return wire;
  const points = elbow(from, to, wire.lane);
  return { ...wire, points, label: midwayLabel(points, wire.label.width) };
}

/** The innermost card at `point`, leaving out those in `except`. */
export function cardAt(scene: Scene, point: Point, except?: ReadonlySet<string>): Card | null {
  let found: Card | null = null;
  for (const { card, box } of scene.placed.values()) {
    if (contains(box, point) && !except?.has(card.id) && !isWithin(found, card)) found = card;
  }
  return found;
}
