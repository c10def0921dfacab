/** Dragging states: which move, how far, and into which parent they would drop. */

import { useReactFlow } from "@xyflow/react";
import { useState } from "react";
import type { Card } from "../layout/figure";
import { grow, ORIGIN, overlap, shift, type Point } from "../layout/geometry";
import { cardAt, type Scene } from "../layout/scene";
import type { Editing } from "./contract";
import type { StateNodeType } from "./StateNode";

export interface Moving {
  scene: Scene;
  /** Those that were picked up, without any that lie inside another. */
  roots: string[];
  /** The roots and everything inside them. */
  all: ReadonlySet<string>;
  by: Point;
  /** Undefined while they would keep their parents. */
  parent: string | null | undefined;
}

type DragEvent = Pick<MouseEvent, "clientX" | "clientY"> | TouchEvent;

export function outermost(scene: Scene, ids: ReadonlySet<string>): Pick<Moving, "roots" | "all"> {
  const roots: string[] = [];
  const all = new Set<string>();
  for (const { card } of scene.placed.values()) {
    if (card.parent && all.has(card.parent.id)) all.add(card.id);
    else if (ids.has(card.id)) {
      roots.push(card.id);
      all.add(card.id);
    }
  }
  return { roots, all };
}

/** A state that still touches its parent stays in it, which is how a group is made larger. */
function newParent({ scene, all, by }: Moving, card: Card, pointer: Point): Moving["parent"] {
  const under = cardAt(scene, pointer, all);
  if (under === card.parent) return undefined;
  const own = scene.placed.get(card.id)?.box;
  const home = scene.placed.get(card.parent?.id ?? "")?.box;
  const isLeaving = (under?.depth ?? -1) < card.depth - 1;
  if (isLeaving && own && home && overlap(shift(own, by), grow(home, 12))) return undefined;
  return under?.id ?? null;
}

export function useMoving(scene: Scene, editing: Editing | undefined) {
  const flow = useReactFlow();
  const [moving, setMoving] = useState<Moving | null>(null);

  const follow = (from: Moving, event: DragEvent, node: StateNodeType): Moving => {
    const start = from.scene.placed.get(node.id);
    const touch = "clientX" in event ? event : event.changedTouches[0];
    if (!start || !touch) return from;
    const by = { x: node.position.x - start.box.x, y: node.position.y - start.box.y };
    const pointer = flow.screenToFlowPosition({ x: touch.clientX, y: touch.clientY });
    return { ...from, by, parent: newParent({ ...from, by }, start.card, pointer) };
  };

  const handlers = {
    onNodeDragStart(_: unknown, __: unknown, nodes: StateNodeType[]) {
      const picked = outermost(scene, new Set(nodes.map((node) => node.id)));
      setMoving({ scene, ...picked, by: ORIGIN, parent: undefined });
    },
    onNodeDrag(event: DragEvent, node: StateNodeType) {
      setMoving((from) => from && follow(from, event, node));
    },
    onNodeDragStop(event: DragEvent, node: StateNodeType) {
      const end = moving && follow(moving, event, node);
      setMoving(end);
      const hasMoved = end && (end.by.x !== 0 || end.by.y !== 0);
      const done = hasMoved ? editing?.move(end.roots, end.by, end.parent) : undefined;
      void Promise.resolve(done).then(() => setMoving((now) => (now === end ? null : now)));
    },
  };
  return { moving: moving?.scene === scene ? moving : null, handlers };
}
