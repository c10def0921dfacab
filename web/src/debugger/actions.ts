/** What buttons and keys do. */

import { Refusal } from "../connection/channel";
import { forgetRefusal, notify } from "../ui/overlays";
import { remember } from "../ui/stored";
import { refresh, request } from "./following";
import type { Breakpoint, Hit, Trigger } from "./protocol";
import { current, cursorOf, isLive, showActor, toggled, update, want } from "./store";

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
  halt();
  if (current().look?.status.paused === false) void command("pause");
  moveCursor(tick);
}

/** Counts the movements through a recording. Each one ends when another begins. */
let journeys = 0;

function halt(): void {
  journeys++;
  update({ isPlaying: false, searched: null });
}

/** Looks for the nearest stop in a recording, and tells `onProgress` how far there is none. */
async function findStop(from: number, backward: boolean, onProgress: (tick: number) => void) {
  const [journey, status] = [journeys, current().look?.status];
  const end = backward ? status?.oldest : status?.newest;
  for (let tick = from; tick !== end && journey === journeys;) {
    const params = { tick, backward, take: status?.take };
    const found = await request<{ hit: Hit | null; reached: number }>("find_stop", params);
    if (found.hit) return found.hit;
    if (journey === journeys) onProgress((tick = found.reached));
  }
  return null;
}

function abandon(error: unknown): undefined {
  halt();
  if (!(error instanceof Refusal)) throw error;
  notify(error.message);
}

function showStop(stop: Hit): void {
  scrubTo(stop.tick);
  showActor(stop.population, stop.actor.ref);
  update({ stop, layer: stop.layer ?? current().layer });
}

const hasBreakpoints = () => !!current().look?.status.breakpoints.some(({ enabled }) => enabled);

/** In a recording, goes straight to the next stop at a breakpoint, or to the one before. */
export async function seekStop(direction: 1 | -1): Promise<void> {
  if (current().look?.status.mode !== "recording" || !hasBreakpoints()) return;
  halt();
  const [journey, from] = [journeys, cursorOf(current())];
  update({ searched: from });
  const hit = await findStop(from, direction < 0, (searched) => update({ searched })).catch(
    abandon,
  );
  if (journey !== journeys) return;
  halt();
  if (hit) showStop(hit);
  else notify(`No breakpoint is met ${direction < 0 ? "before" : "after"} this tick.`, "warning");
}

/** The cursor moves in real time, but never past the ticks that have been searched for a stop. */
function playRecording(mayStop = hasBreakpoints()): void {
  const status = current().look?.status;
  if (!status) return;
  halt();
  const journey = journeys;
  let tick = cursorOf(current()) >= status.newest ? status.oldest : cursorOf(current());
  let [limit, then] = [mayStop ? tick : status.newest, performance.now()];
  let stop: Hit | null | undefined;
  if (mayStop) {
    void findStop(tick, false, (reached) => (limit = reached))
      .catch(abandon)
      .then((hit) => (limit = (stop = hit)?.tick ?? limit));
  }
  const timer = setInterval(() => {
    const now = performance.now();
    [tick, then] = [Math.min(tick + ((now - then) / 1000) * status.hz, limit), now];
    if (journey !== journeys) clearInterval(timer);
    else if (tick === stop?.tick) showStop(stop);
    else {
      moveCursor(tick);
      if (tick >= status.newest) halt();
    }
  }, 30);
  update({ isPlaying: true });
}

export function togglePause(): void {
  if (isLive(current())) {
    want({ tick: null });
    void command(current().look?.status.paused ? "resume" : "pause");
  } else if (current().isPlaying) halt();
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
  halt();
  update({ stop: null });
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

/** A recording that is playing plays on, to the stops that it now has. */
export async function changeBreakpoints(method: string, params: object): Promise<boolean> {
  const isDone = await command(method, { ...params, take: current().look?.status.take });
  if (isDone && current().isPlaying) playRecording(true);
  return isDone;
}

export function addBreakpoint(trigger: Trigger): Promise<boolean> {
  const { look, breaksOnAny } = current();
  const actor = breaksOnAny || trigger.kind === "fault" ? null : look?.actor?.ref;
  return changeBreakpoints("add_breakpoint", { ...trigger, population: look?.population, actor });
}

export function toggleBreakpoint(trigger: Trigger): void {
  const found = breakpointFor(trigger);
  void (found
    ? changeBreakpoints("remove_breakpoint", { number: found.number })
    : addBreakpoint(trigger));
}
