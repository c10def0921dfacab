/** Short texts for states and transitions. */

import type { Condition, Config, Duration, StateView, TransitionView } from "./types";

/** A line of text whose `lead` is drawn stronger than its `rest`. */
export interface Caption {
  lead: string;
  rest: string;
}

function durationText(duration: Duration): string {
  return typeof duration === "number" ? `${duration}s` : duration;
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
  const { on, after, window, when, rules, delay, priority } = transition;
  const lead = on.join(" | ") || (after === null ? "" : `after ${durationText(after)}`);
  const rest: string[] = [];
  if (on.length && after !== null) rest.push(`after ${durationText(after)}`);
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
  if (delay !== null) rest.push(`delay ${durationText(delay)}`);
  if (!lead && !rest.length) rest.push("always");
  if (priority !== null) rest.push(`priority ${priority}`);
  return { lead, rest: rest.join(" · ") };
}

export function transitionTitle(transition: TransitionView): string {
  return `${transition.sources.map((end) => end.text).join(", ")} → ${transition.target.text}`;
}

export function captionText({ lead, rest }: Caption): string {
  return [lead, rest].filter(Boolean).join(" ");
}

/** What a state does, a line for each thing. */
export function stateCaptions(state: StateView): Caption[] {
  const lines: Caption[] = [];
  const add = (lead: string, rest: string | null) => {
    if (rest !== null) lines.push({ lead, rest });
  };
  add("if", state.require === null ? null : conditionText(state.require));
  add("score", state.score);
  add("select", state.select);
  add("link", state.link);
  if (state.logic !== null) add(state.logic, configText(state.config));
  for (const task of state.tasks) add(task.logic, configText(task.config));
  add("lasts", state.duration === null ? null : durationText(state.duration));
  add("enter", state.on_enter.join("; ") || null);
  add("update", state.on_update.join("; ") || null);
  add("exit", state.on_exit.join("; ") || null);
  return lines;
}
