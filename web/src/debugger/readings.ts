/** How a tree's states fared before the shown tick: their scores, refusals and finished steps. */

import { useEffect, useMemo, useState } from "react";
import type { LayerView } from "../graph/types";
import type { Reading } from "../tree/rows";
import { request } from "./following";
import type { LayerMoment, Moment, Span } from "./protocol";
import { useDebugger } from "./store";
import { countText } from "./text";

/** How many changes of state are looked back over for the selections that made the active path. */
const MOST_SWITCHES = 24;

const partOf = (moment: Moment | undefined, layer: LayerView) =>
  moment?.layers.find(({ id }) => id === layer.id);

/** The earlier steps of each running sequence and fallback that have had their turn. */
function finishedSteps(layer: LayerView, now: LayerMoment, spans: Span<number>[]) {
  const active = now.path.flatMap(({ state }) => layer.states[state] ?? []);
  const leaves = spans.map(([, , leaf]) => `${layer.states[leaf]?.path ?? ""}.`);
  return active.flatMap(({ select, path, children }, depth): [string, Reading][] => {
    if (select !== "sequence" && select !== "fallback") return [];
    const inside = leaves.slice(leaves.findLastIndex((leaf) => !leaf.startsWith(`${path}.`)) + 1);
    const earlier = children.slice(0, Math.max(0, children.indexOf(active[depth + 1]?.id ?? "")));
    const status = select === "sequence" ? "done" : "tried";
    return layer.states
      .filter((step) => earlier.includes(step.id))
      .filter((step) => inside.some((leaf) => leaf.startsWith(`${step.path}.`)))
      .map(({ id }) => [id, { status, note: `It ran, and the ${select} went on.` }]);
  });
}

/** `moments` are newest first, and the newest word on a state counts. */
function candidates(layer: LayerView, moments: Moment[]): Map<string, Reading> {
  const ids = new Map(layer.states.map(({ path, id }) => [path, id]));
  const readings = new Map<string, Reading>();
  for (const moment of moments.toReversed()) {
    const tried = partOf(moment, layer)?.selections.flatMap((one) => one.candidates) ?? [];
    for (const { state, outcome, reason, score } of tried) {
      const note = `In tick ${countText(moment.tick)}: ${reason || outcome}`;
      const status = outcome === "refused" || outcome === "no child" ? "refused" : undefined;
      readings.set(ids.get(state) ?? "", { status, score: score ?? undefined, note });
    }
  }
  return readings;
}

/** Whether these moments have the choice of each active state that has a rival. */
function explainsPath(layer: LayerView, moments: Moment[]): boolean {
  const known = candidates(layer, moments);
  const path = partOf(moments[0], layer)?.path.flatMap(({ state }) => layer.states[state] ?? []);
  return (path ?? []).every(({ id }, depth) => depth === 0 || known.has(id));
}

/** The moments of `ticks`, as far as they are needed. `subject` says whose history they are. */
function useSwitches(layer: LayerView | undefined, subject: string, ticks: string): Moment[] {
  const cache = useMemo(() => ({ subject, moments: new Map<number, Moment>() }), [subject]);
  const [found, setFound] = useState({ subject, moments: [] as Moment[] });
  useEffect(() => {
    if (!layer) return undefined;
    const asking = new AbortController();
    const [about] = JSON.parse(subject) as [object];
    const gather = async () => {
      const moments: Moment[] = [];
      for (const tick of JSON.parse(ticks) as number[]) {
        moments.push(cache.moments.get(tick) ?? (await request("moment", { ...about, tick })));
        if (asking.signal.aborted) return;
        if (explainsPath(layer, moments)) break;
      }
      cache.moments.clear();
      for (const moment of moments) cache.moments.set(moment.tick, moment);
      setFound({ subject, moments });
    };
    // A tick may have left history meanwhile, and the next look asks for others.
    gather().catch(() => undefined);
    return () => asking.abort();
  }, [layer, subject, ticks, cache]);
  return useMemo(() => (found.subject === subject ? found.moments : []), [found, subject]);
}

export function useReadings(layer: LayerView | undefined): ReadonlyMap<string, Reading> {
  const look = useDebugger((state) => (layer && state.showsMarks ? state.look : null));
  const tick = look?.moment?.tick ?? 0;
  const lane = look?.timeline?.layers.find(({ id }) => id === layer?.id);
  const spans = useMemo(() => lane?.spans.filter(([start]) => start <= tick) ?? [], [lane, tick]);
  const about = { population: look?.population, actor: look?.actor?.ref, take: look?.status.take };
  const starts = spans
    .map(([start]) => start)
    .filter((start) => start > (look?.timeline?.first ?? 0));
  const switches = useSwitches(
    layer,
    JSON.stringify([about, look?.version, look?.status.epoch]),
    JSON.stringify(starts.slice(-MOST_SWITCHES).toReversed()),
  );
  return useMemo(() => {
    const now = layer && partOf(look?.moment, layer);
    if (!layer || !now || !look?.moment) return new Map();
    const earlier = switches.filter((one) => one.tick < tick);
    const readings = candidates(layer, [look.moment, ...earlier]);
    for (const [id, step] of finishedSteps(layer, now, spans))
      readings.set(id, { ...readings.get(id), ...step });
    return readings;
  }, [layer, look, tick, spans, switches]);
}
