/** Where answers come from: a server, or a run that is written into the page itself. */

import { Channel, Refusal } from "../connection/channel";
import type { ActorName, Chart, Look, Moment, Status, Timeline, Wanted } from "./protocol";

export interface Source {
  open: (onStatus: (isOpen: boolean) => void) => void;
  request: <T>(method: string, params?: object) => Promise<T>;
}

interface Run {
  status: Status;
  actor: ActorName;
  chart: Chart;
  timeline: Timeline;
  moments: Moment[];
  /** By the id of a state or a transition, or "" for none: each answer, with its first tick. */
  answers: Record<string, [tick: number, text: string][]>;
}

type Params = Wanted & { subject?: string };

export function servedSource(name = "debugger"): Source {
  const channel = new Channel(name);
  return {
    open: (onStatus) => channel.open({ onStatus, onNews: () => undefined }),
    request: (method, params) => channel.request(method, params),
  };
}

async function unpack(text: string): Promise<Run> {
  const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).json()) as Run;
}

function answer(run: Run, method: string, params: Params): unknown {
  const { status, actor, chart, timeline } = run;
  const tick = Math.min(Math.max(params.tick ?? timeline.last, timeline.first), timeline.last);
  const moment = run.moments[tick - timeline.first];
  if (method === "chart") return chart;
  if (method === "moment") return moment;
  if (method === "why")
    return run.answers[params.subject ?? ""]?.findLast(([first]) => first <= tick)?.[1] ?? "";
  if (method !== "look") throw new Refusal("This page is a record, so nothing can be changed.");
  const { population, version } = chart;
  const look: Look = { status, rest: 0, populations: [], population, version, tick, actor };
  return { ...look, moment, timeline };
}

/** `text` is what `tickwise replay --html` wrote. */
export function embeddedSource(text: string): Source {
  const run = unpack(text);
  return {
    open: (onStatus) => onStatus(true),
    request: async <T>(method: string, params = {}) =>
      answer(await run, method, params as Params) as T,
  };
}
