/** Requests to the server, which holds the document and decides what may be done to it. */

import { Channel, Refusal } from "../connection/channel";
import { refusedInput } from "../ui/refusals";
import { ask, forgetRefusal, notify } from "../ui/overlays";
import type { Edit, Problem, Snapshot } from "./protocol";
import { editor, receive, update } from "./store";

export const channel = new Channel("editor");

let newest: Snapshot | undefined;
let previews = 0;
/** Settles once every edit so far has been made or refused. */
let attempts: Promise<unknown> = Promise.resolve();

export function hasUnsavedWork(): boolean {
  const { unanswered, snapshot, preview } = editor();
  return unanswered > 0 || [snapshot?.hasUnsavedEdits, preview, refusedInput()].some(Boolean);
}

/** Shows the reason for a refusal. Anything else is a fault, and goes on up. */
export function explain(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
  notify(error.message);
}

/** A snapshot waits for later changes to be answered, or a state just dropped would jump back. */
function offer(snapshot?: Snapshot): void {
  if (snapshot && snapshot.revision > (newest?.revision ?? 0)) newest = snapshot;
  if (!newest || editor().unanswered > 0) return;
  if (newest !== editor().snapshot) receive(newest);
  newest = editor().snapshot ?? newest;
}

async function whileBusy<T>(work: () => Promise<T>): Promise<T> {
  update({ unanswered: editor().unanswered + 1 });
  try {
    return await work();
  } finally {
    update({ unanswered: editor().unanswered - 1 });
    offer();
  }
}

interface Answer {
  snapshot: Snapshot;
  /** The ids of what the change made. */
  made: string[];
  /** What it did to other parts of the graph. */
  notes?: string[];
}

function change(method: string, params?: object): Promise<Answer> {
  return whileBusy(async () => {
    const answer = await channel.request<Answer>(method, params);
    offer(answer.snapshot);
    return answer;
  });
}

async function confirm(title: string, text: string, action: string): Promise<boolean> {
  const answers: [string, boolean][] = [
    ["Cancel", false],
    [action, true],
  ];
  return (await ask(title, text, answers)) ?? false;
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

async function request(edits: Edit[], allowErrors: boolean): Promise<string[]> {
  try {
    const { made, notes } = await change("edit", { edits, allow_errors: allowErrors });
    forgetRefusal();
    if (notes?.length) notify(`${notes.join(" ")} Undo takes this back.`, "warning");
    return made;
  } catch (error) {
    if (!(error instanceof Refusal && error.details.breaksGraph)) throw error;
    const text = `It would not run until you correct it: ${error.message}.`;
    if (await confirm("This edit causes an error", text, "Make it anyway"))
      return request(edits, true);
    throw error;
  }
}

/**
 * Makes `edits` as one undo step, and resolves to the ids of what they made.
 *
 * Rejects with a `Refusal`, and then nothing has changed.
 */
export function attempt(edits: Edit[], allowErrors = false): Promise<string[]> {
  const made = request(edits, allowErrors);
  attempts = Promise.allSettled([attempts, made]).then(() => undefined);
  return made;
}

/** The same, for an input that keeps its text when it is refused. The reason is shown too. */
export function submit(...edits: Edit[]): Promise<string[]> {
  return attempt(edits).catch((error: unknown) => {
    explain(error);
    throw error;
  });
}

/** The same, but a refusal is only shown, and resolves to undefined. */
export const edit = (...edits: Edit[]) => attempt(edits).catch(explain);

/** The same, for edits that also remove values, which `loss` names if there are any. */
export async function editWithLoss(loss: string | false, ...edits: Edit[]): Promise<void> {
  if ((await edit(...edits)) && loss) notify(`${loss} Undo takes this back.`, "warning");
}

export const undo = () => change("undo").then(forgetRefusal, explain);
export const redo = () => change("redo").then(forgetRefusal, explain);
export const recover = () => change("recover").catch(explain);
export const discard = () => change("discard").catch(explain);
export const reload = () => change("reload").catch(explain);
export const keepMine = () => change("keep").catch(explain);

async function commitAndSave(overwrite: boolean): Promise<Answer> {
  // Leaving an input commits it. One that is refused has marked itself by the next task.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  await attempts;
  await new Promise((resolve) => setTimeout(resolve));
  const input = refusedInput();
  if (!input) return change("save", { overwrite });
  input.focus();
  throw new Refusal(`Not saved: ${input.validationMessage}. Correct the text, or press Escape.`);
}

export async function save(overwrite = false): Promise<void> {
  try {
    const { file, compiled } = (await whileBusy(() => commitAndSave(overwrite))).snapshot;
    if (compiled) notify(`Saved ${file}`, "taken");
    else notify(`Saved ${file} as a draft. It has errors, and will not run.`, "warning");
  } catch (error) {
    if (!(error instanceof Refusal && error.details.changedOnDisk)) {
      explain(error);
      return;
    }
    const text = "Something else made a change that your version does not have. Saving loses it.";
    if (await confirm("The file has changed", text, "Save over it")) await save(true);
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
