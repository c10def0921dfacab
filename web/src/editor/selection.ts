/** Delete, copy, paste and duplicate. */

import { Refusal } from "../connection/channel";
import { ask, notify } from "../ui/overlays";
import { attempt, channel, edit, explain } from "./document";
import { unstored } from "./gestures";
import { editor, layerOf, select, selectedStates, update } from "./store";

/** The last copy, for when the system's clipboard may not be read or would not take it. */
let copied = { text: "", isOnClipboard: false };

function nameOf(id: unknown): string {
  return layerOf(editor())?.states.find((state) => state.id === id)?.name ?? "";
}

/** Deletes, asking who takes over from each initial state until the server is content. */
export async function remove(ids: string[], successors: string[] = [], allowDraft = false) {
  try {
    await attempt([["delete", ids, successors, allowDraft]], allowDraft);
  } catch (error) {
    const { state, candidates } = error instanceof Refusal ? error.details : {};
    if (!Array.isArray(candidates)) {
      explain(error);
      return;
    }
    const lead = `${nameOf(state)} is an initial state`;
    if (candidates.length) {
      const answers = candidates.map((id): [string, string] => [nameOf(id), String(id)]);
      const heir = await ask(
        "Choose a new initial state",
        `${lead}. Which takes its place?`,
        answers,
      );
      if (heir) await remove(ids, [...successors, heir], allowDraft);
    } else {
      const text = `${lead}, and none is left to take its place. The graph will be a draft that does not run.`;
      const answers: [string, boolean][] = [
        ["Delete", true],
        ["Cancel", false],
      ];
      if (await ask("Delete the last state?", text, answers)) await remove(ids, successors, true);
    }
  }
}

export async function copy(): Promise<boolean> {
  const states = selectedStates().map(({ id }) => id);
  const text = await channel.request<string>("copy", { states }).catch(explain);
  if (text === undefined) return false;
  copied = { text, isOnClipboard: false };
  try {
    await navigator.clipboard.writeText(text);
    copied.isOnClipboard = true;
  } catch {
    // It can still be pasted within this page.
  }
  notify(`Copied ${states.length === 1 ? nameOf(states[0]) : `${states.length} states`}`, "taken");
  return true;
}

export async function cut(): Promise<void> {
  const { selection } = editor();
  if (await copy()) await remove(selection);
}

function show(made: string[] | undefined): void {
  if (!made) return;
  select(made);
  update({ revealing: made[0] ?? null });
}

/** Pastes into `parent`, or else beside the selection. `offered` is the system's clipboard. */
export async function paste(offered = "", parent?: string | null): Promise<void> {
  const layer = layerOf(editor());
  const text = offered && (copied.isOnClipboard || !copied.text) ? offered : copied.text;
  const home = parent === undefined ? selectedStates()[0]?.parent : parent;
  if (!text) notify("Copy some states first.");
  else if (layer) show(await edit(["place", unstored()], ["paste", text, home ?? layer.id]));
}

export async function duplicate(): Promise<void> {
  const pin = selectedStates().length ? unstored() : {};
  show(await edit(["place", pin], ["duplicate", editor().selection]));
}
