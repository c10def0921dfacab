import type { KeyboardEvent } from "react";
import { keysOf } from "../ui/keys";
import type { CanvasHandle, CanvasProps } from "./contract";

/** The keys of a canvas that cannot be edited, which has no outline or commands to work it by. */
export function browsingProps(props: CanvasProps, camera: CanvasHandle) {
  const { layer, selection, onSelect, onFold, editing } = props;
  if (editing) return undefined;
  const states = [...camera.scene.placed.keys()];
  const ids = [...states, ...layer.transitions.map(({ id }) => id)];
  const at = ids.findIndex((id) => selection.has(id));
  const current = layer.states.find(({ id }) => selection.has(id));
  const go = (id: string | undefined) => {
    if (!id) return;
    onSelect([id]);
    camera.reveal(id);
  };
  const keys: Record<string, () => unknown> = {
    ArrowDown: () => go(ids[at + 1]),
    ArrowUp: () => go(ids.at(at < 0 ? -1 : Math.max(at - 1, 0))),
    E: () => current?.children.length && onFold(current.id),
    F: camera.fit,
    "Shift+F": () => go(ids[at]),
    "+": () => camera.zoom(1),
    "-": () => camera.zoom(-1),
  };
  return {
    tabIndex: 0,
    "aria-label": `Diagram of ${layer.name}. Up and Down select its states and transitions.`,
    onKeyDown: (event: KeyboardEvent) => {
      const run = keys[keysOf(event.nativeEvent)];
      if (!run) return;
      event.preventDefault();
      run();
    },
  };
}
