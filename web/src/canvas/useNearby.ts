import { useShallow, useViewportStore } from "@xyflow/react";
import { useMemo } from "react";
import { bounds, boxAt, overlap } from "../layout/geometry";
import type { Scene, Wire } from "../layout/scene";

/** In a layer with more states than this, what is out of sight is not drawn. */
export const CROWDED = 120;
/** The area in sight is rounded out to this, so that most of a pan changes nothing. */
const TILE = 600;

/** The wires that may be in sight. */
export function useNearby(scene: Scene): Wire[] {
  const area = useViewportStore(
    useShallow(({ transform: [x, y, zoom], width, height }) => ({
      x: Math.floor(-x / zoom / TILE) * TILE,
      y: Math.floor(-y / zoom / TILE) * TILE,
      width: (Math.ceil(width / zoom / TILE) + 1) * TILE,
      height: (Math.ceil(height / zoom / TILE) + 1) * TILE,
    })),
  );
  const sight = scene.placed.size > CROWDED ? area : null;
  return useMemo(() => {
    if (!sight) return scene.wires;
    return scene.wires.filter(({ label, points }) =>
      overlap(sight, bounds([label, ...points.map(boxAt)])),
    );
  }, [scene, sight]);
}
