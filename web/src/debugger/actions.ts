/** What buttons and keys do. */

import { Refusal } from "../connection/channel";
import { forgetRefusal, notify } from "../ui/overlays";
import { remember } from "../ui/stored";
import { refresh, request } from "./following";
import type { Breakpoint, Trigger } from "./protocol";
import { current, cursorOf, isLive, toggled, update, want } from "./store";

/** Resolves to whether it was done. A refusal is shown. */
export async function command(method: string, params?: object): Promise<boolean> {
  try {
    await request(method, params);
    forgetRefusal();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
    return false;
  } finally {
    refresh();
  }
}

function moveCursor(tick: number): void {
  const status = current().look?.status;
  if (!status) return;
  const inside = Math.min(Math.max(Math.round(tick), status.oldest), status.newest);
  want({ tick: inside === status.newest && isLive(current()) ? null : inside });
}

/** A running game is paused first, or the tick would slide out of history. */
export function scrubTo(tick: number): void {
  update({ isPlaying: false });
  if (current().look?.status.paused === false) void command("pause");
  moveCursor(tick);
}

function playRecording(): void {
  const status = current().look?.status;
  if (!status) return;
  const from = cursorOf(current()) >= status.newest ? status.oldest : cursorOf(current());
  const began = performance.now();
  const timer = setInterval(() => {
    const tick = from + ((performance.now() - began) / 1000) * status.hz;
    if (current().isPlaying) moveCursor(tick);
    if (tick >= status.newest) update({ isPlaying: false });
    if (!current().isPlaying) clearInterval(timer);
  }, 30);
  update({ isPlaying: true });
}

export function togglePause(): void {
  if (isLive(current())) {
    want({ tick: null });
    void command(current().look?.status.paused ? "resume" : "pause");
  } else if (current().isPlaying) update({ isPlaying: false });
  else playRecording();
}

export function stepGame(): void {
  want({ tick: null });
  void command("step");
}

export async function rewindHere(): Promise<void> {
  if (await command("rewind", { tick: cursorOf(current()) })) want({ tick: null });
}

/** The nearest tick, that way, in which any layer changed state. */
export function nextSwitch(direction: 1 | -1): number | undefined {
  const [timeline, cursor] = [current().look?.timeline, cursorOf(current())];
  const ticks = (timeline?.layers ?? [])
    .flatMap(({ spans }) => spans.slice(1).map(([start]) => start))
    .filter((tick) => (tick - cursor) * direction > 0);
  return ticks.length ? (direction > 0 ? Math.min : Math.max)(...ticks) : undefined;
}

export function jump(direction: 1 | -1): void {
  const tick = nextSwitch(direction);
  if (tick === undefined) return;
  const switching = current().look?.timeline?.layers.filter(({ spans }) =>
    spans.some(([start]) => start === tick),
  );
  if (switching?.[0] && !switching.some(({ id }) => id === current().layer))
    update({ layer: switching[0].id });
  scrubTo(tick);
}

export function toggleMarks(): void {
  update({ showsMarks: !current().showsMarks });
  remember("marks", current().showsMarks);
}

export function togglePlot(names: string[]): void {
  want({ plotted: names.reduce(toggled, current().wanted.plotted).slice(-8) });
}

/** It opens at the same tick, or at the nearest that the take has. */
export function showTake(take: number): void {
  update({ isPlaying: false });
  want({ take, tick: cursorOf(current()) });
}

/** The breakpoint that stops the shown actor for this, if there is one. */
export function breakpointFor({
  kind,
  subject = "",
  task = null,
}: Trigger): Breakpoint | undefined {
  const { look } = current();
  return look?.status.breakpoints.find(
    (one) =>
      [one.population, one.kind, one.subject, one.task].join("\n") ===
        [look.population, kind, subject, task].join("\n") &&
      (one.actor === null || one.actor.ref === look.actor?.ref),
  );
}

export function addBreakpoint(trigger: Trigger): Promise<boolean> {
  const { look, breaksOnAny } = current();
  const actor = breaksOnAny || trigger.kind === "fault" ? null : look?.actor?.ref;
  return command("add_breakpoint", { ...trigger, population: look?.population, actor });
}

export function toggleBreakpoint(trigger: Trigger): void {
  const found = breakpointFor(trigger);
  void (found ? command("remove_breakpoint", { number: found.number }) : addBreakpoint(trigger));
}
