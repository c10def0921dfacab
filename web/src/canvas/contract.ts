/** What the canvas takes from the page that shows it, and what it offers in return. */

import type { Viewport } from "@xyflow/react";
import type { ReactNode, Ref } from "react";
import type { EndKey, LayerView, Marks } from "../graph/types";
import type { Box, Point } from "../layout/geometry";
import type { Scene } from "../layout/scene";

/** A spot on the canvas, and the innermost state there. */
export interface Spot {
  point: Point;
  state: string | null;
}

/** The gestures that change a layer. The canvas only reports them. */
export interface Editing {
  /** The state whose name is being typed. */
  renaming: string | null;
  startRenaming: (state: string) => void;
  /** A null name gives up. Rejects if the name is refused, as `finishDraft` does. */
  finishRenaming: (state: string, name: string | null) => Promise<unknown>;
  /** `parent` is undefined if they keep their parents. They stay as dropped until it resolves. */
  move: (states: string[], by: Point, parent: string | null | undefined) => Promise<unknown>;
  /** Where the name of a state that does not exist yet is being typed. */
  draft: Point | null;
  /** `source` is the state from which a connection was dropped there. */
  startDraft: (spot: Spot, source?: string) => void;
  finishDraft: (name: string | null) => Promise<unknown>;
  connect: (source: string, target: string) => void;
  reconnect: (transition: string, end: EndKey, state: string) => void;
}

export interface CanvasHandle {
  scene: Scene;
  /** The point in the middle of the window. */
  middle: () => Point;
  fit: () => void;
  zoom: (direction: 1 | -1) => void;
  /** Pans and zooms to a state, a transition or an area, unless it is in plain view. */
  reveal: (what: string | Box) => void;
}

export interface CanvasProps {
  layer: LayerView;
  marks: Marks;
  /** Ids of states and transitions. */
  selection: ReadonlySet<string>;
  onSelect: (ids: string[]) => void;
  folded: ReadonlySet<string>;
  onFold: (state: string) => void;
  /** Where to start. Without it the whole layer is shown. */
  viewport?: Viewport | undefined;
  onViewport?: (viewport: Viewport) => void;
  /** A right click at `screen` on the state or transition `id`, or on nothing. */
  onMenu?: (screen: Point, id: string | null, spot: Spot) => void;
  /** Without it the canvas is read-only. */
  editing?: Editing;
  /** Set once the layer has been laid out. */
  ref?: Ref<CanvasHandle>;
  /** Shown over the canvas. */
  children?: ReactNode;
}
