/** How a moment, or a crowd, colours a layer. */

import type { LayerView, Mark, Marks } from "../graph/types";
import type { Attempt, Breakpoint, LayerMoment } from "./protocol";
import { countText, secondsText } from "./text";

export function toneOf({ outcome }: Attempt): "taken" | "refused" | "warning" | "muted" {
  if (outcome === "fired") return "taken";
  if (outcome === "delayed") return "warning";
  return ["not reached", "disabled", "target active"].includes(outcome) ? "muted" : "refused";
}

/** For each state, how many are in it or below it. */
export function totalsOf(layer: LayerView, counts: readonly number[]): Map<string, number> {
  const totals = new Map(layer.states.map(({ id }, index) => [id, counts[index] ?? 0]));
  for (const { id, parent } of layer.states.toReversed())
    if (parent) totals.set(parent, (totals.get(parent) ?? 0) + (totals.get(id) ?? 0));
  return totals;
}

export function crowdMarks(layer: LayerView, counts: readonly number[], size: number): Marks {
  const occupied = [...totalsOf(layer, counts)].filter(([, total]) => total);
  return new Map(
    occupied.map(([id, total]) => [
      id,
      { tone: "active", badge: countText(total), progress: total / size },
    ]),
  );
}

export function pathMarks(layer: LayerView, moment: LayerMoment): [string, Mark][] {
  return moment.path.map(({ state, seconds, progress }, depth) => {
    const mark: Mark = { tone: "active" };
    if (progress !== null) mark.progress = progress;
    if (seconds !== null && depth === moment.path.length - 1) mark.badge = secondsText(seconds);
    return [layer.states[state]?.id ?? "", mark];
  });
}

/** The transition by which the layer came to its state stays green for as long as it is there. */
export function decisionMarks(moment: LayerMoment, arrival?: LayerMoment): [string, Mark][] {
  const taken = (arrival?.transitions ?? []).filter((attempt) => toneOf(attempt) === "taken");
  const attempts = [...taken, ...moment.transitions].filter((one) => toneOf(one) !== "muted");
  return attempts.map((one) => [one.id, { tone: toneOf(one), note: one.reason }]);
}

/** Selectors for the states and transitions that have a breakpoint. Ids are hex digits. */
export function breakpointStyle(breakpoints: readonly Breakpoint[], population?: string): string {
  return breakpoints
    .filter((one) => one.enabled && one.population === population)
    .filter(({ kind, subject }) => kind !== "expression" && /^[0-9a-f]{32}$/.test(subject))
    .map(({ subject }) => `[data-id="${subject}"], [data-transition="${subject}"] { --stop: 1 }`)
    .join("\n");
}
