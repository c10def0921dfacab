/** Keeps the store up to date. One look is on its way at a time, so a slow page only sees fewer. */

import { Refusal } from "../connection/channel";
import type { LayerView } from "../graph/types";
import { notify } from "../ui/overlays";
import type { Chart, Look, Moment, Status, Wanted } from "./protocol";
import type { Source } from "./source";
import { current, showActor, update, useDebugger, want } from "./store";

const PAUSED_MS = 150;
const HIDDEN_MS = 1000;

let source: Source;
let wake: (() => void) | undefined;
let isWanted = false;
/** The request that the store's look answers. */
let answered: Wanted | undefined;

export function requestOf<T>(process: number, method: string, params: object = {}): Promise<T> {
  return process
    ? source.request<T>("relay", { process, method, params })
    : source.request<T>(method, params);
}

/** Asks the process that is shown. */
export function request<T>(method: string, params?: object): Promise<T> {
  return requestOf<T>(current().process, method, params);
}

export function refresh(): void {
  isWanted = true;
  wake?.();
}

/** The tick of a look, and in a recording its take. */
export function timeOf({ tick, status: { take } }: Look) {
  return { tick, take };
}

async function chartFor(look: Look): Promise<Chart | null> {
  const { chart } = current();
  if (look.population === undefined) return null;
  if (chart?.population === look.population && chart.version === look.version) return chart;
  return request<Chart>("chart", { population: look.population, ...timeOf(look) });
}

/** The game may have switched between two looks, so those ticks are asked for by number. */
async function arrivalsFor(look: Look): Promise<Record<string, Moment>> {
  const { population, actor, moment, timeline } = look;
  const before = current().look;
  const isSame =
    before?.actor?.ref === actor?.ref &&
    before?.version === look.version &&
    before?.status.epoch === look.status.epoch;
  const about = { population, actor: actor?.ref, ...timeOf(look) };
  const known = [moment, ...(isSame ? Object.values(current().arrivals) : [])];
  const arrivals: Record<string, Moment> = {};
  const latest = new Map<string, number>();
  for (const { id, spans } of moment && timeline ? timeline.layers : []) {
    const start = spans.findLast(([from]) => from <= (moment?.tick ?? 0))?.[0];
    if (start !== undefined) latest.set(id, Math.max(start, latest.get(id) ?? start));
  }
  for (const [id, tick] of latest) {
    const earlier = isSame ? current().arrivals[id] : undefined;
    // The span began before history does, but this page saw it begin.
    const isKept = earlier && tick === timeline?.first && isStillIn(earlier, look, id);
    const found = isKept ? earlier : known.find((one) => one?.tick === tick);
    const arrival =
      found ??
      (tick > (timeline?.first ?? 0)
        ? await request<Moment>("moment", { ...about, tick }).catch(ignore)
        : undefined);
    if (arrival) known.push((arrivals[id] = arrival));
  }
  return arrivals;
}

function isStillIn(arrival: Moment, { moment, timeline }: Look, layer: string): boolean {
  const statesOf = (one?: Moment) =>
    one?.layers
      .find(({ id }) => id === layer)
      ?.path.map(({ state }) => state)
      .join();
  const seen = current().look?.timeline?.last ?? -1;
  const first = timeline?.first ?? 0;
  return arrival.tick <= first && seen >= first && statesOf(arrival) === statesOf(moment);
}

function ignore(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

function react(status: Status, before: Status | undefined, chart: Chart | null): void {
  const { hit, notice } = status;
  if (before && notice && notice.serial !== before.notice?.serial && !notice.failed)
    notify(notice.text, "taken");
  // A game that runs again leaves no tick to stay at.
  if (!status.paused && before?.paused !== false && current().wanted.tick !== null)
    want({ tick: null });
  const { search } = current().wanted;
  const hasState = ({ states }: LayerView) => states.some(({ id }) => id === search.state);
  if (search.state && chart && !chart.layers.some(hasState)) {
    want({ search: { ...search, state: null } });
    notify("The state that narrowed the list of actors is gone, so that filter was cleared.");
  }
  if (hit && hit.serial !== current().seenHit) {
    showActor(hit.population, hit.actor.ref);
    want({ tick: null });
    update({ seenHit: hit.serial, layer: hit.layer ?? current().layer });
  }
}

async function lookOnce(): Promise<void> {
  const { wanted, process, look: before } = current();
  const known = wanted === answered && !before?.timeline?.isPartial ? before?.status : undefined;
  const params = { ...wanted, take: wanted.take ?? undefined, known };
  const look = await request<Look | Record<string, never>>("look", params);
  if (current().link === "stopped" || current().process !== process) return;
  update({ link: "open" });
  if (!isLook(look)) return;
  const chart = await chartFor(look);
  // It was reloaded in between.
  if (chart && chart.version !== look.version) return;
  const arrivals = await arrivalsFor(look);
  if (current().link === "stopped" || current().process !== process) return;
  update({ look, chart, arrivals });
  answered = wanted;
  if (current().wanted === wanted) {
    // Keep to what the server picked, and to the ticks that it still has.
    const tick = wanted.tick === null ? null : (look.tick ?? null);
    const picked = { population: look.population ?? null, actor: look.actor?.ref ?? null, tick };
    if (JSON.stringify({ ...wanted, ...picked }) !== JSON.stringify(wanted))
      update({ wanted: (answered = { ...wanted, ...picked }) });
  }
  react(look.status, before?.status, chart);
}

function isLook(answer: object): answer is Look {
  return "status" in answer;
}

/** Undefined if nothing changes unless the page asks. */
function restMs(): number | undefined {
  const { look, link } = current();
  const isStill = look && look.status.mode !== "live" && !look.timeline?.isPartial;
  if (link === "closed" || link === "stopped" || isStill) return undefined;
  if (document.hidden) return HIDDEN_MS;
  return look && !look.status.paused ? look.rest * 1000 : PAUSED_MS;
}

async function follow(): Promise<void> {
  for (;;) {
    if (!isWanted) {
      await new Promise<void>((resolve) => {
        const ms = current().link === "connecting" ? undefined : restMs();
        const timer = ms === undefined ? undefined : setTimeout(resolve, ms);
        wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    isWanted = false;
    await lookOnce().catch((error: unknown) => {
      if (!(error instanceof Refusal)) reportError(error);
      else if (error.details.stopped || current().link === "stopped") forget();
      else if (error.details.stalled) update({ link: "stalled" });
      else if (current().link !== "closed") notify(error.message);
    });
  }
}

/** The world that was followed is no more. */
export function forget(): void {
  update({ link: "stopped", look: null, chart: null, arrivals: {}, seenHit: null });
  answered = { ...current().wanted, population: null, actor: null, tick: null, plotted: [] };
  update({ wanted: answered });
}

export function connect(given: Source): void {
  source = given;
  useDebugger.subscribe(({ wanted }, before) => {
    if (wanted !== before.wanted && wanted !== answered) refresh();
  });
  void follow();
  source.open((isOpen) => {
    update({ link: isOpen ? "open" : "closed" });
    if (isOpen) refresh();
  });
}
