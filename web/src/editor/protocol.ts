/** What `tickwise.editor.session` sends, and the edits that `tickwise.editor.edits` accepts. */

import type { ControllerEdit, ControllerValues } from "../animator/protocol";
import type { EndKey, GraphView, Json } from "../graph/types";

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  hint: string;
  /** The file and the line. */
  where: string;
  layer: string | null;
  /** The state, transition or layer at fault; null for the graph itself. */
  subject: string | null;
  /** The dotted keys of the value at fault, within the subject. */
  field: string;
}

export interface ConfigSpec {
  name: string;
  type: string;
  default: string;
  required: boolean;
  doc: string;
  choices: string[];
}

export interface LogicSpec {
  name: string;
  kind: string;
  aliases: string[];
  doc: string;
  config: ConfigSpec[];
}

/** A word that may be offered while typing. */
export interface Term {
  name: string;
  kind: string;
  detail: string;
}

export interface Manifest {
  title: string;
  rows: { name: string; type: string; note: string }[];
}

export interface Snapshot {
  /** Higher in each later one. */
  revision: number;
  file: string;
  dirty: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** Set while the file on disk is not the one that is being edited. */
  outside: { error: string | null } | null;
  /** When an earlier editor last changed the edits that it left unsaved, in seconds since 1970. */
  recoverable: number | null;
  /** Unlike `dirty`, false for a new file that nobody has edited. */
  hasUnsavedEdits: boolean;
  /** Why the unsaved edits would not outlive the server. */
  backupError: string | null;
  graph: GraphView;
  /** Set if the file is an animation controller, which `graph` then outlines. */
  controller?: ControllerValues;
  problems: Problem[];
  logic: LogicSpec[];
  terms: Term[];
  /** The values that each key with a fixed set of them may have. */
  choices: Record<string, string[]>;
  presets: string[];
  /** Null while the graph has errors. */
  compiled: { fingerprint: string; manifests: Manifest[] } | null;
}

/** The id of a layer, a state or a transition, or null for the graph. */
export type Ref = string | null;
export type Position = [number, number];

export type Edit =
  | ControllerEdit
  | ["set", ref: Ref, key: string, value: Json]
  | ["set_yaml", ref: Ref, key: string, text: string]
  | ["set_config", ref: Ref, holder: string, name: string, text: string]
  | ["set_item", ref: Ref, key: string, index: number, value: Json]
  | ["append", ref: Ref, key: string, value: Json]
  | ["remove", ref: Ref, key: string, index: number]
  | ["shift", ref: Ref, key: string, index: number, to: number]
  | ["add_layer", name: string, kind: string]
  | ["add_state", parent: string, name: string, position: Position | null, source: Ref]
  | ["add_node", parent: string, index: number | null, name: string, select: string | null]
  | ["add_stay", layer: string, source: string]
  | ["add_transition", layer: string, source: string, target: string]
  | ["add_pop", layer: string, source: string]
  | ["reconnect", transition: string, end: EndKey, state: string]
  | ["rename", ref: string, name: string]
  | ["reorder", ref: string, index: number]
  | ["move", state: string, parent: string, index?: number]
  | [
      "group",
      states: string[],
      parent: string,
      index: number,
      name: string,
      position: Position | null,
      inside: Record<string, Position>,
    ]
  | ["delete", refs: string[], successors: string[], allowDraft: boolean]
  | ["duplicate", refs: string[]]
  | ["paste", text: string, parent: string]
  | ["place", positions: Record<string, Position | null>]
  | ["declare", section: string, name: string, layer: Ref]
  | ["set_declared", section: string, name: string, key: string, text: string, layer: Ref]
  | ["rename_field", old: string, name: string, layer: Ref]
  | ["undeclare", name: string, layer: Ref]
  | ["preset", name: string];
