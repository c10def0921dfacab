/** Whether trees are shown as rows or as statecharts. Both pages share the choice. */

import { ListTree, Workflow } from "lucide-react";
import { create } from "zustand";
import type { LayerView } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { recall, remember } from "../ui/stored";

const useChoice = create(() => ({ isCompact: recall("compact trees", true) }));

export const isTree = (layer: LayerView | undefined) => layer?.kind === "tree";

export function showsRows(layer: LayerView | undefined): boolean {
  return isTree(layer) && useChoice.getState().isCompact;
}

export function useRows(layer: LayerView): boolean {
  return useChoice(({ isCompact }) => isCompact) && isTree(layer);
}

export function toggleView(): void {
  useChoice.setState(({ isCompact }) => ({ isCompact: !isCompact }));
  remember("compact trees", useChoice.getState().isCompact);
}

export function ViewButton({ layer }: { layer: LayerView }) {
  const isRows = useRows(layer);
  if (!isTree(layer)) return null;
  return (
    <IconButton
      icon={isRows ? Workflow : ListTree}
      label={isRows ? "Show as a diagram" : "Show as a tree"}
      text={isRows ? "Diagram" : "Tree"}
      keys="V"
      onClick={toggleView}
    />
  );
}
