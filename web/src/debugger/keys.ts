/** The keys that move in time. */

import { useEffect } from "react";
import { isTree, toggleView } from "../tree/ViewButton";
import { isTyping, keysOf } from "../ui/keys";
import { hasOverlay } from "../ui/overlays";
import { jump, scrubTo, seekStop, stepGame, toggleMarks, togglePause } from "./actions";
import { current, cursorOf, isLive, layerOf, update } from "./store";

const KEYS: Record<string, () => unknown> = {
  " ": togglePause,
  S: () => isLive(current()) && stepGame(),
  B: () => seekStop(1),
  "Shift+B": () => seekStop(-1),
  M: toggleMarks,
  V: () => isTree(layerOf(current())) && toggleView(),
  ArrowLeft: () => scrubTo(cursorOf(current()) - 1),
  ArrowRight: () => scrubTo(cursorOf(current()) + 1),
  "Shift+ArrowLeft": () => jump(-1),
  "Shift+ArrowRight": () => jump(1),
  Home: () => scrubTo(0),
  End: () => scrubTo(Infinity),
  Escape: () => update({ selected: null }),
};

/** Whether the keyboard put the focus where it is. `:focus-visible` is true once any key is down. */
let isTabbing = false;

/** Space works a control that was reached with Tab, and not one that a click left the focus on. */
function isForControl(event: KeyboardEvent): boolean {
  const { key, target } = event;
  if (key !== " " || !(target instanceof Element)) return isTyping(event);
  return target.matches("button, summary, select, [type=checkbox]") ? isTabbing : isTyping(event);
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Tab") isTabbing = true;
  const run = KEYS[keysOf(event)];
  if (!run || !current().look || event.defaultPrevented || isForControl(event) || hasOverlay())
    return;
  event.preventDefault();
  // Some browsers would still press it as the key comes up.
  if (event.key === " " && !isTabbing && event.target instanceof HTMLElement) event.target.blur();
  run();
}

/** A key that something else on the page has used is left alone. */
export function useTimeKeys(): void {
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    window.addEventListener("keydown", onKeyDown, { signal });
    window.addEventListener("pointerdown", () => (isTabbing = false), { capture: true, signal });
    return () => listening.abort();
  }, []);
}
