/** How a moment, or a crowd, colours a layer. */

import type { LayerView, Mark, Marks, StateView } from "../graph/types";
import { arrowKey } from "../layout/figure";
import type { Attempt, Breakpoint, LayerMoment } from "./protocol";
import { countText, secondsText } from "./text";

export function toneOf({
  outcome,
}: Pick<Attempt, "outcome">): "taken" | "refused" | "warning" | "muted" {
  if (outcome === "fired") return "taken";
  if (outcome === "delayed") return "warning";
  return ["not reached", "disabled", "target active", "nothing paused"].includes(outcome)
    ? "muted"
    : "refused";
}

/** For each state, how many are in it or below it. */
export function totalsOf(layer: LayerView, counts: readonly number[]): Map<string, number> {
  const totals = new Map(layer.states.map(({ id }, index) => [id, counts[index] ?? 0]));
  // A parallel state ends a region, so it has a count of its own.
  for (const { id, parent, isRegion } of layer.states.toReversed())
    if (parent && !isRegion) totals.set(parent, (totals.get(parent) ?? 0) + (totals.get(id) ?? 0));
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

/** The deepest active states. Only a chart has several. */
export function leavesOf({ states }: LayerView, moment: LayerMoment | undefined): StateView[] {
  const active = (moment?.path ?? []).flatMap(({ state }) => states[state] ?? []);
  return active.filter(({ id }, place) => active[place + 1]?.parent !== id);
}

export function pathMarks(layer: LayerView, moment: LayerMoment): [string, Mark][] {
  const leaves = new Set<StateView | undefined>(leavesOf(layer, moment));
  return moment.path.map(({ state, seconds, progress }) => {
    const mark: Mark = { tone: "active" };
    if (progress !== null) mark.progress = progress;
    if (seconds !== null && leaves.has(layer.states[state])) mark.badge = secondsText(seconds);
    return [layer.states[state]?.id ?? "", mark];
  });
}

/** Leaves are numbered in the order in which pops would resume them, if there are several. */
export function pausedMarks(layer: LayerView, { paused }: LayerMoment): [string, Mark][] {
  const isDeep = paused.some(({ place }) => place === 2);
  return paused.map(({ state, seconds, progress, place }) => {
    const mark: Mark = { tone: "paused", note: "Paused" };
    if (progress !== null) mark.progress = progress;
    const time = seconds === null ? "" : ` at ${secondsText(seconds)}`;
    if (place !== null) mark.badge = `${isDeep ? `${place} · ` : ""}paused${time}`;
    return [layer.states[state]?.id ?? "", mark];
  });
}

export function coolingMarks({ timers }: LayerMoment): [string, Mark][] {
  return timers
    .filter(({ kind }) => kind === "cooldown")
    .map(({ subject, seconds }) => [
      subject ?? "",
      { tone: "warning", badge: `cooling ${secondsText(seconds)}`, note: "Cooling down" },
    ]);
}

const TASK_TONES = { succeeded: "taken", failed: "refused", aborted: "warning" } as const;

/**
 * A state whose tasks have ended says how: one that this tick left, and one that is still active.
 * `marks` are those of the active path.
 */
export function markTasks(layer: LayerView, { tasks }: LayerMoment, marks: Map<string, Mark>) {
  for (const { id, path } of layer.states) {
    const active = marks.get(id);
    const own = tasks.filter(({ state, exit }) => state === path && !(active && exit));
    const results = new Set(own.map(({ result }) => result));
    const ending = (["failed", "succeeded", "aborted"] as const).find((one) => results.has(one));
    if (!ending) continue;
    const note = own.map(({ name, result }) => `${name} ${result}`).join("\n");
    const said = results.size > 1 ? own.find(({ result }) => result === ending)?.name : undefined;
    const badge = [active?.badge, [said, ending].filter(Boolean).join(" ")].filter(Boolean);
    marks.set(id, { tone: TASK_TONES[ending], ...active, badge: badge.join(" · "), note });
  }
}

/** The arrow from the nearest source at or above the state from which the transition was tested. */
function arrowOf(layer: LayerView, { id, from }: Attempt): string {
  const transition = layer.transitions.find((one) => one.id === id);
  if (!transition) return id;
  const nearest = (state: string | null): number => {
    const place = transition.sources.findIndex((end) => end.state === state);
    if (place >= 0 || state === null) return place;
    return nearest(layer.states.find((one) => one.id === state)?.parent ?? null);
  };
  return arrowKey(transition, nearest(from));
}

/** The arrow by which the layer came to its state stays green for as long as it is there. */
export function decisionMarks(
  layer: LayerView,
  moment: LayerMoment,
  arrival?: LayerMoment,
): [string, Mark][] {
  const taken = (arrival?.transitions ?? []).filter((attempt) => toneOf(attempt) === "taken");
  const attempts = [...taken, ...moment.transitions].filter((one) => toneOf(one) !== "muted");
  return attempts.map((one) => [arrowOf(layer, one), { tone: toneOf(one), note: one.reason }]);
}

/** Selectors for the states and transitions that have a breakpoint. Ids are hex digits. */
export function breakpointStyle(breakpoints: readonly Breakpoint[], population?: string): string {
  return breakpoints
    .filter((one) => one.enabled && one.population === population)
    .filter(({ kind, subject }) => kind !== "expression" && /^[0-9a-f]{32}$/.test(subject))
    .map(({ subject }) => `[data-id="${subject}"], [data-transition="${subject}"] { --stop: 1 }`)
    .join("\n");
}
