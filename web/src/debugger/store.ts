/** What the page wants to see, and what it has last been told. */

import { create } from "zustand";
import type { LayerView } from "../graph/types";
import { recall, remember } from "../ui/stored";
import type { Chart, Hit, Look, Moment, Wanted } from "./protocol";

export interface DebuggerState {
  /** It is "stopped" in the editor, while nothing plays. */
  link: "connecting" | "open" | "stalled" | "closed" | "stopped";
  /** The number of the process that is shown. 0 is the one that serves the page. */
  process: number;
  wanted: Wanted;
  look: Look | null;
  /** The chart that `look` refers to. */
  chart: Chart | null;
  /** By layer, the tick in which it last changed state. */
  arrivals: Record<string, Moment>;
  layer: string | null;
  /** A state or a transition. */
  selected: string | null;
  folded: string[];
  showsMarks: boolean;
  showsCrowd: boolean;
  /** Whether a new breakpoint is for any actor. */
  breaksOnAny: boolean;
  /** Whether the cursor moves through a recording by itself. */
  isPlaying: boolean;
  /** The serial of the last stop at a breakpoint that the page has turned to. */
  seenHit: number | null;
  /** In a recording, the last stop that was found, and how far a search for the next has come. */
  stop: Hit | null;
  searched: number | null;
}

type Place = Pick<DebuggerState, "wanted" | "layer" | "selected" | "seenHit">;

const query = new URLSearchParams(location.search);
const numberIn = (name: string) =>
  /^\d+$/.test(query.get(name) ?? "") ? Number(query.get(name)) : null;

/** Where the page is outlives a reload. Another tab, or another address, starts afresh. */
const PLACE = `place ${location.pathname}${location.search}`;
const inTab = () => sessionStorage;

export const useDebugger = create<DebuggerState>(() => ({
  link: "connecting",
  process: 0,
  wanted: {
    population: query.get("population"),
    actor: numberIn("actor"),
    take: null,
    tick: numberIn("tick"),
    plotted: [],
    search: { text: "", state: null, faulted: false },
  },
  look: null,
  chart: null,
  arrivals: {},
  layer: null,
  selected: null,
  folded: [],
  showsMarks: recall("marks", true),
  showsCrowd: false,
  breaksOnAny: false,
  isPlaying: false,
  seenHit: null,
  stop: null,
  searched: null,
  ...recall<Partial<Place>>(PLACE, {}, inTab),
}));

window.addEventListener("pagehide", () => {
  const { wanted, layer, selected, seenHit, look } = useDebugger.getState();
  if (look) remember(PLACE, { wanted, layer, selected, seenHit } satisfies Place, inTab);
});

export const current = useDebugger.getState;
export const update = useDebugger.setState;

export function want(change: Partial<Wanted>): void {
  update({ wanted: { ...current().wanted, ...change } });
}

/** Plots and filters belong to one population, so turning to another clears them. */
export function showActor(population: string, actor: string | null): void {
  if (population !== current().wanted.population) {
    want({ plotted: [], search: { text: "", state: null, faulted: false } });
    update({ selected: null });
  }
  want({ population, actor });
}

export function layerOf({ chart, layer }: DebuggerState): LayerView | undefined {
  return chart?.layers.find(({ id }) => id === layer) ?? chart?.layers[0];
}

export function isLive({ look }: DebuggerState): boolean {
  return look?.status.mode === "live";
}

export function canBreak({ look }: DebuggerState): boolean {
  return look !== null && look.status.mode !== "report";
}

/** The stop at a breakpoint that the page is showing. */
export function hitOf({ look, stop }: DebuggerState): Hit | null {
  return look?.status.hit ?? (stop?.tick === look?.tick ? stop : null);
}

/** The tick that is shown, or is about to be. */
export function cursorOf({ wanted, look }: DebuggerState): number {
  return wanted.tick ?? look?.tick ?? 0;
}

export function toggled<T>(list: readonly T[], item: T): T[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
