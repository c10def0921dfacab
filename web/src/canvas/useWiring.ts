/** Dragging a line from a state to another, to make a transition or to move one of its ends. */

import { useReactFlow } from "@xyflow/react";
import { useCallback, useState, type PointerEvent as ReactPointerEvent } from "react";
import type { EndKey } from "../graph/types";
import { isWithin } from "../layout/figure";
import { boxAt, type Point } from "../layout/geometry";
import { headerHeight } from "../layout/place";
import { elbow } from "../layout/router";
import { cardAt, type Scene } from "../layout/scene";
import { useLatest } from "../ui/useLatest";
import type { Editing } from "./contract";

/** A shorter drag, in pixels, is a click. */
const MIN_DRAG = 8;

export interface Wiring {
  points: Point[];
  target: string | null;
}

/** The end of a transition that was picked up. */
export interface Grip {
  transition: string;
  end: EndKey;
}

/** Inside a group that holds the anchor, only the header stands for the group itself. */
function targetAt(scene: Scene, anchor: string, point: Point): string | null {
  const card = cardAt(scene, point);
  if (!card) return null;
  const top = scene.placed.get(card.id)?.box.y ?? 0;
  const holdsAnchor = isWithin(scene.placed.get(anchor)?.card ?? null, card);
  const isInBody = card.children.length > 0 && point.y > top + headerHeight(card);
  return holdsAnchor && isInBody ? null : card.id;
}

function wiringTo(scene: Scene, anchor: string, point: Point, grip?: Grip): Wiring {
  const target = targetAt(scene, anchor, point);
  const from = scene.placed.get(anchor)?.box ?? boxAt(point);
  const to = scene.placed.get(target ?? "")?.box ?? boxAt(point);
  const points = target === anchor ? [] : elbow(from, to);
  return { points: grip?.end === "from" ? points.reverse() : points, target };
}

/** The browser follows the end of a drag with a click, which would select what is under it. */
function swallowClick(): void {
  const swallow = (click: Event) => click.stopPropagation();
  window.addEventListener("click", swallow, { capture: true, once: true });
  setTimeout(() => window.removeEventListener("click", swallow, { capture: true }));
}

export function useWiring(scene: Scene, editing: Editing | undefined) {
  const flow = useReactFlow();
  const latest = useLatest({ scene, editing });
  const [wiring, setWiring] = useState<Wiring | null>(null);

  const startWire = useCallback(
    (down: ReactPointerEvent, anchor: string, grip?: Grip) => {
      if (down.button !== 0) return;
      down.preventDefault();
      const gesture = new AbortController();
      const options = { signal: gesture.signal, capture: true };
      const pointOf = (event: PointerEvent) =>
        flow.screenToFlowPosition({ x: event.clientX, y: event.clientY }, { snapToGrid: false });
      const stop = () => {
        gesture.abort();
        setWiring(null);
      };
      const drop = (up: PointerEvent) => {
        stop();
        if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < MIN_DRAG) return;
        swallowClick();
        const { scene, editing } = latest.current;
        const point = pointOf(up);
        const target = targetAt(scene, anchor, point);
        if (grip) {
          if (target) editing?.reconnect(grip.transition, grip.end, target);
        } else if (target) editing?.connect(anchor, target);
        else editing?.startDraft({ point, state: cardAt(scene, point)?.id ?? null }, anchor);
      };
      const follow = (move: PointerEvent) =>
        setWiring(wiringTo(latest.current.scene, anchor, pointOf(move), grip));
      window.addEventListener("pointermove", follow, options);
      window.addEventListener("pointerup", drop, options);
      window.addEventListener("pointercancel", stop, options);
      window.addEventListener("keydown", (key) => key.key === "Escape" && stop(), options);
    },
    [flow, latest],
  );
  return { wiring, startWire };
}
