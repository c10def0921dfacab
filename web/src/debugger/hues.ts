import type { LayerView } from "../graph/types";

const HUES = 6;

/**
 * A colour class for each state. Groups have the canvas's, and other top states take the next ones.
 * Under a single top state, its children are told apart instead.
 */
export function huesOf({ states }: LayerView): string[] {
  const below = (id: string | null) => states.filter(({ parent }) => parent === id);
  const [only, ...others] = below(null);
  const tops = only?.children.length && !others.length ? below(only.id) : below(null);
  const ordered = tops.toSorted((a, b) => Number(!a.children.length) - Number(!b.children.length));
  const hues = new Map(ordered.map(({ id }, place) => [id, `hue-${place % HUES}`]));
  for (const { id, parent } of states)
    if (!hues.has(id)) hues.set(id, hues.get(parent ?? "") ?? "hue-0");
  return states.map(({ id }) => hues.get(id) ?? "");
}
