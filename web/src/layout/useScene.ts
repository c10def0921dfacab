import { useEffect, useMemo, useRef, useState } from "react";
import type { LayerView } from "../graph/types";
import { arrange, needsArranging } from "./arrange";
import { makeFigure } from "./figure";
import type { Point } from "./geometry";
import type { Positions } from "./place";
import { makeScene, type Scene } from "./scene";

const NONE: Positions = new Map();

export function storedPositions(layer: LayerView): Map<string, Point> {
  return new Map(
    layer.states.flatMap(({ id, position }) =>
      position ? [[id, { x: position[0], y: position[1] }]] : [],
    ),
  );
}

/** The same object for as long as its content is, since each answer of the server is a new one. */
function useSame(layer: LayerView): LayerView {
  const text = useMemo(() => JSON.stringify(layer), [layer]);
  return useMemo(() => JSON.parse(text) as LayerView, [text]);
}

/**
 * The scene of `layer`, or null until its first automatic layout is ready.
 *
 * Automatic positions are kept while the component lives, so an edit never shuffles the drawing.
 * Give the component a `key` for each layer.
 */
export function useScene(given: LayerView, folded: ReadonlySet<string>): Scene | null {
  const layer = useSame(given);
  const [automatic, setAutomatic] = useState(NONE);
  const last = useRef<Scene>(undefined);
  const figure = useMemo(() => makeFigure(layer, folded), [layer, folded]);
  const positions = useMemo(
    () => new Map([...automatic, ...storedPositions(layer)]),
    [automatic, layer],
  );
  const isWaiting = needsArranging(figure, positions);

  useEffect(() => {
    if (!isWaiting) return undefined;
    let isCurrent = true;
    void arrange(makeFigure(layer, new Set()), positions).then((found) => {
      if (isCurrent) setAutomatic((known) => new Map([...known, ...found]));
    });
    return () => {
      isCurrent = false;
    };
  }, [isWaiting, layer, positions]);

  return useMemo(() => {
    if (!isWaiting) last.current = makeScene(figure, positions, last.current);
    return last.current ?? null;
  }, [figure, positions, isWaiting]);
}
