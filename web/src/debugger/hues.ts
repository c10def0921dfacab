import type { LayerView } from "../graph/types";

const HUES = 6;

/** A colour class for each state. Groups have the canvas's; other top states take the next ones. */
export function huesOf({ states }: LayerView): string[] {
  const tops = states.filter(({ parent }) => !parent);
  const ordered = tops.toSorted((a, b) => Number(!a.children.length) - Number(!b.children.length));
  const hues = new Map(ordered.map(({ id }, place) => [id, `hue-${place % HUES}`]));
  for (const { id, parent } of states) if (parent) hues.set(id, hues.get(parent) ?? "");
  return states.map(({ id }) => hues.get(id) ?? "");
}
