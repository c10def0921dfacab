/** What the page knows. The document is the server's; the rest is how it is being looked at. */

import type { Viewport } from "@xyflow/react";
import { create } from "zustand";
import type { CanvasHandle } from "../canvas/contract";
import type { LayerView } from "../graph/types";
import type { Point } from "../layout/geometry";
import { share } from "../ui/share";
import { recall, remember } from "../ui/stored";
import type { Problem, Ref, Snapshot } from "./protocol";

export type Side = "Outline" | "Data" | "Manifests" | "Explore" | "Actor" | "Parameters" | "Clips";

/** Kept in the browser for each graph, and never in its file. */
interface Place {
  layerId: string | null;
  selection: string[];
  folded: string[];
  viewports: Record<string, Viewport>;
}

export interface EditorState extends Place {
  snapshot: Snapshot | null;
  isConnected: boolean;
  /** How many changes the server has yet to answer. */
  unanswered: number;
  /** The problems that there would be with what is being typed. */
  preview: Problem[] | null;
  side: Side;
  /** While it plays, whether the debugger's decisions stand in the inspector's place. */
  showsDecisions: boolean;
  canvas: CanvasHandle | null;
  renaming: string | null;
  /** A state that is being named, before it exists. */
  draft: { corner: Point; parent: Ref; source: Ref; members: string[] } | null;
  /** The kind of layer that is being named, before it exists. */
  draftLayer: string | null;
  /** What to bring into view, once the canvas has it. */
  revealing: string | null;
  /** The input to focus, once the inspector shows it. */
  focusing: { subject: Ref; field: string } | null;
}

const NOWHERE: Place = { layerId: null, selection: [], folded: [], viewports: {} };

export const useEditor = create<EditorState>(() => ({
  ...NOWHERE,
  snapshot: null,
  isConnected: true,
  unanswered: 0,
  preview: null,
  side: "Outline",
  showsDecisions: true,
  canvas: null,
  renaming: null,
  draft: null,
  draftLayer: null,
  revealing: null,
  focusing: null,
}));

export const editor = useEditor.getState;
export const update = useEditor.setState;

const placeKey = ({ file, graph }: Snapshot) => `place:${file}:${graph.id}`;

useEditor.subscribe(({ snapshot, layerId, selection, folded, viewports }) => {
  if (snapshot) remember(placeKey(snapshot), { layerId, selection, folded, viewports });
});

export function layerOf({ snapshot, layerId }: EditorState): LayerView | undefined {
  const layers = snapshot?.graph.layers;
  return layers?.find(({ id }) => id === layerId) ?? layers?.[0];
}

/** For components that are shown only once the first snapshot has come. */
export function useSnapshot(): Snapshot {
  const snapshot = useEditor((state) => state.snapshot);
  if (!snapshot) throw new Error("There is no document yet.");
  return snapshot;
}

export const useIsController = () => useEditor((state) => !!state.snapshot?.controller);

const NO_PROBLEMS: Problem[] = [];

export function useProblems(): Problem[] {
  return useEditor((state) => state.preview ?? state.snapshot?.problems ?? NO_PROBLEMS);
}

export function receive(snapshot: Snapshot): void {
  const before = editor();
  const place = before.snapshot ? before : { ...NOWHERE, ...recall(placeKey(snapshot), {}) };
  const layer = layerOf({ ...before, ...place, snapshot });
  const ids = new Set(
    [...(layer?.states ?? []), ...(layer?.transitions ?? [])].map(({ id }) => id),
  );
  const selection = place.selection.filter((id) => ids.has(id));
  update({
    ...place,
    snapshot: share(before.snapshot, snapshot),
    selection: share(before.selection, selection),
    preview: null,
  });
}

export function select(selection: string[]): void {
  if (selection.join() !== editor().selection.join()) update({ selection });
}

export function showLayer(layerId: string): void {
  update({ layerId, selection: [], renaming: null, draft: null });
}

export function toggleFold(id: string): void {
  const { folded } = editor();
  update({
    folded: folded.includes(id) ? folded.filter((other) => other !== id) : [...folded, id],
  });
}

/** Selects a state or a transition of any layer, and unfolds and pans until it can be seen. */
export function goTo(id: string): void {
  for (const layer of editor().snapshot?.graph.layers ?? []) {
    const transition = layer.transitions.find((candidate) => candidate.id === id);
    const parents = new Map(layer.states.map((state) => [state.id, state.parent]));
    if (layer.id === id) showLayer(id);
    if (!transition && !parents.has(id)) continue;
    const ends = transition
      ? [...transition.sources, transition.target, ...transition.other_targets]
      : [{ state: id }];
    const hiding = new Set<string>();
    for (const { state } of ends) {
      for (let at = parents.get(state ?? ""); at; at = parents.get(at)) hiding.add(at);
    }
    const { folded } = editor();
    if (folded.some((other) => hiding.has(other))) {
      update({ folded: folded.filter((other) => !hiding.has(other)) });
    }
    update({ layerId: layer.id, selection: [id], revealing: id });
  }
}

export function selectedStates() {
  return layerOf(editor())?.states.filter(({ id }) => editor().selection.includes(id)) ?? [];
}
