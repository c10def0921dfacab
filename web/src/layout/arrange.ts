/** Automatic positions, from ELK's layered algorithm, one group at a time from the inside out. */

import ELK, { type ELK as Elk, type ElkExtendedEdge } from "elkjs/lib/elk-api";
import workerSource from "elkjs/lib/elk-worker.min.js?raw";
import { LABEL_HEIGHT, type Card, type Figure, type Link } from "./figure";
import { bottom, bounds, ORIGIN, right, shift, snap, type Point } from "./geometry";
import { fillRows, inset, shapeOf, type Positions, type Shape } from "./place";

/** The proportions that a drawing should come close to. */
const ASPECT = 1.35;
/**
 * In a group with more states than this, only links between near neighbours in the file shape the
 * layout. ELK makes room for a long link in every column that it passes, which is slow and sparse.
 */
const MANY = 30;
const NEAR_IN_FILE = 6;
/** A drawing that a window of this height can show is not worth turning or wrapping. */
const SMALL = 400;
const BAND_GAP = 96;

type Direction = "RIGHT" | "DOWN";
/** A link, lifted to the two siblings that hold its ends. */
type Lifted = [source: Card, target: Card, link: Link];

let engine: Elk | undefined;

function elk(): Elk {
  engine ??= new ELK({
    algorithms: ["layered"],
    workerFactory: () =>
      new Worker(URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }))),
  });
  return engine;
}

function liftLinks(links: readonly Link[]): Map<Card | null, Lifted[]> {
  const byParent = new Map<Card | null, Lifted[]>();
  for (const link of links) {
    let { source, target } = link;
    while (source.parent !== target.parent) {
      if (source.depth >= target.depth && source.parent) source = source.parent;
      else if (target.parent) target = target.parent;
    }
    const lifted = byParent.get(source.parent) ?? [];
    lifted.push([source, target, link]);
    byParent.set(source.parent, lifted);
  }
  return byParent;
}

/** One edge for each pair of siblings, pointing down the file, with room for the pair's labels. */
function edgesOf(shapes: readonly Shape[], lifted: readonly Lifted[]): ElkExtendedEdge[] {
  const order = new Map(shapes.map((shape, index) => [shape.card, index]));
  const isNear = ([source, target]: Lifted) =>
    Math.abs((order.get(source) ?? 0) - (order.get(target) ?? 0)) <= NEAR_IN_FILE;
  const shaping = shapes.length > MANY ? lifted.filter(isNear) : lifted;
  const widest = new Map<string, { ends: Card[]; width: number }>();
  for (const [source, target, link] of shaping) {
    const ends = [source, target].sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    const id = ends.map((card) => card.id).join();
    widest.set(id, { ends, width: Math.max(link.width, widest.get(id)?.width ?? 0) });
  }
  // A state with no links follows the one before it, since in a tree their order has a meaning.
  const linked = new Set(shaping.flatMap(([source, target]) => [source, target]));
  shapes.forEach(({ card }, index) => {
    const neighbour = shapes[index ? index - 1 : 1]?.card;
    if (!neighbour || linked.has(card)) return;
    const ends = index ? [neighbour, card] : [card, neighbour];
    widest.set(ends.map(({ id }) => id).join(), { ends, width: 1 });
  });
  return [...widest].map(([id, { ends, width }]) => ({
    id,
    sources: ends.slice(0, 1).map((card) => card.id),
    targets: ends.slice(1).map((card) => card.id),
    labels: [
      { text: "-", width, height: LABEL_HEIGHT, layoutOptions: { "edgeLabels.inline": "true" } },
    ],
  }));
}

async function layered(shapes: readonly Shape[], lifted: readonly Lifted[], direction: Direction) {
  const across = direction === "RIGHT";
  const graph = await elk().layout({
    id: "root",
    layoutOptions: {
      "elk.algorithm": "layered",
      "elk.direction": direction,
      "elk.aspectRatio": String(ASPECT),
      "elk.spacing.nodeNode": across ? "48" : "72",
      "elk.spacing.edgeNode": "24",
      "elk.spacing.componentComponent": "48",
      "elk.layered.spacing.nodeNodeBetweenLayers": shapes.some(({ children }) => children.length)
        ? "42"
        : "30",
      // With one port in the middle of each side, states that are linked line up by their middles.
      "elk.layered.mergeEdges": "true",
      "elk.layered.nodePlacement.bk.fixedAlignment": "LEFTDOWN",
      "elk.layered.considerModelOrder.strategy": shapes.length > MANY ? "NONE" : "NODES_AND_EDGES",
      "elk.layered.thoroughness": shapes.length > MANY ? "1" : "7",
    },
    children: shapes.map(({ card, footprint: { width, height } }) => ({
      id: card.id,
      width,
      height,
    })),
    edges: edgesOf(shapes, lifted),
  });
  const corners = new Map(graph.children?.map(({ id, x, y }) => [id, { x: x ?? 0, y: y ?? 0 }]));
  return shapes.map((shape) => {
    const { x, y } = corners.get(shape.card.id) ?? ORIGIN;
    const position = { x: snap(x) - shape.footprint.x, y: snap(y) - shape.footprint.y };
    return { ...shape, position };
  });
}

const extent = (shapes: readonly Shape[]) =>
  bounds(shapes.map((shape) => shift(shape.footprint, shape.position)));

/** Cuts a long strip between its columns and stacks the pieces, like lines of text. */
function wrap(shapes: readonly Shape[]): Shape[] {
  const whole = extent(shapes);
  const limit = Math.max(960, Math.sqrt(whole.width * (whole.height + BAND_GAP) * ASPECT));
  const bands: Shape[][] = [];
  let [start, reach] = [-Infinity, -Infinity];
  for (const shape of shapes.toSorted((a, b) => extent([a]).x - extent([b]).x)) {
    const box = extent([shape]);
    if (box.x >= reach && right(box) - start > limit) {
      bands.push([]);
      start = box.x;
    }
    bands.at(-1)?.push(shape);
    reach = Math.max(reach, right(box));
  }
  let y = 0;
  return bands.flatMap((band, index) => {
    const box = extent(band);
    const top = y;
    y += box.height + BAND_GAP;
    // Every other band runs backwards, so that the step from one to the next is short.
    return band.map((shape) => {
      const own = extent([shape]);
      const x = index % 2 ? snap(limit) - (right(own) - box.x) : own.x - box.x;
      return { ...shape, position: shift(shape.position, { x: x - own.x, y: top - box.y }) };
    });
  });
}

/** How large a window of the given proportions must be to show all of `shapes`. */
function span(shapes: readonly Shape[], aspect: number): number {
  const box = extent(shapes);
  return Math.max((right(box) - box.x) / aspect, bottom(box) - box.y);
}

async function arrangeSiblings(shapes: Shape[], lifted: readonly Lifted[], aspect: number) {
  if (!lifted.length) {
    const area = shapes.reduce((sum, { footprint: f }) => sum + f.width * (f.height + 36), 0);
    fillRows(shapes, ORIGIN, Math.max(840, Math.sqrt(area * aspect)), 36);
    return shapes;
  }
  const across = await layered(shapes, lifted, "RIGHT");
  if (shapes.length > MANY) return wrap(across);
  if (span(across, aspect) <= SMALL) return across;
  const down = await layered(shapes, lifted, "DOWN");
  const straight = span(across, aspect) <= span(down, aspect) ? across : down;
  // Wrapping makes some lines long, so it must save a good deal of room.
  const wrapped = wrap(across);
  return 1.5 * span(wrapped, aspect) < span(straight, aspect) ? wrapped : straight;
}

function isBlank(cards: readonly Card[], positions: Positions): boolean {
  return cards.length > 0 && !cards.some((card) => positions.has(card.id));
}

/** Whether some group has no position for any of its states. */
export function needsArranging(figure: Figure, positions: Positions): boolean {
  return [figure.tops, ...figure.cards.map((card) => card.children)].some((cards) =>
    isBlank(cards, positions),
  );
}

/** Positions for the states of each group that has none in `known`. */
export async function arrange(figure: Figure, known: Positions): Promise<Map<string, Point>> {
  const positions = new Map(known);
  const found = new Map<string, Point>();
  const lifted = liftLinks(figure.links);
  for (const parent of [...figure.cards.toReversed(), null]) {
    const cards = parent?.children ?? figure.tops;
    if (!isBlank(cards, known)) continue;
    // A group among many stacks best when it is wide; one that is most of the drawing need not be.
    const siblings = parent?.parent?.children ?? figure.tops;
    const isOneOfMany = parent && siblings.filter((card) => card.children.length).length > 1;
    const unplaced = cards.map((card) => shapeOf(card, positions));
    const aspect = isOneOfMany ? 3 : ASPECT;
    // ELK can run out of stack on a very long chain. Plain rows are better than no picture.
    const shapes = await arrangeSiblings(unplaced, lifted.get(parent) ?? [], aspect).catch(() =>
      arrangeSiblings(unplaced, [], aspect),
    );
    const corner = extent(shapes);
    const start = parent ? inset(parent) : ORIGIN;
    for (const shape of shapes) {
      const position = shift(shape.position, { x: start.x - corner.x, y: start.y - corner.y });
      positions.set(shape.card.id, position);
      found.set(shape.card.id, position);
    }
  }
  return found;
}
