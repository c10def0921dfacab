import { getViewportForBounds, useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useMemo } from "react";
import type { Card } from "../layout/figure";
import {
  bottom,
  bounds,
  centre,
  contains,
  grow,
  overlap,
  right,
  type Box,
} from "../layout/geometry";
import type { Scene } from "../layout/scene";
import type { CanvasHandle } from "./contract";

export const MIN_ZOOM = 0.04;
/** Below this, text is too small to read. */
export const READABLE_ZOOM = 0.4;
/** For a layer that is too large to read as a whole. */
const OPENING_ZOOM = 0.8;
/** At this, a name is 7 pixels high. */
const LEAST_WHOLE_ZOOM = 0.5;
const MARGIN = 64;
const GLIDE_MS = 180;

/** The corner that the minimap takes, with its margin. */
const MAP_CORNER = { width: 184, height: 132 };

/** Shows all of `box`, and none of `clear` behind the minimap. */
function framing(box: Box, width: number, height: number, clear: readonly Box[] = []) {
  const padded = (below: number, beside: number) => {
    const padding = {
      top: "64px",
      left: "40px",
      bottom: `${below}px`,
      right: `${beside}px`,
    } as const;
    return getViewportForBounds(grow(box, 8), width, height, MIN_ZOOM, 1.15, padding);
  };
  const usual = padded(56, 40);
  const corner = {
    x: (width - MAP_CORNER.width - usual.x) / usual.zoom,
    y: (height - MAP_CORNER.height - usual.y) / usual.zoom,
    width: MAP_CORNER.width / usual.zoom,
    height: MAP_CORNER.height / usual.zoom,
  };
  if (!clear.some((part) => overlap(part, corner))) return usual;
  const [above, beside] = [padded(MAP_CORNER.height, 40), padded(56, MAP_CORNER.width)];
  return above.zoom >= beside.zoom ? above : beside;
}

export function wholeScene(scene: Scene, width: number, height: number) {
  return framing(
    scene.extent,
    width,
    height,
    [...scene.placed.values()].map(({ footprint }) => footprint),
  );
}

/** Puts `box` in the middle, unless that would leave empty space beyond the drawing's edge. */
function viewOn(scene: Scene, box: Box, width: number, height: number, zoom: number) {
  const offset = (middle: number, size: number, start: number, end: number, room: number) => {
    // The far edge keeps clear of the minimap.
    const low = room - Math.min(MAP_CORNER.height, room / 3) - end * zoom;
    const high = MARGIN - start * zoom;
    const centred = room / 2 - middle * zoom;
    const tidy = low > high ? (low + high) / 2 : Math.min(Math.max(centred, low), high);
    const slack = Math.max(0, (room - size * zoom) / 2);
    return Math.min(Math.max(tidy, centred - slack), centred + slack);
  };
  const [{ x, y }, all] = [centre(box), bounds([scene.extent, box])];
  return {
    x: offset(x, box.width, all.x, right(all), width),
    y: offset(y, box.height, all.y, bottom(all), height),
    zoom,
  };
}

/** All of a layer if its names can be read so, and otherwise the state `wanted` or the initial one. */
export function openingView(scene: Scene, width: number, height: number, wanted?: string) {
  const whole = wholeScene(scene, width, height);
  if (whole.zoom >= LEAST_WHOLE_ZOOM) return whole;
  const cards = [...scene.placed.values()];
  const startsIn = (card: Card | null): boolean =>
    !card || (card.state.isInitial && startsIn(card.parent));
  const focus =
    scene.placed.get(wanted ?? "") ?? cards.findLast(({ card }) => startsIn(card)) ?? cards[0];
  return focus ? viewOn(scene, focus.box, width, height, OPENING_ZOOM) : whole;
}

export function useCamera(scene: Scene): CanvasHandle {
  const flow = useReactFlow();
  const { viewportStore } = useReactFlowStoreApi();
  return useMemo(() => {
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const glide = { duration: isCalm ? 0 : GLIDE_MS };
    const fit = () => {
      const { width, height } = viewportStore.getState();
      void flow.setViewport(wholeScene(scene, width, height), glide);
    };
    const visible = (): Box => {
      const { width, height } = viewportStore.getState();
      const { x, y, zoom } = flow.getViewport();
      return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
    };
    const boxOf = (id: string) =>
      scene.placed.get(id)?.box ?? scene.wires.find(({ of }) => of.transition.id === id)?.label;
    const reveal = (what: string | Box) => {
      const box = typeof what === "string" ? boxOf(what) : what;
      if (!box) return;
      const { width, height } = viewportStore.getState();
      const [seen, zoom] = [visible(), flow.getZoom()];
      const isSeen = contains(seen, box) && contains(seen, { x: right(box), y: bottom(box) });
      if (isSeen && zoom >= READABLE_ZOOM) return;
      const wanted = zoom < READABLE_ZOOM ? 1 : zoom;
      if (box.width * wanted > width || box.height * wanted > height)
        void flow.setViewport(framing(box, width, height), glide);
      else void flow.setViewport(viewOn(scene, box, width, height, wanted), glide);
    };
    return {
      scene,
      reveal,
      middle: () => centre(visible()),
      fit,
      zoom: (direction) => void (direction > 0 ? flow.zoomIn(glide) : flow.zoomOut(glide)),
    };
  }, [scene, flow, viewportStore]);
}
