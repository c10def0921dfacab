/** The other processes that the page follows, as `tickwise.editor.debugger.processes` tells. */

import { create } from "zustand";
import { Channel, Refusal } from "../connection/channel";
import { notify } from "../ui/overlays";
import { refresh, requestOf } from "./following";
import type { ActorName } from "./protocol";
import { current, showActor, update, want } from "./store";

const RESTING_MS = 500;

export interface Process {
  number: number;
  name: string;
  mode: "live" | "recording" | "stalled" | "gone";
  paused?: boolean;
  newest?: number;
}

export interface Difference {
  tick: number;
  population: string | null;
  actor: ActorName | null;
  /** A value for each of the comparison's `names`. The likelier causes come first. */
  fields: { name: string; values: (string | null)[] }[];
  isInHistory: boolean;
}

export interface Comparison {
  names: string[];
  /** They agree in these ticks. */
  since: number;
  through: number;
  /** The last tick that can be compared, or null if they have none in common. */
  last: number | null;
  difference: Difference | null;
}

interface Survey {
  /** Empty while no other is followed. */
  processes: Process[];
  comparison: Comparison | null;
}

export const useProcesses = create<Survey>(() => ({ processes: [], comparison: null }));

const channel = new Channel("processes");
let isStarted = false;

function ignore(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}

async function survey(): Promise<void> {
  const { processes, comparison } = await channel.request<Survey>("survey");
  const answers = ({ mode }: Process) => mode === "live" || mode === "recording";
  // A survey that was cut short leaves the last outcome standing.
  const kept = processes.filter(answers).length > 1 ? useProcesses.getState().comparison : null;
  useProcesses.setState({ processes, comparison: comparison ?? kept });
  const shown = processes.find(({ number }) => number === current().process);
  if (current().process && (!shown || shown.mode === "gone")) {
    if (shown) notify(`${shown.name} has ended.`, "warning");
    showProcess(0);
  }
}

export function watchProcesses(): void {
  if (isStarted) return;
  isStarted = true;
  channel.open({ onNews: () => undefined, onStatus: () => undefined });
  const again = () => {
    const { difference, through = 0, last } = useProcesses.getState().comparison ?? {};
    const isBehind = !difference && through < (last ?? 0);
    setTimeout(() => void survey().catch(ignore).then(again), isBehind ? 20 : RESTING_MS);
  };
  again();
}

/** Rejects with a `Refusal`. */
export async function follow(url: string, name: string): Promise<void> {
  await channel.request("add", { url, name });
  await survey();
}

export async function unfollow(process: number): Promise<void> {
  showProcess(0);
  await channel.request("remove", { process }).then(survey).catch(ignore);
}

/** The page keeps its actor and its tick. */
export function showProcess(process: number): void {
  if (process === current().process) return;
  update({ process, seenHit: null, stop: null, isPlaying: false });
  want({ take: null });
}

export async function tellAll(method: "pause" | "resume"): Promise<void> {
  const live = useProcesses.getState().processes.filter(({ mode }) => mode === "live");
  if (method === "resume") want({ tick: null });
  const tell = ({ number, name }: Process) =>
    requestOf(number, method).catch((error: unknown) => {
      ignore(error);
      notify(`${name}: ${(error as Refusal).message}`);
    });
  await Promise.all(live.map(tell));
  refresh();
  await survey().catch(ignore);
}

export async function showDifference({ tick, population, actor }: Difference): Promise<void> {
  await tellAll("pause");
  if (population !== null) showActor(population, actor?.ref ?? null);
  want({ tick });
}
