/** The SVG of a state and of a transition, for the canvas and for exported pictures alike. */

import { memo } from "react";
import type { Caption } from "../graph/describe";
import type { Mark } from "../graph/types";
import { CARD_PADDING, LABEL_PADDING, LINE_HEIGHT, type Card } from "../layout/figure";
import type { Point } from "../layout/geometry";
import { headerHeight } from "../layout/place";
import type { Wire } from "../layout/scene";
import { CAPTION_GAP, FONTS, textWidth } from "../layout/text";
import { classes } from "../ui/classes";

const BEND_RADIUS = 10;
const ARROW = 8;
const HUES = 6;

function CaptionText({ caption, x, y }: { caption: Caption } & Point) {
  return (
    <text className="caption" x={x} y={y}>
      <tspan className="lead">{caption.lead}</tspan>
      <tspan dx={caption.lead ? CAPTION_GAP : 0}>{caption.rest}</tspan>
    </text>
  );
}

function Badge({ text, end }: { text: string; end: number }) {
  const width = Math.max(18, textWidth(text, FONTS.lead) + 10);
  return (
    <g className="badge" transform={`translate(${end - width},-9)`}>
      <rect width={width} height={18} rx={9} />
      <text x={width / 2} y={13}>
        {text}
      </text>
    </g>
  );
}

/** A ring around an H for a history, and around a dot for a final state. */
function Sign({ history, x, y }: { history: string | null } & Point) {
  return (
    <g
      className={classes("sign", history ? "history" : "final")}
      transform={`translate(${x},${y})`}
    >
      <circle className="ring" r={history ? 13 : 10} />
      {history ? <text y={4.5}>{history === "deep" ? "H*" : "H"}</text> : <circle r={6} />}
    </g>
  );
}

/** The class that colours a card: each top state that has children gets a hue of its own. */
export function hueOf(card: Card): string {
  return card.hue === null ? "" : `hue-${card.hue % HUES}`;
}

interface StateShapeProps {
  card: Card;
  width: number;
  height: number;
  mark: Mark | undefined;
}

export function StateShape({ card, width, height, mark }: StateShapeProps) {
  const { state, lines } = card;
  const isGroup = card.children.length > 0;
  const header = headerHeight(card);
  const block = 14 + lines.length * LINE_HEIGHT;
  const baseline = ((isGroup ? header : height) - block) / 2 + 12;
  const isFolded = !isGroup && state.children.length > 0;
  const kind = isGroup ? "group" : "leaf";
  const tone = mark && `marked tone-${mark.tone}`;
  return (
    <g
      className={classes(
        "state",
        kind,
        hueOf(card),
        state.isRegion && "region",
        !state.enabled && "disabled",
        tone,
      )}
    >
      <title>
        {[
          state.path,
          state.description,
          state.comment,
          state.isDeadEnd && "No transition leaves it.",
          mark?.note,
        ]
          .filter(Boolean)
          .join("\n")}
      </title>
      {isFolded && <rect className="stack" x={5} y={5} width={width} height={height} rx={9} />}
      <rect className="halo" x={-3} y={-3} width={width + 6} height={height + 6} rx={12} />
      <rect className="body" width={width} height={height} rx={9} />
      {isGroup && (
        <path
          className="header"
          d={`M0 ${header}V9a9 9 0 0 1 9-9H${width - 9}a9 9 0 0 1 9 9V${header}z`}
        />
      )}
      {(state.isDeadEnd || state.final) && (
        <rect className="dead-end" x={3.5} y={3.5} width={width - 7} height={height - 7} rx={6} />
      )}
      {(state.history !== null || state.final) && !isGroup && (
        <Sign history={state.history} x={width - 25} y={height / 2} />
      )}
      {state.isInitial && (
        <g className="initial">
          <path d="M-19-6v6a12 12 0 0 0 12 12" />
          <circle cx={-19} cy={-7} r={4.5} />
          <polygon points="-8,8 -1,12 -8,16" />
        </g>
      )}
      <text className="name" x={CARD_PADDING} y={baseline}>
        {card.name}
      </text>
      {lines.map((line, row) => (
        <CaptionText
          key={row}
          caption={line}
          x={CARD_PADDING}
          y={baseline + (row + 1) * LINE_HEIGHT}
        />
      ))}
      {mark?.progress !== undefined && (
        <rect
          className="progress"
          x={8}
          y={height - 5}
          width={(width - 16) * mark.progress}
          height={3}
          rx={1.5}
        />
      )}
      {mark?.badge && <Badge text={mark.badge} end={width - 8} />}
    </g>
  );
}

/** The point that lies `distance` from `from` in the direction of `to`, but not past halfway. */
function towards(from: Point, to: Point, distance: number): Point {
  const part = Math.min(0.5, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
  return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

function linePath(points: readonly Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const parts = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before) return `M${at(point)}`;
    if (!after) return `L${at(towards(point, before, ARROW))}`;
    const [from, to] = [towards(point, before, BEND_RADIUS), towards(point, after, BEND_RADIUS)];
    return `L${at(from)}Q${at(point)} ${at(to)}`;
  });
  return parts.join("");
}

export function Line({ points }: { points: readonly Point[] }) {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) return null;
  const angle = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const path = linePath(points);
  return (
    <>
      <path className="reach" d={path} />
      <path className="line" d={path} />
      <path
        className="arrow"
        d="M-1 0l-8.500-4.500v9z"
        transform={`translate(${tip.x},${tip.y})rotate(${angle})`}
      />
    </>
  );
}

function LabelShape({ wire: { of, label } }: { wire: Wire }) {
  const { tagWidth } = of;
  return (
    <g className="label" transform={`translate(${label.x},${label.y})`}>
      <title>{of.title}</title>
      <rect className="pill" width={label.width} height={label.height} rx={10} />
      {of.tag && (
        <>
          <rect className="tag" width={tagWidth} height={label.height} rx={10} />
          <text className="tag-text" x={LABEL_PADDING} y={14}>
            {of.tag}
          </text>
        </>
      )}
      <CaptionText caption={of.caption} x={tagWidth + LABEL_PADDING - (tagWidth ? 2 : 0)} y={14} />
    </g>
  );
}

interface WireShapeProps {
  wire: Wire;
  /** Every line is drawn before any label, so that no line crosses a text. */
  part: "line" | "label";
  mark: Mark | undefined;
  emphasis?: "selected" | "related" | undefined;
}

export const WireShape = memo(function WireShape({ wire, part, mark, emphasis }: WireShapeProps) {
  const { id, enabled, isStep, push, pop, target } = wire.of.transition;
  const kind = isStep ? "step" : !enabled && "disabled";
  const tone = mark && `marked tone-${mark.tone}`;
  return (
    <g
      className={classes(
        "wire",
        emphasis,
        tone,
        kind,
        (push || pop) && "interrupts",
        target.kind === "stay" && "stay",
        wire.isFaint && "faint",
      )}
      data-transition={id}
    >
      {mark?.note && <title>{mark.note}</title>}
      {part === "line" ? <Line points={wire.points} /> : <LabelShape wire={wire} />}
    </g>
  );
});
