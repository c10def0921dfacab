/** A 1D or 2D blend tree as a plot. Its children can be moved, and so can the preview's point. */

import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { edit } from "../editor/document";
import { useSubject } from "../inspector/Subject";
import { setParameters, usePreview } from "./previewing";
import type { Keys, Path } from "./protocol";
import { itemsOf, keysOf, numbersOf, short, textOf } from "./values";

const WIDTH = 250;
const MARGIN = 30;
/** With more children than this, they are labelled by number. */
const MOST_NAMED = 7;
const STEPS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** One axis: between values and pixels, and a round step of about a twentieth of its length. */
function axisOf(values: number[], start: number, end: number) {
  const [least, most] = [Math.min(...values, 0), Math.max(...values, 0)];
  const [low, high] = least === most ? [-1, 1] : [least, most];
  const step = 10 ** Math.round(Math.log10((high - low) / 20));
  const round = (value: number) => Number((Math.round(value / step) * step).toPrecision(12));
  const within = (pixel: number) =>
    Math.min(Math.max(pixel, Math.min(start, end) - MARGIN + 6), Math.max(start, end) + MARGIN - 6);
  return {
    low,
    high,
    stepped: (value: number, steps: number) => (steps ? round(value + steps * step) : value),
    pixel: (value: number) => within(start + ((value - low) / (high - low)) * (end - start)),
    value: (pixel: number) => round(low + ((within(pixel) - start) / (end - start)) * (high - low)),
  };
}

export function BlendSpace({ tree, path }: { tree: Keys; path: Path }) {
  const subject = useSubject();
  const frame = usePreview((state) => state.frame);
  const [dragged, setDragged] = useState<{ index: number; at: number[] } | null>(null);
  const by = itemsOf(tree.by).map(textOf);
  const children = itemsOf(tree.children).map(keysOf);
  const places = children.map((child) => numbersOf(child.at));
  const isFlat = tree.blend === "1d";
  const height = isFlat ? 84 : 200;
  const along = (axis: number) => places.map((place) => place[axis] ?? 0);
  const [x, y] = [axisOf(along(0), MARGIN, WIDTH - MARGIN), axisOf(along(1), height - 36, MARGIN)];
  const axes = isFlat ? [x] : [x, y];
  const pixels = ([across = 0, up = 0]: number[]) => [x.pixel(across), isFlat ? 42 : y.pixel(up)];
  const translate = (at: number[]) => `translate(${pixels(at).join(" ")})`;
  const [originX, originY] = pixels([0, 0]);
  const now = by.map((name) => Number(frame?.parameters.find((one) => one.name === name)?.value));
  const samples = frame?.layers.flatMap((layer) => layer.samples) ?? [];

  const pointed = ({ currentTarget, clientX, clientY }: PointerEvent<SVGGraphicsElement>) => {
    const matrix = currentTarget.closest("svg")?.getScreenCTM()?.inverse();
    const point = new DOMPoint(clientX, clientY).matrixTransform(matrix);
    return axes.map((axis, index) => axis.value(index ? point.y : point.x));
  };
  const steer = (at: number[]) => {
    const isWhole = (name: string) =>
      frame?.parameters.some((one) => one.name === name && one.type === "int");
    const values = by.map((name, axis) => [name, at[axis] ?? 0] as const);
    const fitted = values.map(([name, to]) => [name, isWhole(name) ? Math.round(to) : to] as const);
    if (frame) void setParameters(Object.fromEntries(fitted));
  };
  const moveChild = (index: number, at: number[]) => {
    const key = [...path, "children", index, "at"];
    return edit(["set_yaml", subject, key, isFlat ? String(at[0]) : `[${at.join(", ")}]`]);
  };
  const onArrow = (from: number[], move: (to: number[]) => unknown) => (event: KeyboardEvent) => {
    const steps = STEPS[event.key];
    if (!steps) return;
    event.preventDefault();
    move(axes.map((axis, index) => axis.stepped(from[index] ?? 0, steps[index] ?? 0)));
  };
  const isHeld = ({ currentTarget, pointerId }: PointerEvent) =>
    currentTarget.hasPointerCapture(pointerId);

  return (
    <svg
      className="blend-space"
      role="group"
      aria-label="Blend space"
      viewBox={`0 0 ${WIDTH} ${height}`}
    >
      <rect
        width={WIDTH}
        height={height}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          steer(pointed(event));
        }}
        onPointerMove={(event) => isHeld(event) && steer(pointed(event))}
      />
      <path d={`M8 ${originY}H${WIDTH - 8}${isFlat ? "" : `M${originX} 8V${height - 20}`}`} />
      <text x={WIDTH / 2} y={height - 6} className="axis">
        {axes
          .map(({ low, high }, axis) => `${by[axis] ?? ""} ${short(low)} to ${short(high)}`)
          .join(" · ")}
      </text>
      {children.map((child, index) => {
        const at = dragged?.index === index ? dragged.at : (places[index] ?? []);
        const name = textOf(child.clip) || "blend";
        const isOnly = children.filter(({ clip }) => clip === child.clip).length === 1;
        const weight = (isOnly && samples.find(({ clip }) => clip === child.clip)?.weight) || 0;
        return (
          <g
            key={index}
            className="blend-child"
            role="button"
            tabIndex={0}
            aria-label={`Child ${index + 1}, ${name}, at ${at.join(", ")}. Arrow keys move it.`}
            transform={translate(at)}
            onKeyDown={onArrow(at, (to) => moveChild(index, to))}
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={(event) => isHeld(event) && setDragged({ index, at: pointed(event) })}
            onPointerUp={() => dragged && void moveChild(index, at).then(() => setDragged(null))}
          >
            <circle className="weight" r={6 + 12 * Math.min(weight, 1)} />
            <circle r={5.5} />
            <text y={isFlat && index % 2 ? 23 : -12}>
              {children.length > MOST_NAMED ? index + 1 : name.slice(0, 12)}
            </text>
            <title>{name}</title>
          </g>
        );
      })}
      {now.length === axes.length && now.every(Number.isFinite) && (
        <path
          className="blend-point"
          role="button"
          tabIndex={0}
          aria-label={`The preview, at ${now.map(short).join(", ")}. Arrow keys move it.`}
          transform={translate(now)}
          d="M-8 0H8M0-8V8"
          onKeyDown={onArrow(now, steer)}
        />
      )}
    </svg>
  );
}
