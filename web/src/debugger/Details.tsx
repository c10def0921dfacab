/** The right-hand column: all about one actor in one tick. */

import { CircleUserRound } from "lucide-react";
import type { LayerView } from "../graph/types";
import { Section } from "../inspector/Section";
import { useStored } from "../ui/stored";
import { AnimatorPanel } from "./Animator";
import { Decisions } from "./Decisions";
import { leavesOf } from "./marks";
import type { Chart, Look, Moment } from "./protocol";
import { Steps } from "./Steps";
import { useDebugger } from "./store";
import { countText } from "./text";
import { Tasks, Timers, Values } from "./Values";
import { Why } from "./Why";

const SIDES = ["Decisions", "Data", "Animator"] as const;

export function Fault({ fault }: { fault: NonNullable<Moment["fault"]> }) {
  return (
    <Section title={`Fault in tick ${countText(fault.tick)}`}>
      <p className="alarming">{fault.message}</p>
      <pre className="traceback">{fault.traceback}</pre>
    </Section>
  );
}

/** Why the layer did what it did in this tick. */
export function Reasons(props: { look: Look; chart: Chart; layer: LayerView; moment: Moment }) {
  const { look, chart, layer, moment } = props;
  const came = useDebugger((state) => state.arrivals[layer.id]);
  const place = chart.layers.indexOf(layer);
  const [now, then] = [moment.layers[place], came?.layers[place]];
  return (
    <>
      <Why look={look} layer={layer} />
      {now && <Steps steps={now.steps} />}
      {now && <Timers timers={now.timers} />}
      {now && <Tasks tasks={now.tasks} layer={layer} />}
      {now && (
        <Decisions
          now={now}
          arrival={came && then && came.tick < moment.tick ? [came.tick, then] : undefined}
        />
      )}
    </>
  );
}

export function Details({ look, chart, layer }: { look: Look; chart: Chart; layer: LayerView }) {
  const [chosen, setSide] = useStored<(typeof SIDES)[number]>("debugger side", "Decisions");
  const { actor, moment } = look;
  const sides = SIDES.filter((name) => name !== "Animator" || look.timeline?.animator);
  const side = sides.includes(chosen) ? chosen : "Decisions";
  if (!actor || !moment) {
    return (
      <aside className="side right" aria-label="Actor">
        <p className="note">{chart.population} has no actor in this tick.</p>
      </aside>
    );
  }
  const now = moment.layers[chart.layers.indexOf(layer)];
  const leaves = leavesOf(layer, now);
  const active = leaves.map(({ name, path }) => (leaves.length > 1 ? name : path)).join(", ");
  const paused = (now?.paused ?? [])
    .flatMap(({ state, place }) => (place === null ? [] : (layer.states[state]?.name ?? [])))
    .toReversed();
  const idle = now?.ended ? `Ended: ${now.ended}` : "No state";
  return (
    <aside className="side right" aria-label="Actor">
      <div className="heading">
        <span className="emblem">
          <CircleUserRound size={17} />
        </span>
        <div className="text">
          <p className="aside">
            {actor.name} · after tick {countText(moment.tick)}
          </p>
          <h2
            className="text"
            data-testid="state"
            title={leaves.map(({ path }) => path).join("\n")}
          >
            {active || (now ? idle : "Not in the world")}
          </h2>
          {paused.length > 0 && (
            <p className="aside text" data-testid="paused" title={paused.join(", ")}>
              Paused, newest first: {paused.join(", ")}
            </p>
          )}
        </div>
      </div>
      <div className="segments" role="tablist">
        {sides.map((name) => (
          <button key={name} role="tab" aria-selected={name === side} onClick={() => setSide(name)}>
            {name}
          </button>
        ))}
      </div>
      <div className="scroll">
        {moment.note && side === "Data" && <p className="note">{moment.note}</p>}
        {moment.fault && <Fault fault={moment.fault} />}
        {side === "Animator" ? (
          moment.animator && <AnimatorPanel animator={moment.animator} />
        ) : side === "Data" ? (
          <Values moment={moment} chart={chart} />
        ) : (
          <Reasons {...{ look, chart, layer, moment }} />
        )}
      </div>
    </aside>
  );
}
