/** Under the chart: where the layer's scripts are, in their source. */

import { ChevronDown, ChevronUp } from "lucide-react";
import { useEffect, useRef } from "react";
import type { LayerView } from "../graph/types";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { useStored } from "../ui/stored";
import { BreakButton } from "./Decisions";
import type { Chart, Listing, Look, Script, ScriptPlace } from "./protocol";
import { useDebugger } from "./store";

const TOKENS =
  /(#.*)|("[^"]*"|'[^']*')|\b(async|await|def|for|in|while|with|as|if|elif|else|not|and|or|try|finally|lambda|return|break|continue)\b|\b(\d[\d._]*)|\w+|\W/gu;
const KINDS = ["comment", "string", "keyword", "number"];

function Code({ line }: { line: string }) {
  return (
    <code>
      {[...line.matchAll(TOKENS)].map(([text, ...groups], place) => {
        const kind = KINDS[groups.findIndex(Boolean)];
        return kind ? (
          <span key={place} className={`token-${kind}`}>
            {text}
          </span>
        ) : (
          text
        );
      })}
    </code>
  );
}

function sentenceOf(place: ScriptPlace | undefined): string {
  if (!place) return "is not running";
  if (place.status === "ended") return "has ended";
  const lines = place.frames
    .map(({ name, line }, depth) => `${depth ? `in ${name}, ` : ""}line ${line}`)
    .join(", ");
  if (!place.isActive) return lines ? `was left at ${lines}` : "was left before it started";
  if (place.status === "new") return "starts in the next update";
  const locals = place.frames.flatMap(({ locals }) => locals.map((pair) => pair.join(" = ")));
  return `${lines}: ${place.waits}${locals.length ? "; " : ""}${locals.join(", ")}`;
}

function Lines({ listing, place, hit }: { listing: Listing; place?: ScriptPlace; hit?: string }) {
  const { name, file, first, lines, statements } = listing;
  const frames = place?.frames ?? [];
  const starts = new Set(statements.map(([, start]) => start));
  const indent = lines[0]?.search(/\S/u) ?? 0;
  return (
    <ol aria-label={`Source of ${name}`}>
      {lines.map((text, index) => {
        const number = first + index;
        const subject = `${file}:${number}`;
        const frame = frames.find((one) => one.file === file && one.line === number);
        const isCurrent = !!frame && frame === frames.at(-1);
        return (
          <li
            key={number}
            data-line={number}
            className={classes(frame && "awaiting", subject === hit && "hit")}
            aria-current={isCurrent ? "step" : undefined}
          >
            <span className="gutter">
              {starts.has(number) && (
                <BreakButton
                  trigger={{ kind: "line", subject }}
                  label={`Break on line ${number} of ${name}`}
                />
              )}
              <span>{number}</span>
            </span>
            <Code line={text.slice(Math.min(indent, text.search(/\S|$/u)))} />
            {isCurrent && place?.isActive && <span className="waits">{place.waits}</span>}
          </li>
        );
      })}
    </ol>
  );
}

function Source({ script, place, hit }: { script: Script; place?: ScriptPlace; hit?: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [line, isPaused] = [place?.frames.at(-1)?.line, useDebugger((s) => s.look?.status.paused)];
  useEffect(() => {
    const sheet = box.current;
    // Lines must not run away from a pointer that is about to set a breakpoint.
    if (!sheet || (!isPaused && sheet.matches(":hover"))) return;
    const marked =
      sheet.querySelector<HTMLElement>(".hit") ??
      sheet.querySelector<HTMLElement>("[aria-current]");
    if (!marked) return;
    const top = marked.offsetTop - sheet.scrollTop;
    if (top < 0 || top + marked.offsetHeight > sheet.clientHeight)
      sheet.scrollTop = marked.offsetTop - sheet.clientHeight / 2;
  }, [line, hit, isPaused]);
  return (
    <div className="source" ref={box} tabIndex={0}>
      {script.listings.map((listing) => (
        <Lines key={`${listing.file}:${listing.first}`} {...{ listing, place, hit }} />
      ))}
    </div>
  );
}

/** It shows the scripts of the selected state if that has any, and otherwise those that run. */
export function Scripts({ look, chart, layer }: { look: Look; chart: Chart; layer: LayerView }) {
  const [isOpen, setOpen] = useStored("scripts", true);
  const selected = useDebugger((state) => state.selected);
  const scripts = chart.scripts.filter((one) => one.layer === layer.id);
  if (!scripts.length) return null;
  const placeOf = ({ state, name }: Script) =>
    look.moment?.scripts.find(
      (one) => one.layer === layer.id && one.state === state && one.name === name,
    );
  const chosen = scripts.filter(({ state }) => state === selected);
  const shown = chosen.length ? chosen : scripts.filter(placeOf);
  const { hit } = look.status;
  const isHitShown = hit?.tick === look.tick && hit?.actor.ref === look.actor?.ref;
  return (
    <section className={classes("scripts", isOpen && "open")} aria-label="Scripts">
      {!shown.length && <p className="note">No script is running. Click a state to see its own.</p>}
      {shown.map((script) => {
        const [place, file] = [placeOf(script), script.listings[0]?.file ?? ""];
        return (
          <article key={`${script.state} ${script.name}`}>
            <header>
              <p className="text" data-testid="script" title={sentenceOf(place)}>
                <strong>{script.name}</strong> {sentenceOf(place)}
              </p>
              <span className="aside" title={file}>
                {file.split(/[/\\]/u).at(-1)}
              </span>
            </header>
            {isOpen && (
              <Source script={script} place={place} hit={isHitShown ? hit?.subject : undefined} />
            )}
          </article>
        );
      })}
      <IconButton
        icon={isOpen ? ChevronDown : ChevronUp}
        label={isOpen ? "Hide the source" : "Show the source"}
        onClick={() => setOpen(!isOpen)}
      />
    </section>
  );
}
