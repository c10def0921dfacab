/** Short texts for states and transitions. */

import type { Condition, Config, Count, Duration, End, StateView, TransitionView } from "./types";

/** A line of text whose `lead` is drawn stronger than its `rest`. */
export interface Caption {
  lead: string;
  rest: string;
}

function durationText(duration: Duration): string {
  return typeof duration === "number" ? `${duration}s` : duration;
}

function countText(count: Count | null): string | null {
  if (count === null || count === false) return null;
  return count === true ? "for ever" : String(count);
}

/** A group's word (`all` or `any`) and its members. */
export function groupOf(condition: Exclude<Condition, string>): [string, Condition[]] {
  if (Array.isArray(condition)) return ["all", condition];
  return Object.entries(condition)[0] ?? ["all", []];
}

function conditionText(condition: Condition, nested = false): string {
  if (typeof condition === "string") return condition;
  const [word, members] = groupOf(condition);
  if (!members.length) return word === "any" ? "false" : "true";
  const text = members.map((member) => conditionText(member, true));
  const joined = text.join(word === "any" ? " or " : " and ");
  return nested && members.length > 1 ? `(${joined})` : joined;
}

function configText(config: Config): string {
  return Object.entries(config)
    .map(([name, value]) => `${name} ${value}`)
    .join(", ");
}

export function transitionCaption(transition: TransitionView): Caption {
  if (transition.caption) return transition.caption;
  const { on, after, window, when, rules, delay, priority } = transition;
  const { buffer, carry, held_for: heldFor } = transition;
  const lead = on.join(" | ") || (after === null ? "" : `after ${durationText(after)}`);
  const rest: string[] = [];
  if (buffer !== null) rest.push(`buffer ${durationText(buffer)}`);
  if (on.length && after !== null) rest.push(`after ${durationText(after)}`);
  if (carry) rest.push("carry");
  for (const [clock, ends] of Object.entries(window ?? {})) {
    const percent = (end: Duration) => Math.round(Number(end) * 1000) / 10;
    const isProgress = clock === "progress";
    rest.push(isProgress ? `${ends.map(percent).join("–")}%` : ends.map(durationText).join("–"));
  }
  if (when !== null) rest.push(conditionText(when));
  if (rules) {
    const any = rules.filter((rule) => rule.enabled).map((rule) => rule.when ?? "true");
    rest.push(conditionText({ any }));
  }
  if (heldFor !== null) rest.push(`${rest.pop() ?? ""} for ${durationText(heldFor)}`.trim());
  if (delay !== null) rest.push(`delay ${durationText(delay)}`);
  if (!lead && !rest.length) rest.push("always");
  if (priority !== null) rest.push(`priority ${priority}`);
  // Its statements are all that such a transition does.
  const isDoing = transition.target.kind === "stay" && transition.do.length > 0;
  const doing = isDoing ? ` / ${statementsText(transition.do)}` : "";
  return { lead, rest: (rest.join(" · ") + doing).trim() };
}

export const STACK_KEYS = ["push", "pop", "clear"] as const;

/** What a transition does with the layer's paused states. */
export function stackKey(transition: TransitionView): (typeof STACK_KEYS)[number] | null {
  return STACK_KEYS.find((key) => transition[key]) ?? null;
}

export function targetsOf(transition: TransitionView): End[] {
  return [transition.target, ...transition.other_targets];
}

function statementsText(statements: string[]): string {
  const lines = statements.flatMap((text) => text.split("\n").flatMap((line) => line.trim() || []));
  return lines.join("; ").replaceAll(":; ", ": ");
}

export function transitionTitle(transition: TransitionView): string {
  const key = transition.pop ? null : stackKey(transition);
  const sources = transition.sources.map((end) => end.text).join(", ");
  const targets = targetsOf(transition)
    .map((end) => end.text)
    .join(", ");
  return `${sources} → ${targets}${key ? ` (${key})` : ""}`;
}

export function captionText({ lead, rest }: Caption): string {
  return [lead, rest].filter(Boolean).join(" ");
}

/** What a state does, a line for each thing. */
export function stateCaptions(state: StateView): Caption[] {
  const lines: Caption[] = [...(state.captions ?? [])];
  const add = (lead: string, rest: string | null) => {
    if (rest !== null) lines.push({ lead, rest });
  };
  add("disabled", state.enabled ? null : "");
  add("despawns", state.despawn ? "" : null);
  add("parallel", state.parallel ? "" : null);
  add("defer", state.defer.join(", ") || null);
  add("tags", state.tags.join(", ") || null);
  add("cooldown", state.cooldown === null ? null : durationText(state.cooldown));
  add("if", state.require === null ? null : conditionText(state.require));
  add("score", state.score);
  add("select", state.select);
  add("reselect", state.reselect === null ? null : durationText(state.reselect));
  add("repeat", countText(state.repeat));
  add("retry", countText(state.retry));
  add("link", state.link);
  if (state.logic !== null) add(state.logic, configText(state.config));
  for (const task of state.tasks) add(task.logic, configText(task.config));
  add("lasts", state.duration === null ? null : durationText(state.duration));
  add("enter", statementsText(state.on_enter) || null);
  add("initial", statementsText(state.on_initial) || null);
  add("update", statementsText(state.on_update) || null);
  add("exit", statementsText(state.on_exit) || null);
  add("pause", state.on_pause.join("; ") || null);
  add("resume", state.on_resume.join("; ") || null);
  return lines;
}
