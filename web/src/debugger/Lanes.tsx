/** The rows of the timeline. Each tick is as wide as any other, and `Axis` says how wide. */

import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { LayerView } from "../graph/types";
import { classes } from "../ui/classes";
import { togglePlot } from "./actions";
import { huesOf } from "./hues";
import type { Span, Timeline } from "./protocol";
import { countText, numberText } from "./text";

/** The ticks in view. */
export interface Axis {
  first: number;
  count: number;
}

const RULER_MARKS = 8;

export function percent(axis: Axis, tick: number): string {
  return `${(100 * (tick - axis.first)) / axis.count}%`;
}

function inView<T>(axis: Axis, spans: Span<T>[]) {
  return spans.flatMap(([start, stop, what]) => {
    const [from, to] = [Math.max(start, axis.first), Math.min(stop, axis.first + axis.count)];
    const style = { left: percent(axis, from), width: percent(axis, axis.first + to - from) };
    const ticks = `ticks ${countText(start)} to ${countText(stop - 1)}`;
    return from < to ? [{ key: start, what, style, ticks }] : [];
  });
}

function Lane(props: { kind: string; name: string; label: ReactNode; children: ReactNode }) {
  return (
    <div className={`lane ${props.kind}`} data-lane={props.name}>
      <div className="lane-name">{props.label}</div>
      <div className="lane-track">{props.children}</div>
    </div>
  );
}

export function Ruler({ axis, faults }: { axis: Axis; faults: number[] }) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, axis.count / RULER_MARKS)));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => axis.count / n <= RULER_MARKS) ?? 1;
  const start = Math.ceil(axis.first / step) * step;
  const isInView = (tick: number) => tick >= axis.first && tick < axis.first + axis.count;
  const ticks = Array.from({ length: RULER_MARKS + 1 }, (_, n) => start + n * step);
  return (
    <Lane kind="ruler" name="ticks" label={null}>
      {ticks
        .filter((tick) => tick < axis.first + 0.95 * axis.count)
        .map((tick) => (
          <span key={tick} style={{ left: percent(axis, tick + 0.5) }}>
            {countText(tick)}
          </span>
        ))}
      {faults.filter(isInView).map((tick) => (
        <b
          key={tick}
          title={`A fault in tick ${tick}`}
          style={{ left: percent(axis, tick + 0.5) }}
        />
      ))}
    </Lane>
  );
}

export function LayerLanes(props: { axis: Axis; layer: LayerView; timeline: Timeline }) {
  const { axis, layer, timeline } = props;
  const spans = timeline.layers.find(({ id }) => id === layer.id)?.spans ?? [];
  const hues = huesOf(layer);
  return (
    <>
      <Lane kind="states" name={layer.name} label={<span className="text">{layer.name}</span>}>
        {inView(axis, spans).map(({ key, what, style, ticks }) => (
          <span
            key={key}
            className={classes("span", hues[what], what % 2 === 1 && "odd", what < 0 && "none")}
            style={style}
            title={`${layer.states[what]?.path ?? "No state"}, ${ticks}`}
          >
            <span>{layer.states[what]?.name}</span>
          </span>
        ))}
      </Lane>
      {timeline.tasks
        .filter((task) => task.layer === layer.id)
        .map(({ state, name, spans: own }) => {
          const holder = layer.states[state]?.name ?? "";
          const label = (
            <>
              <span className="text">{name}</span>
              <span className="aside">{holder}</span>
            </>
          );
          return (
            <Lane key={`${state} ${name}`} kind="task" name={`${name} in ${holder}`} label={label}>
              {inView(axis, own).map(({ key, what, style, ticks }) => (
                <span
                  key={key}
                  className={`span ${what}`}
                  style={style}
                  title={`${what}, ${ticks}`}
                />
              ))}
            </Lane>
          );
        })}
    </>
  );
}

export function Plot(props: { axis: Axis; name: string; timeline: Timeline; cursor: number }) {
  const { axis, name, timeline, cursor } = props;
  const all = timeline.series[name] ?? [];
  const skipped = Math.max(0, axis.first - timeline.first);
  const values = all.slice(skipped, skipped + axis.count);
  const numbers = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const path = values.map((value, place) => {
    if (value === null) return "";
    const y = high > low ? (high - value) / (high - low) : 0.5;
    const x = timeline.first + skipped + place - axis.first;
    return `${(values[place - 1] ?? null) === null ? "M" : "L"}${x} ${y.toFixed(4)}h1`;
  });
  const now = all[cursor - timeline.first] ?? null;
  const label = (
    <>
      <span className="text">{name}</span>
      <code className="text">{now === null ? "" : numberText(now)}</code>
      <button
        className="quiet"
        aria-label={`Stop plotting ${name}`}
        onClick={() => togglePlot([name])}
      >
        <X size={12} />
      </button>
    </>
  );
  return (
    <Lane kind="plot" name={name} label={label}>
      <svg viewBox={`0 -0.12 ${axis.count} 1.24`} preserveAspectRatio="none">
        <path d={path.join("")} />
      </svg>
      {numbers.length > 0 && <span className="high">{numberText(high)}</span>}
      {high > low && <span className="low">{numberText(low)}</span>}
    </Lane>
  );
}
