/** The edits of a tree's palette and rows, which need no positions. */

import type { StateView } from "../graph/types";
import type { Place } from "../tree/TreeView";
import { notify } from "../ui/overlays";
import { attempt, edit, explain } from "./document";
import type { Edit } from "./protocol";
import { editor, goTo, layerOf, selectedStates, update } from "./store";

const states = () => layerOf(editor())?.states ?? [];
const homeOf = (parent: string | null) => parent ?? layerOf(editor())?.id ?? "";
const siblingsOf = (state: StateView) => states().filter(({ parent }) => parent === state.parent);

/** Unused in the whole layer, so that a transition can name it without a path. */
function freeName(word: string): string {
  const stem = word.charAt(0).toUpperCase() + word.slice(1);
  const taken = new Set(states().map(({ name }) => name));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}${number}`;
  return name;
}

/** A new node has nothing in it yet, so an error in it is no reason to ask first. */
async function makeAndName(made: Edit): Promise<void> {
  const [id] = (await attempt([made], true).catch(explain)) ?? [];
  if (!id) return;
  goTo(id);
  update({ renaming: id });
}

/** Adds a state as the last child of `parent`, or of the layer. */
export function addInside(parent: string | null, select: string | null = null): Promise<void> {
  return makeAndName(["add_node", homeOf(parent), null, freeName(select ?? "task"), select]);
}

/** Adds a state inside the selected one if that chooses among children, and otherwise after it. */
export function addNode(select: string | null): Promise<void> {
  const at = selectedStates().at(-1);
  if (!at || at.children.length || (at.select && !at.link))
    return addInside(at?.id ?? null, select);
  const index = siblingsOf(at).indexOf(at) + 1;
  return makeAndName(["add_node", homeOf(at.parent), index, freeName(select ?? "task"), select]);
}

export async function wrap(): Promise<void> {
  const chosen = selectedStates();
  const [first] = chosen;
  if (!first || chosen.some(({ parent }) => parent !== first.parent)) {
    notify("Select states that have the same parent.");
    return;
  }
  const [ids, index] = [chosen.map(({ id }) => id), siblingsOf(first).indexOf(first)];
  await makeAndName(["group", ids, homeOf(first.parent), index, freeName("group"), null, {}]);
}

const FIRST_VALUES = { repeat: "3", retry: "3", cooldown: "3s" };
export type Decorator = keyof typeof FIRST_VALUES;

/** Takes the key away, or gives it a value and puts the cursor there to change it. */
export async function toggleDecorator(key: Decorator): Promise<void> {
  const [state] = selectedStates();
  if (!state) return;
  const isNew = state[key] === null;
  if ((await edit(["set_yaml", state.id, key, isNew ? FIRST_VALUES[key] : ""])) && isNew)
    update({ focusing: { subject: state.id, field: key }, showsDecisions: false });
}

export async function place(id: string, where: Place, otherId: string): Promise<void> {
  const [state, other] = [id, otherId].map((one) => states().find((each) => each.id === one));
  if (!state || !other) return;
  const parent = where === "inside" ? other.id : other.parent;
  const rest = states().filter((each) => each.parent === parent && each !== state);
  const index = where === "inside" ? rest.length : rest.indexOf(other) + Number(where === "after");
  // A position is relative to the parent, so it means nothing under another.
  const unplace: Edit[] = state.position ? [["place", { [id]: null }]] : [];
  const isMade = await (parent === state.parent
    ? edit(["reorder", id, index])
    : edit(["move", id, homeOf(parent), index], ...unplace));
  if (isMade) goTo(id);
}

/** Moves the selected state past a sibling, into the one before it, or out of its parent. */
export function shift(way: "earlier" | "later" | "in" | "out"): void {
  const [state] = selectedStates();
  if (!state) return;
  const siblings = siblingsOf(state);
  const neighbour = siblings[siblings.indexOf(state) + (way === "later" ? 1 : -1)]?.id;
  const other = way === "out" ? state.parent : neighbour;
  const where = ({ earlier: "before", later: "after", in: "inside", out: "after" } as const)[way];
  if (other) void place(state.id, where, other);
}
