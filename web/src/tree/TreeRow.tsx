import { ChevronDown, ChevronRight } from "lucide-react";
import { createElement, type ReactNode } from "react";
import { captionText } from "../graph/describe";
import type { Mark } from "../graph/types";
import { classes } from "../ui/classes";
import { captionsOf, iconOfKind, kindOf, type Reading, type Row } from "./rows";

interface Props extends Row {
  mark: Mark | undefined;
  reading: Reading | undefined;
  isFolded: boolean;
  onFold: (state: string) => void;
  /** Stands in for the name. */
  input: ReactNode;
}

const STATUS_TONES = { done: "tone-taken", tried: "tone-refused", refused: "tone-refused" };

function Status({ mark, reading }: Pick<Props, "mark" | "reading">) {
  const text = mark?.badge ?? (mark?.tone === "active" ? "running" : reading?.status);
  if (!text) return null;
  const tone = !mark && reading?.status && STATUS_TONES[reading.status];
  return (
    <span className={classes("badge", tone)} title={mark?.note ?? reading?.note}>
      {text}
    </span>
  );
}

export function TreeRow({ state, continues, mark, reading, isFolded, onFold, input }: Props) {
  const kind = kindOf(state);
  const [decorators, work] = captionsOf(state);
  return (
    <>
      {continues.map((goesOn, depth) => (
        <span
          key={depth}
          className={classes("guide", goesOn && "on", depth === continues.length - 1 && "elbow")}
        />
      ))}
      <span className={`kind ${kind}`} title={kind}>
        {createElement(iconOfKind(kind), { size: 12, strokeWidth: 2.5 })}
      </span>
      {input ?? <span className="name">{state.name}</span>}
      {state.children.length > 0 && (
        <button
          className="quiet twisty"
          tabIndex={-1}
          aria-label={`${isFolded ? "Unfold" : "Fold"} ${kind} ${state.name}`}
          onClick={(event) => {
            event.stopPropagation();
            onFold(state.id);
          }}
        >
          {kind}
          {isFolded ? <ChevronRight size={12} /> : <ChevronDown size={12} />}
        </button>
      )}
      <span
        className="captions"
        title={[...[...decorators, ...work].map(captionText), state.comment ?? ""]
          .join("\n")
          .trim()}
      >
        {!state.children.length && state.select && <span className="work">{kind}</span>}
        {[...decorators, ...work].map(({ lead, rest }, place) => (
          <span key={place} className={place < decorators.length ? "decorator" : "work"}>
            <b>{lead}</b> {rest}
          </span>
        ))}
      </span>
      {state.score !== null && (
        <span className="score" title={`score ${state.score}\n${reading?.note ?? ""}`.trim()}>
          <span className="text">score {state.score}</span>
          {reading?.score !== undefined && String(reading.score) !== state.score && (
            <b>= {Number(reading.score.toPrecision(3))}</b>
          )}
        </span>
      )}
      <span className="status">
        <Status mark={mark} reading={reading} />
      </span>
    </>
  );
}
