import { useMemo } from "react";
import type { Marks } from "../graph/types";
import type { Card } from "../layout/figure";
import { shift } from "../layout/geometry";
import type { Placed } from "../layout/place";
import type { Scene } from "../layout/scene";
import type { StateNodeType } from "./StateNode";
import type { Moving } from "./useMoving";

// Groups lie under the wires and leaves over them. The style sheet has the wires' own levels.
const LEAF = 1100;
const LIFTED = 2000;

interface Look {
  marks: Marks;
  selection: ReadonlySet<string>;
  renaming: string | null;
  moving: Moving | null;
  /** The state that a drop would land on. */
  target: string | null | undefined;
}

const made = new WeakMap<Card, StateNodeType>();

function nodeOf({ card, box }: Placed): StateNodeType {
  const { x, y, width, height } = box;
  const old = made.get(card);
  if (old?.position.x === x && old.position.y === y && old.width === width && old.height === height)
    return old;
  const node: StateNodeType = {
    id: card.id,
    type: "state",
    position: { x, y },
    width,
    height,
    measured: { width, height },
    zIndex: card.children.length ? card.depth : LEAF,
    selected: false,
    ariaLabel: card.state.path,
    data: { card, mark: undefined, isRenaming: false },
  };
  made.set(card, node);
  return node;
}

/** React Flow's nodes. Each stays the same object until it changes, and so is not drawn again. */
export function useNodes(scene: Scene, look: Look): StateNodeType[] {
  const { marks, selection, renaming, moving, target } = look;
  const plain = useMemo(() => [...scene.placed.values()].map(nodeOf), [scene]);
  const marked = useMemo(
    () =>
      plain.map((node) => {
        const [mark, isRenaming] = [marks.get(node.id), node.id === renaming];
        return mark || isRenaming ? { ...node, data: { ...node.data, mark, isRenaming } } : node;
      }),
    [plain, marks, renaming],
  );
  const selected = useMemo(
    () => marked.map((node) => (selection.has(node.id) ? { ...node, selected: true } : node)),
    [marked, selection],
  );
  return useMemo(
    () =>
      selected.map((node) => {
        if (node.id === target) return { ...node, className: "target" };
        if (!moving?.all.has(node.id)) return node;
        const zIndex = LIFTED + node.data.card.depth;
        return { ...node, position: shift(node.position, moving.by), zIndex, className: "lifted" };
      }),
    [selected, moving, target],
  );
}
