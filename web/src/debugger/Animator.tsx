/** An actor's animator: its panel for one tick, and its lanes in the timeline. */

import { AnimatorLayers, feedbackText } from "../animator/AnimatorLayers";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { inView, Lane, percent, type Axis } from "./Lanes";
import type { Moment, Timeline } from "./protocol";
import { countText, numberText } from "./text";

const HUES = 6;

export function AnimatorPanel({ animator }: { animator: NonNullable<Moment["animator"]> }) {
  const { name, layers, parameters, feedback } = animator;
  return (
    <>
      <Section title={`Animator ${name}`}>
        <AnimatorLayers layers={layers} />
      </Section>
      <Section title="In this tick">
        <ul>
          {feedback.map((each, index) => (
            <li key={index}>
              <span className="aside">{each.layer}</span> {feedbackText(each)}
            </li>
          ))}
          {!feedback.length && <li className="help">No entry, marker or exit.</li>}
        </ul>
      </Section>
      <Section title="Animator parameters">
        {parameters.map(({ name: parameter, type, value }) => (
          <div key={parameter} className="value-row" data-name={parameter}>
            <span className="text">{parameter}</span>
            <code className="value">
              {typeof value === "number" && numberText(value)}
              {type === "bool" && String(value)}
              {type === "trigger" && (value ? "set" : "not set")}
            </code>
          </div>
        ))}
      </Section>
    </>
  );
}

/** A state keeps its colour as the window moves. */
function hueOf(path: string): string {
  return `hue-${new TextEncoder().encode(path).reduce((sum, byte) => sum + byte, 0) % HUES}`;
}

export function AnimatorLanes({ axis, timeline }: { axis: Axis; timeline: Timeline }) {
  const ticksText = (start: number, stop: number) =>
    `ticks ${countText(start)} to ${countText(stop - 1)}`;
  return timeline.animator?.map(({ name, spans, fades, markers }) => (
    <Lane
      key={name}
      kind="states animated"
      name={`animator/${name}`}
      label={
        <>
          <span className="text">{name}</span>
          <span className="aside">animator</span>
        </>
      }
    >
      {inView(axis, spans).map(({ span: [start, stop, path], style }) => (
        <span
          key={start}
          className={classes("span", hueOf(path))}
          style={style}
          title={`${path}, ${ticksText(start, stop)}`}
        >
          <span>{path.split(".").at(-1)}</span>
        </span>
      ))}
      {inView(axis, fades).map(({ span: [start, stop], style }) => (
        <i key={start} style={style} title={`A fade, ${ticksText(start, stop)}`} />
      ))}
      {markers
        .filter(([tick]) => tick >= axis.first && tick < axis.first + axis.count)
        .map(([tick, marker], index) => (
          <b
            key={index}
            style={{ left: percent(axis, tick + 0.5) }}
            title={`Marker ${marker} in tick ${countText(tick)}`}
          />
        ))}
    </Lane>
  ));
}
