/** Turns what is done on the canvas into edits. Each gesture is one request, so one undo step. */

import type { Editing, Spot } from "../canvas/contract";
import { outermost } from "../canvas/useMoving";
import type { LayerView } from "../graph/types";
import { arrange } from "../layout/arrange";
import { makeFigure } from "../layout/figure";
import { bounds, grow, ORIGIN, overlap, shift, snap, type Point } from "../layout/geometry";
import { inset } from "../layout/place";
import type { Scene } from "../layout/scene";
import { storedPositions } from "../layout/useScene";
import { notify } from "../ui/overlays";
import { edit, submit } from "./document";
import type { Edit, Position } from "./protocol";
import { editor, goTo, layerOf, select, selectedStates, update } from "./store";

const NEW_STATE = { width: 144, height: 48 };

const pair = ({ x, y }: Point): Position => [snap(x), snap(y)];
const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });

function stage(): { layer: LayerView; scene: Scene } | undefined {
  const [layer, scene] = [layerOf(editor()), editor().canvas?.scene];
  return layer && scene && { layer, scene };
}

/**
 * The positions that are on screen but not in the file.
 *
 * They are stored along with the first one that the user chooses. Otherwise the automatic layout,
 * which knows nothing of that choice, would give another picture the next time.
 */
export function unstored(): Record<string, Position> {
  const shown = stage();
  if (!shown) return {};
  const stored = storedPositions(shown.layer);
  return Object.fromEntries(
    [...shown.scene.placed].flatMap(([id, { position }]) => {
      const known = stored.get(id);
      return known && pair(known).join() === pair(position).join() ? [] : [[id, pair(position)]];
    }),
  );
}

/** Shows new positions at once, without waiting for the server. */
function anticipate(positions: Record<string, Position>): void {
  const { snapshot } = editor();
  if (!snapshot) return;
  const layers = snapshot.graph.layers.map((layer) => ({
    ...layer,
    states: layer.states.map((state) => {
      const position = positions[state.id];
      return position ? { ...state, position } : state;
    }),
  }));
  update({ snapshot: { ...snapshot, graph: { ...snapshot.graph, layers } } });
}

/** Where states that lie at `corner` go inside `parent`. One with none in sight opens around them. */
function originInside(scene: Scene, parent: string | null, corner: Point): Point {
  const home = scene.placed.get(parent ?? "");
  if (!home) return ORIGIN;
  return home.card.children.length ? home.origin : minus(corner, inset(home.card));
}

export async function move(states: string[], by: Point, parent?: string | null): Promise<void> {
  const shown = stage();
  if (!shown) return;
  const moved = states.flatMap((id) => shown.scene.placed.get(id) ?? []);
  const positions = unstored();
  if (!states.every((id) => editor().selection.includes(id))) select(states);
  if (parent === undefined) {
    for (const { card, position } of moved) positions[card.id] = pair(shift(position, by));
    anticipate(positions);
    void edit(["place", positions]);
    return;
  }
  const corner = shift(bounds(moved.map(({ box }) => box)), by);
  const origin = originInside(shown.scene, parent, corner);
  for (const one of moved) positions[one.card.id] = pair(minus(shift(one.origin, by), origin));
  const moves = states.map((id): Edit => ["move", id, parent ?? shown.layer.id]);
  await edit(...moves, ["place", positions]);
}

/** The selected states lose their positions, and so go in a row under their new siblings. */
export async function moveInto(parent: string | null): Promise<void> {
  const [layer, selected] = [layerOf(editor()), selectedStates()];
  const roots = selected.filter(
    ({ path }) => !selected.some((one) => path.startsWith(`${one.path}.`)),
  );
  if (!layer) return;
  const moves = roots.map(({ id }): Edit => ["move", id, parent ?? layer.id]);
  const cleared = Object.fromEntries(roots.map(({ id }) => [id, null]));
  await edit(...moves, ["place", cleared]);
  update({ revealing: roots[0]?.id ?? null });
}

export function nudge(by: Point): void {
  const scene = stage()?.scene;
  if (scene) void move(outermost(scene, new Set(editor().selection)).roots, by);
}

export function startDraft({ point, state }: Spot, source: string | null = null): void {
  const corner = {
    x: snap(point.x - NEW_STATE.width / 2),
    y: snap(point.y - NEW_STATE.height / 2),
  };
  update({ draft: { corner, parent: state, source, members: [] } });
  editor().canvas?.reveal({ ...corner, ...NEW_STATE });
}

/** Starts a state in `parent`, in the first free place below the middle of it or of the window. */
export function draftInside(parent: string | null): void {
  const { canvas } = editor();
  if (!canvas) return;
  const placed = [...canvas.scene.placed.values()];
  const home = canvas.scene.placed.get(parent ?? "");
  const siblings = placed.filter(({ card }) => card.state.parent === parent);
  const middle = { x: NEW_STATE.width / 2, y: NEW_STATE.height / 2 };
  let corner = home ? shift(home.box, inset(home.card)) : minus(canvas.middle(), middle);
  const isTaken = ({ x, y }: Point) =>
    siblings.some(({ footprint }) => overlap(grow(footprint, 66), { x, y, ...NEW_STATE }));
  while (isTaken(corner)) corner = shift(corner, { x: 0, y: 12 });
  startDraft({ point: shift(corner, middle), state: parent });
}

export function draftGroup(): void {
  const scene = stage()?.scene;
  if (!scene) return;
  const members = outermost(scene, new Set(editor().selection)).roots;
  const placed = members.flatMap((id) => scene.placed.get(id) ?? []);
  const parent = placed[0]?.card.state.parent ?? null;
  if (placed.some(({ card }) => card.state.parent !== parent)) {
    notify("Select states that have the same parent.");
    return;
  }
  const corner = shift(bounds(placed.map(({ footprint }) => footprint)), { x: -36, y: -60 });
  update({ draft: { corner, parent, source: null, members } });
}

async function finishDraft(name: string | null): Promise<void> {
  const [shown, { draft }] = [stage(), editor()];
  if (!shown || !draft || name === null) {
    update({ draft: null });
    return;
  }
  const { corner, parent, source, members } = draft;
  const home = parent ?? shown.layer.id;
  const position = pair(minus(corner, originInside(shown.scene, parent, corner)));
  const index = shown.layer.states
    .filter((state) => state.parent === parent)
    .findIndex(({ id }) => members.includes(id));
  const inside = members.map((id) => {
    const origin = shown.scene.placed.get(id)?.origin ?? corner;
    return [id, pair(minus(origin, corner))] as const;
  });
  const made = await submit(
    ["place", unstored()],
    members.length
      ? ["group", members, home, index, name, position, Object.fromEntries(inside)]
      : ["add_state", home, name, position, source],
  );
  if (editor().draft === draft) update({ draft: null });
  if (made[0]) goTo(made[0]);
}

/** For a state or a layer. */
export async function finishRenaming(id: string, name: string | null): Promise<void> {
  if (name !== null) await submit(["rename", id, name]);
  if (editor().renaming === id) update({ renaming: null });
}

export async function connect(source: string, target: string): Promise<void> {
  const layer = layerOf(editor());
  const made = layer && (await edit(["add_transition", layer.id, source, target]));
  if (made) select(made);
}

export async function addPop(source: string): Promise<void> {
  const layer = layerOf(editor());
  const made = layer && (await edit(["add_pop", layer.id, source]));
  if (made) select(made);
}

/** A chart's transition that has no target. */
export async function addStay(source: string): Promise<void> {
  const layer = layerOf(editor());
  const made = layer && (await edit(["add_stay", layer.id, source]));
  if (made) select(made);
}

export async function arrangeLayer(): Promise<void> {
  const layer = layerOf(editor());
  if (!layer) return;
  const found = await arrange(makeFigure(layer, new Set()), new Map());
  await edit(["place", Object.fromEntries([...found].map(([id, point]) => [id, pair(point)]))]);
  requestAnimationFrame(() => editor().canvas?.fit());
}

export function makeInitial(): void {
  const [layer, [state]] = [layerOf(editor()), selectedStates()];
  if (layer && state) void edit(["set", state.parent ?? layer.id, "initial", state.id]);
}

export const GESTURES: Omit<Editing, "renaming" | "draft"> = {
  move,
  startDraft,
  finishDraft,
  startRenaming: (renaming) => update({ renaming }),
  finishRenaming,
  connect: (source, target) => void connect(source, target),
  reconnect: (transition, end, state) => void edit(["reconnect", transition, end, state]),
};
