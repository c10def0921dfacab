/** The rows of the timeline. Each tick is as wide as any other, and `Axis` says how wide. */

import { X } from "lucide-react";
import { useCallback, useState, type ReactNode, type Ref } from "react";
import type { LayerView } from "../graph/types";
import { classes } from "../ui/classes";
import { togglePlot } from "./actions";
import { huesOf } from "./hues";
import type { Span, TaskSpan, Timeline } from "./protocol";
import { countText, numberText } from "./text";

/** The ticks in view. */
export interface Axis {
  first: number;
  count: number;
}

const MOST_MARKS = 8;
/** In pixels: a character of the ruler's text, and the room around a number. */
const DIGIT_WIDTH = 7;
const MARK_PADDING = 14;

export function percent(axis: Axis, tick: number): string {
  return `${(100 * (tick - axis.first)) / axis.count}%`;
}

export function inView<S extends [...Span<unknown>, ...unknown[]]>(axis: Axis, spans: S[]) {
  return spans.flatMap((span) => {
    const [from, to] = [Math.max(span[0], axis.first), Math.min(span[1], axis.first + axis.count)];
    const style = { left: percent(axis, from), width: percent(axis, axis.first + to - from) };
    return from < to ? [{ span, style }] : [];
  });
}

function runText([start, , result, end]: TaskSpan): string {
  const since = `from tick ${countText(start)}`;
  return end === null ? `${result}, ${since}` : `${result} in tick ${countText(end)}, ${since}`;
}

interface LaneProps {
  kind: string;
  name: string;
  label: ReactNode;
  track?: Ref<HTMLDivElement>;
  children: ReactNode;
}

export function Lane(props: LaneProps) {
  return (
    <div className={`lane ${props.kind}`} data-lane={props.name}>
      <div className="lane-name">{props.label}</div>
      <div className="lane-track" ref={props.track}>
        {props.children}
      </div>
    </div>
  );
}

function useWidth(): [number, Ref<HTMLDivElement>] {
  const [width, setWidth] = useState(0);
  const ref = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [width, ref];
}

/** Round ticks, as many as have room for their numbers in `width` pixels. */
function rulerTicks({ first, count }: Axis, width: number): number[] {
  const room = countText(first + count).length * DIGIT_WIDTH + MARK_PADDING;
  const least = Math.max(1, count / Math.max(1, Math.min(MOST_MARKS, width / room)));
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => n >= least) ?? least;
  const start = Math.ceil(first / step) * step;
  return Array.from({ length: MOST_MARKS + 1 }, (_, n) => start + n * step).filter(
    (tick) => ((tick + 0.5 - first) / count) * width + room - MARK_PADDING / 2 <= width,
  );
}

export function Ruler({ axis, faults }: { axis: Axis; faults: number[] }) {
  const [width, track] = useWidth();
  const isInView = (tick: number) => tick >= axis.first && tick < axis.first + axis.count;
  return (
    <Lane kind="ruler" name="ticks" label={null} track={track}>
      {rulerTicks(axis, width).map((tick) => (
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
  const lanes = timeline.layers.filter(({ id }) => id === layer.id);
  const hues = huesOf(layer);
  return (
    <>
      {lanes.map(({ region = -1, spans }) => {
        const head = layer.states[region];
        const label = (
          <span className="text" title={head?.path}>
            {head?.name ?? layer.name}
          </span>
        );
        return (
          <Lane
            key={region}
            kind={classes("states", head && "region")}
            name={head ? `${layer.name}/${head.path}` : layer.name}
            label={label}
          >
            {inView(axis, spans).map(({ span: [start, stop, what], style }) => (
              <span
                key={start}
                className={classes("span", hues[what], what % 2 === 1 && "odd", what < 0 && "none")}
                style={style}
                title={`${layer.states[what]?.path ?? "No state"}, ticks ${countText(start)} to ${countText(stop - 1)}`}
              >
                <span>{layer.states[what]?.name}</span>
              </span>
            ))}
          </Lane>
        );
      })}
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
              {inView(axis, own).map(({ span, style }, place) => (
                <span
                  key={place}
                  className={`span ${span[2]}`}
                  style={style}
                  title={runText(span)}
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
