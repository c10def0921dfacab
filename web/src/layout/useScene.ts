import { useEffect, useMemo, useRef, useState } from "react";
import type { LayerView } from "../graph/types";
import { share } from "../ui/share";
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

/** The same object for as long as its content is. */
function useSame<T>(value: T): T {
  const last = useRef<T>(undefined);
  return useMemo(() => (last.current = share(last.current, value)), [value]);
}

/** All that a layer's figure depends on, so that a move measures no text. */
function unplaced(layer: LayerView): LayerView {
  return { ...layer, states: layer.states.map((state) => ({ ...state, position: null })) };
}

/**
 * The scene of `layer`, or null until its first automatic layout is ready.
 *
 * Automatic positions are kept while the component lives, so an edit never shuffles the drawing.
 * Give the component a `key` for each layer.
 */
export function useScene(given: LayerView, folded: ReadonlySet<string>): Scene | null {
  const placed = useSame(given);
  const layer = useSame(useMemo(() => unplaced(placed), [placed]));
  const [automatic, setAutomatic] = useState(NONE);
  const last = useRef<Scene>(undefined);
  const figure = useMemo(() => makeFigure(layer, folded), [layer, folded]);
  const positions = useMemo(
    () => new Map([...automatic, ...storedPositions(placed)]),
    [automatic, placed],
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
