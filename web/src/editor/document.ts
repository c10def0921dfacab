/** Requests to the server, which holds the document and decides what may be done to it. */

import { Channel, Refusal } from "../connection/channel";
import { ask, forgetRefusal, notify } from "../ui/overlays";
import type { Edit, Problem, Snapshot } from "./protocol";
import { editor, receive, update } from "./store";

export const channel = new Channel("editor");

let newest: Snapshot | undefined;
let previews = 0;

export function hasUnsavedWork(): boolean {
  return editor().unanswered > 0 || (editor().snapshot?.dirty ?? false);
}

/** Shows the reason for a refusal. Anything else is a fault, and goes on up. */
export function explain(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
  notify(error.message);
}

/** A snapshot waits for later changes to be answered, or a state just dropped would jump back. */
function offer(snapshot?: Snapshot): void {
  if (snapshot && snapshot.revision > (newest?.revision ?? 0)) newest = snapshot;
  if (newest && editor().unanswered === 0 && newest !== editor().snapshot) receive(newest);
}

/** Resolves to the ids of what the change made. */
async function change(method: string, params?: object): Promise<string[]> {
  update({ unanswered: editor().unanswered + 1 });
  try {
    const answer = await channel.request<{ snapshot: Snapshot; made: string[] }>(method, params);
    offer(answer.snapshot);
    return answer.made;
  } finally {
    update({ unanswered: editor().unanswered - 1 });
    offer();
  }
}

export function connect(): void {
  channel.open({
    onNews: (_, snapshot) => offer(snapshot as Snapshot),
    onStatus: (isConnected) => {
      update({ isConnected });
      if (isConnected) change("open").catch(explain);
    },
  });
}

/** Makes `edits` as one undo step. Rejects with a `Refusal`, and then nothing has changed. */
export async function attempt(edits: Edit[]): Promise<string[]> {
  const made = await change("edit", { edits });
  forgetRefusal();
  return made;
}

/** The same, but a refusal is shown, and resolves to undefined. */
export const edit = (...edits: Edit[]) => attempt(edits).catch(explain);

export const undo = () => change("undo").catch(explain);
export const redo = () => change("redo").catch(explain);
export const reload = () => change("reload").catch(explain);
export const keepMine = () => change("keep").catch(explain);

export async function save(overwrite = false): Promise<void> {
  // Leaving an input commits it, and the server takes requests in order.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  try {
    await change("save", { overwrite });
    notify(`Saved ${editor().snapshot?.file ?? ""}`, "taken");
  } catch (error) {
    if (!(error instanceof Refusal && error.details.changedOnDisk)) {
      explain(error);
      return;
    }
    const text = "Something else has changed it since it was opened. Saving will lose that change.";
    const answers: [string, boolean][] = [
      ["Cancel", false],
      ["Save over it", true],
    ];
    if (await ask("The file has changed", text, answers)) await save(true);
  }
}

/** Shows the problems that `edits` would leave, without making them. Resolves to any refusal. */
export async function preview(edits: Edit[]): Promise<string | null> {
  const number = ++previews;
  try {
    const problems = await channel.request<Problem[]>("preview", { edits });
    if (number === previews) update({ preview: problems });
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return number === previews ? error.message : null;
  }
}

export function endPreview(): void {
  previews++;
  if (editor().preview) update({ preview: null });
}
