import { expect, test } from "vitest";
import { openingView } from "../canvas/useCamera";
import { layer } from "../testing/graphs";
import { makeFigure } from "./figure";
import { bottom, bounds, boxAt, contains, grow, overlap, right, segments } from "./geometry";
import type { Box, Point } from "./geometry";
import { Heap } from "./heap";
import { cardAt, makeScene, type Scene } from "./scene";

const NONE = new Set<string>();

function at(places: Record<string, [number, number]>): Map<string, Point> {
  return new Map(Object.entries(places).map(([id, [x, y]]) => [id, { x, y }]));
}

function boxOf(scene: Scene, id: string): Box {
  const placed = scene.placed.get(id);
  if (!placed) throw new Error(`${id} is not drawn`);
  return placed.box;
}

/** A chain of states, in rows of ten. */
function chain(size: number) {
  const ids = Array.from({ length: size }, (_, n) => `S${n}`);
  const links = ids.slice(1).map((id, n) => `S${n}>${id}`);
  const place = (n: number) => ({ x: 360 * (n % 10), y: 240 * Math.floor(n / 10) });
  const figure = makeFigure(layer(ids.join(" "), links.join(" ")), NONE);
  return { figure, positions: new Map(ids.map((id, n) => [id, place(n)])) };
}

test("the heap gives the cheapest first", () => {
  const [heap, costs] = [new Heap(), Array.from({ length: 50 }, (_, n) => (n * 37) % 23)];
  for (const cost of costs) heap.push(cost, cost);
  expect(costs.map(() => heap.pop())).toEqual(costs.toSorted((a, b) => a - b));
  expect(heap.pop()).toBeUndefined();
});

test("states that are stored on one spot are parted, and their group holds them", () => {
  const positions = at({ G: [0, 0], "G.A": [0, 0], "G.B": [0, 0], C: [0, 0] });
  const scene = makeScene(makeFigure(layer("G G.A G.B C"), NONE), positions);
  const [group, a, b] = [boxOf(scene, "G"), boxOf(scene, "G.A"), boxOf(scene, "G.B")];
  expect([overlap(a, b), overlap(group, boxOf(scene, "C"))]).toEqual([false, false]);
  expect(bounds([group, a, b])).toEqual(group);
  expect(cardAt(scene, b)?.id).toBe("G.B");
  expect(cardAt(scene, b, new Set(["G.B"]))?.id).toBe("G");
});

test("a line goes round a state in its way, at right angles, from edge to edge", () => {
  const positions = at({ A: [0, 0], B: [240, 0], C: [480, 0] });
  const scene = makeScene(makeFigure(layer("A B C", "A>C"), NONE), positions);
  const points = scene.wires[0]?.points ?? [];
  const isOnEdge = (id: string, point: Point | undefined) =>
    !!point && contains(boxOf(scene, id), point) && !contains(grow(boxOf(scene, id), -1), point);
  expect([isOnEdge("A", points[0]), isOnEdge("C", points.at(-1))]).toEqual([true, true]);
  for (const [from, to] of segments(points)) {
    expect(from.x === to.x || from.y === to.y).toBe(true);
    expect(overlap(grow(bounds([boxAt(from), boxAt(to)]), 1), boxOf(scene, "B"))).toBe(false);
  }
});

test("a fold hides the lines inside it, and takes over those that leave it", () => {
  const shown = layer("G G.A G.B C", "G.A>G.B G.A,G.B>C any>G.B C>C");
  const { cards, links } = makeFigure(shown, new Set(["G"]));
  expect(links.map(({ source, target, arrows }) => [source.id, target.id, arrows.length])).toEqual([
    ["G", "C", 2],
  ]);
  const chips = cards.map(({ above, below }) => [...above, ...below].map(({ kind }) => kind));
  expect(chips).toEqual([["in"], ["loop"]]);
});

test("in a large layer a move routes only the lines that it disturbs", () => {
  const { figure, positions } = chain(60);
  const before = makeScene(figure, positions);
  const after = makeScene(figure, new Map([...positions, ...at({ S4: [1440, 24] })]), before);
  const changed = after.wires.filter((wire) => !before.wires.includes(wire));
  expect(changed.map(({ of }) => of.transition.id).sort()).toEqual(["S3>S4", "S4>S5"]);
});

test.each([
  [undefined, "S0"],
  ["S65", "S65"],
  ["S119", "S119"],
])("a large layer opens legibly with %s selected, and shows %s", (selected, shown) => {
  const { figure, positions } = chain(120);
  const scene = makeScene(figure, positions);
  const { x, y, zoom } = openingView(scene, 800, 600, selected);
  const box = boxOf(scene, shown);
  expect(zoom).toBeGreaterThanOrEqual(0.8);
  expect(Math.min(x + zoom * box.x, y + zoom * box.y)).toBeGreaterThan(0);
  expect(x + zoom * right(box)).toBeLessThan(800);
  expect(y + zoom * bottom(box)).toBeLessThan(600);
});
