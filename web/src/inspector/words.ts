/** What to offer while typing. The server says which names exist; it also judges what is typed. */

import type { Term } from "../editor/protocol";
import { layerOf, useEditor, useSnapshot } from "../editor/store";

export const FIELDS = ["intent", "context", "parameter"];
export const EXPRESSION = [...FIELDS, "signal", "condition", "member", "builtin"];
export const STATEMENT = [...EXPRESSION, "operation", "statement"];

export function termsOf(names: readonly string[], kind = ""): Term[] {
  return names.map((name) => ({ name, kind, detail: "" }));
}

/** A function that gives the terms of some kinds. */
export function useWords(): (...kinds: string[]) => Term[] {
  const { terms } = useSnapshot();
  const own = useEditor(layerOf)?.parameters.map(({ name }) => name) ?? [];
  return (...kinds) =>
    [...termsOf(own, "parameter"), ...terms].filter(({ kind }) => kinds.includes(kind));
}
