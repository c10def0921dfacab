/** Layers for tests, in which a state's id is its path and a transition's is "From>To". */

import type { End, LayerView, StateView, TransitionView } from "../graph/types";

// prettier-ignore
const BARE_STATE = {
  isDeadEnd: false, isRegion: false, initials: [], parallel: false, history: null, final: false,
  defer: [], on_initial: [], position: null, logic: null, config: {}, duration: null, on_enter: [],
  on_update: [], on_exit: [], on_pause: [], on_resume: [], require: null, select: null, score: null,
  tasks: [], complete: null, reselect: null, repeat: null, retry: null, link: null, cooldown: null,
  enabled: true, despawn: false, description: null, tags: [],
};
// prettier-ignore
const BARE_TRANSITION = {
  other_targets: [], internal: false, on: [], when: null, rules: null, after: null, window: null,
  priority: null, do: [], enabled: true, delay: null, held_for: null, buffer: null, carry: false,
  push: false, pop: false, clear: false,
};

const parentOf = (path: string) => path.split(".").slice(0, -1).join(".") || null;

function endOf(text: string): End {
  return text === "any" ? { text, kind: "any", state: null } : { text, kind: "state", state: text };
}

/** Several sources are parted by commas. */
export function transition(id: string, keys: Partial<TransitionView> = {}): TransitionView {
  const [from = "", to = ""] = id.split(">");
  return {
    ...BARE_TRANSITION,
    id,
    sources: from.split(",").map(endOf),
    target: endOf(to),
    ...keys,
  };
}

/** Both are parted by spaces, and parents come before their children. */
export function layer(
  states: string,
  transitions = "",
  keys: Record<string, Partial<StateView>> = {},
): LayerView {
  const paths = states.split(" ");
  const childrenOf = (parent: string | null) => paths.filter((path) => parentOf(path) === parent);
  return {
    id: "main",
    name: "main",
    kind: "machine",
    isSubtree: false,
    switch: null,
    evaluators: [],
    on_update: [],
    parameters: [],
    initials: [],
    steps: [],
    states: paths.map((path) => ({
      ...BARE_STATE,
      id: path,
      path,
      name: path.split(".").at(-1) ?? "",
      parent: parentOf(path),
      children: childrenOf(path),
      isInitial: childrenOf(parentOf(path))[0] === path,
      ...keys[path],
    })),
    transitions: transitions.split(" ").flatMap((id) => (id ? transition(id) : [])),
  };
}
