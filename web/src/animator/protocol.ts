/** What `tickwise.editor.controllers` and `tickwise.editor.animators` send and accept. */

/** A value of a controller's file. Every scalar is text, as it is written. */
export type Written = string | null | Written[] | Keys;
export interface Keys {
  [key: string]: Written | undefined;
}
/** The keys and list indices that lead from a part to one of its values. */
export type Path = (string | number)[];

export interface ControllerValues {
  /** By the id of a layer, a state or a transition. */
  keys: Record<string, Keys>;
  parameters: { name: string; type: string; default: string }[];
  clips: { name: string; keys: Keys }[];
}

export type ControllerEdit =
  | ["set", ref: string | null, key: Path, value: string | string[] | boolean | number[] | null]
  | ["set_yaml", ref: string | null, key: Path, text: string]
  | ["add_name", ref: string | null, key: Path, name: string]
  | ["rename_name", ref: string | null, key: Path, old: string, name: string]
  | ["set_parameter", name: string, type: string, defaultText: string]
  | ["set_motion", ref: string | null, key: Path, kind: string | null]
  | ["add_child", ref: string | null, key: Path]
  | ["add_entry", state: string];

export interface SampleView {
  clip: string;
  weight: number;
  seconds: number;
  phase: number;
  length: number;
  markers: { name: string; at: number }[];
}

export interface AnimatorLayer {
  name: string;
  weight: number;
  isAdditive: boolean;
  /** The path of the state that it is in, or is fading to. */
  state: string | null;
  /** In cycles of that state. */
  time: number;
  /** From 0 to 1 during a cross-fade away from `leaving`. */
  fade: number | null;
  leaving: string | null;
  samples: SampleView[];
}

export interface AnimatorParameter {
  name: string;
  type: string;
  value: number | boolean;
}

export interface AnimatorView {
  name: string;
  parameters: AnimatorParameter[];
  layers: AnimatorLayer[];
}

export interface Feedback {
  kind: "enter" | "marker" | "exit";
  layer: string;
  state: string;
  marker: string;
}

export interface PreviewFrame extends AnimatorView {
  seconds: number;
  /** The last few, oldest first. */
  feedback: (Feedback & { seconds: number })[];
  /** The controller has errors, so an earlier version is playing. */
  isBehind: boolean;
  sprite: { frame: number; rect: [number, number, number, number]; at: [number, number] }[];
}

export interface SheetView {
  file: string;
  /** A data URL. */
  image: string;
  size: [number, number];
}
