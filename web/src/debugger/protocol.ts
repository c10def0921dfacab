/** The JSON that `tickwise.editor.debugger` sends. A number for a state is its place in its layer. */

import type { AnimatorView, Feedback } from "../animator/protocol";
import type { Json, LayerView } from "../graph/types";

export type Verdict = "true" | "false" | "not reached";
/** A task that "ended" has left its state, in a tick that has not been run again yet to see how. */
export type Result = "running" | "succeeded" | "failed" | "aborted" | "ended";

/** `ref` stands for the actor in requests: by its key if it has one, since ids can change. */
export interface ActorName {
  ref: string;
  name: string;
}

export interface Check {
  kind: "paused" | "signal" | "window" | "all" | "any" | "not" | "test";
  text: string;
  verdict: Verdict;
  reason: string;
  values: [name: string, value: Json][];
  parts: Check[];
}

export interface Attempt {
  id: string;
  index: number;
  label: string;
  /** The id of the state from which it was tested, or null for a tree's root. */
  from: string | null;
  outcome: string;
  reason: string;
  checks: Check[];
}

/** A chart took one event, signal or timer, or entered its first states. */
export interface Step {
  origin: "start" | "event" | "signal" | "raised" | "sent" | "deferred" | "timer" | "condition";
  trigger: string | null;
  transitions: Omit<Attempt, "from">[];
  exited: string[];
  entered: string[];
  /** The callbacks and the statements that ran. */
  calls: string[];
  histories: string[];
  deferred_by: string | null;
}

export interface Selection {
  cause: string;
  selected: string | null;
  candidates: {
    state: string;
    outcome: string;
    reason: string;
    require: Check | null;
    score: number | null;
  }[];
}

export interface TaskRun {
  state: string;
  name: string;
  background: boolean;
  result: Result;
  started: number | null;
  finished: number | null;
  seconds: number;
  exit: string | null;
}

/** A cooldown has the seconds that are left, and the others those that have passed. */
export interface Timer {
  kind: "cooldown" | "buffer" | "for";
  name: string;
  /** The id of its state or transition. */
  subject: string | null;
  seconds: number;
}

export interface LayerMoment {
  id: string;
  /** The active states after the tick, in file order. */
  path: { state: number; seconds: number | null; progress: number | null }[];
  /** The paused states, oldest first. A `place` counts the paused leaves from the newest, 1. */
  paused: {
    state: number;
    seconds: number | null;
    progress: number | null;
    place: number | null;
  }[];
  timers: Timer[];
  ended: string | null;
  switch: { source: string | null; target: string | null; transition: string | null } | null;
  transitions: Attempt[];
  steps: Step[];
  selections: Selection[];
  tasks: TaskRun[];
}

export interface Write {
  layer: string;
  state: string | null;
  by: string;
  value: Json;
}

/** A script or an async helper, as it was compiled. */
export interface Listing {
  name: string;
  file: string;
  /** The number of the first of its lines. */
  first: number;
  lines: string[];
  /** Each line of a statement that can have a breakpoint, and the line on which that starts. */
  statements: [line: number, start: number][];
}

/** `layer` and `state` are ids. */
interface ScriptName {
  layer: string;
  state: string;
  name: string;
}

export interface Script extends ScriptName {
  /** The script, and then each helper that it can await. */
  listings: Listing[];
}

export interface ScriptPlace extends ScriptName {
  status: "new" | "waiting" | "ended";
  /** False if its state exited or was paused in this tick. */
  isActive: boolean;
  waits: string;
  /** The script, and then each helper that it is in. */
  frames: { name: string; file: string; line: number; locals: [name: string, value: string][] }[];
}

/** One actor after one tick. */
export interface Moment {
  tick: number;
  status: "ran" | "dropped" | "suspended" | "stopped" | "faulted" | "absent";
  note: string;
  fault: { tick: number; message: string; traceback: string } | null;
  layers: LayerMoment[];
  scripts: ScriptPlace[];
  /** If the population has a bridge that was given a controller. */
  animator: (AnimatorView & { feedback: Feedback[] }) | null;
  fields: { name: string; value: string; by?: string; tick?: number }[];
  memory: { name: string; value: string; by: string }[];
  operations: { name: string; value: Json; winner: Write | null; overruled: Write[] }[];
  received: { event: string; target: string; value: Json }[];
  emitted: string[];
  leases: { name: string; held: boolean; slot: string; refused: boolean }[];
}

/** From its first tick to the one after its last. */
export type Span<T> = [start: number, stop: number, what: T];

export type TaskSpan = [...Span<Result>, end: number | null];

interface AnimatorLane {
  name: string;
  spans: Span<string>[];
  fades: Span<true>[];
  markers: [tick: number, name: string][];
}

export interface Timeline {
  first: number;
  last: number;
  /** A chart has one more for each region, with the state that heads it. */
  layers: { id: string; region?: number; spans: Span<number>[] }[];
  /** For each layer of the animator. A span is one play of the state with that path. */
  animator: AnimatorLane[] | null;
  /** A span is one run of the task, with the tick in which it ended. */
  tasks: { layer: string; state: number; name: string; spans: TaskSpan[] }[];
  /** Whether another look would find out more about these ticks. */
  isPartial: boolean;
  faults: number[];
  series: Record<string, (number | null)[]>;
}

export interface Field {
  name: string;
  role: "intent" | "signal" | "context" | "parameter";
  type: string;
  members: string[];
  /** The names by which it, or its first elements, can be plotted. */
  series: string[];
}

export interface Chart {
  population: string;
  version: string;
  layers: LayerView[];
  scripts: Script[];
  fields: Field[];
  /** Those that the graph receives. */
  events: { name: string; fields: [name: string, type: string][] }[];
}

export interface Trigger {
  kind: "enter" | "exit" | "transition" | "expression" | "fault" | "line";
  subject?: string;
  task?: string | null;
}

export interface Breakpoint extends Required<Trigger> {
  number: number;
  population: string;
  actor: ActorName | null;
  /** The id of the layer that has its state or transition. */
  layer: string | null;
  label: string;
  enabled: boolean;
  /** An expression that must hold too, or "". */
  condition: string;
  hits: number;
  problem: string;
}

export type Hit = Breakpoint & { actor: ActorName; tick: number };

export interface Status {
  mode: "live" | "recording" | "report";
  hz: number;
  oldest: number;
  newest: number;
  /** Counts the times that history was replaced. */
  epoch: number;
  paused: boolean;
  hit: (Hit & { serial: number }) | null;
  /** The game cannot go on from here, and `note` says why. */
  over: boolean;
  note: string;
  /** Of a recording: the take that is shown, from 0, and how many there are. */
  take?: number;
  takes?: number;
  notice: { serial: number; text: string; failed: boolean } | null;
  breakpoints: Breakpoint[];
  /** `value` is null from a release until the next tick. `game` is what the game has set. */
  overrides: { ref: string; name: string; value: string | null; game: string }[];
  editable: string[];
  /** Of the editor's own world. It is behind while the graph that is being edited has errors. */
  play?: { isBehind: boolean; leftOut: string[] };
}

export interface Search {
  text: string;
  state: string | null;
  faulted: boolean;
}

export interface Census {
  size: number;
  faulted: number;
  /** For each layer and state, how many have it as the deepest of a region. */
  counts: number[][];
  found: number;
  actors: (ActorName & { leaves: number[][]; faulted: boolean })[];
}

/** What is left null, the server picks. */
export interface Wanted {
  population: string | null;
  /** A ref, or the id that an actor has now. */
  actor: string | number | null;
  take: number | null;
  tick: number | null;
  plotted: string[];
  search: Search;
}

export interface Look {
  status: Status;
  /** Seconds to wait before looking at a running game again. */
  rest: number;
  populations: [name: string, size: number][];
  population?: string;
  version?: string;
  tick?: number;
  census?: Census;
  actor?: ActorName;
  moment?: Moment;
  timeline?: Timeline;
}
