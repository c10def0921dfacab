/** The JSON that `tickwise.editor.view` makes of an asset. Ids are those of the compiled graph. */

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
/** Values are YAML text, because JSON cannot tell `2.0` from `2`. */
export type Config = Record<string, string>;
export type Duration = string | number;
export type Count = number | boolean | string;
export type Condition = string | Condition[] | { [group: string]: Condition[] };

export interface Declaration {
  name: string;
  type: string | null;
  /** As YAML text; empty if there is none. */
  default: string;
  reduce: string | null;
  capacity: number | null;
  /** The most items, if the field is a list. */
  up_to: number | null;
  /** Its earlier names. */
  aliases?: string[];
}

export interface EventRoute {
  event: string;
  signal: string | null;
  intent: string | null;
  field: string | null;
  adapter: string | null;
}

export interface Task {
  logic: string;
  config: Config;
  background: boolean;
}

export interface Rule {
  when: Condition | null;
  enabled: boolean;
}

export interface StateView {
  id: string;
  name: string;
  path: string;
  /** The comments right above it in the file, and on its lines. */
  comment?: string | null;
  parent: string | null;
  children: string[];
  isInitial: boolean;
  isDeadEnd: boolean;
  /** Its parent is parallel. */
  isRegion: boolean;
  /** The key `initial`, as it is written. */
  initials: string[];
  parallel: boolean;
  history: string | null;
  final: boolean;
  defer: string[];
  on_initial: string[];
  /** Relative to the parent's position. */
  position: [number, number] | null;
  logic: string | null;
  config: Config;
  duration: Duration | null;
  on_enter: string[];
  on_update: string[];
  on_exit: string[];
  on_pause: string[];
  on_resume: string[];
  require: Condition | null;
  select: string | null;
  score: string | null;
  tasks: Task[];
  complete: string | null;
  reselect: Duration | null;
  /** A count, or true for ever. A count too large for a number is text. */
  repeat: Count | null;
  retry: Count | null;
  link: string | null;
  cooldown: Duration | null;
  enabled: boolean;
  despawn: boolean;
  description: string | null;
  tags: string[];
  /** What a controller's state plays. It has none of the keys above. */
  captions?: { lead: string; rest: string }[];
}

/** One end of a transition: its text in the file, and what that names. */
export interface End {
  text: string;
  kind: "state" | "group" | "any" | "next" | "result" | "pop" | "stay" | "unknown";
  state: string | null;
}

/** The key of one end of a transition. `to.1` is the second of several targets. */
export type EndKey = "from" | "to" | `to.${number}`;

export interface TransitionView {
  id: string;
  comment?: string | null;
  sources: End[];
  target: End;
  /** In a chart's `to: [A, B]`, all but the first. */
  other_targets: End[];
  internal: boolean;
  on: string[];
  when: Condition | null;
  rules: Rule[] | null;
  after: Duration | null;
  window: Record<string, Duration[]> | null;
  priority: number | null;
  do: string[];
  enabled: boolean;
  delay: Duration | null;
  /** The key `for`. */
  held_for: Duration | null;
  buffer: Duration | null;
  carry: boolean;
  push: boolean;
  pop: boolean;
  clear: boolean;
  /** It is one of a layer's `steps`. */
  isStep?: boolean;
  /** A controller's transition has a caption in place of the keys above. */
  caption?: { lead: string; rest: string };
  /** It leaves the entry of a controller's layer or sub-machine. */
  isEntry?: boolean;
}

export interface LayerView {
  id: string;
  name: string;
  kind: string;
  comment?: string | null;
  isSubtree: boolean;
  switch: string | null;
  evaluators: Task[];
  on_update: string[];
  parameters: Declaration[];
  initials: string[];
  /** Parents come before their children. */
  states: StateView[];
  transitions: TransitionView[];
  /** Arrows that cannot be edited: a tree's steps, and a chart's defaults and deep initial states. */
  steps: TransitionView[];
}

export interface GraphView {
  id: string;
  name: string;
  intents: Declaration[];
  signals: string[];
  context: Declaration[];
  parameters: Declaration[];
  events: EventRoute[];
  /** Conditions that exploring tests after every tick. */
  always?: string[];
  /** The layers, then the subtrees. */
  layers: LayerView[];
}

/** How a state or a transition is drawn apart from the rest. Each tone is a colour of the theme. */
export interface Mark {
  tone: "error" | "warning" | "muted" | "active" | "taken" | "refused" | "paused";
  /** A word or a number, shown on a state's corner. */
  badge?: string;
  /** Shown on hover. */
  note?: string;
  /** From 0 to 1, shown as a bar along a state's foot. */
  progress?: number;
}

/** By the id of a state or a transition, or by the key of one of a transition's arrows. */
export type Marks = ReadonlyMap<string, Mark>;
