/** What a layer decided in a tick, condition by condition. */

import { Check as Yes, Circle, CircleDashed, X as No } from "lucide-react";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { breakpointFor, scrubTo, toggleBreakpoint } from "./actions";
import { toneOf } from "./marks";
import type { Attempt, Check, LayerMoment, Selection, Trigger } from "./protocol";
import { canBreak, update, useDebugger } from "./store";
import { countText, numberText, valueText, withArrow } from "./text";

const VERDICTS = {
  true: { icon: Yes, tone: "taken", word: "true" },
  false: { icon: No, tone: "refused", word: "false" },
  "not reached": { icon: CircleDashed, tone: "muted", word: "pending" },
};
const GROUPS: Partial<Record<Check["kind"], string>> = { all: "all of", any: "any of", not: "not" };
const CANDIDATES: Record<string, string> = {
  selected: "taken",
  refused: "refused",
  "no child": "refused",
};

function CheckRow({ check }: { check: Check }) {
  const showsMarks = useDebugger((state) => state.showsMarks);
  const { icon: Icon, tone, word } = VERDICTS[check.verdict];
  const group = check.parts.length ? GROUPS[check.kind] : undefined;
  const shown = check.values.filter(([name]) => check.kind !== "window" || name !== "previous");
  const values = shown.map(([name, value]) =>
    name === check.text ? valueText(value) : `${name} = ${valueText(value)}`,
  );
  return (
    <li>
      <div
        className={classes("verdict", showsMarks && `tone-${tone}`)}
        data-verdict={showsMarks ? word : undefined}
        title={check.reason}
      >
        {showsMarks ? <Icon size={13} strokeWidth={2.75} aria-label={word} /> : <Circle size={5} />}
        {group ? <span className="help">{group}</span> : <code>{check.text}</code>}
        {showsMarks && !group && (
          <span className="tested">{word === "pending" ? word : values.join(", ")}</span>
        )}
      </div>
      {group && <Checks checks={check.parts} />}
    </li>
  );
}

function Checks({ checks }: { checks: Check[] }) {
  return (
    <ul className="checks">
      {checks.map((check, place) => (
        <CheckRow key={place} check={check} />
      ))}
    </ul>
  );
}

export function BreakButton({ trigger, label }: { trigger: Trigger; label: string }) {
  const state = useDebugger();
  if (!canBreak(state)) return null;
  return (
    <button
      className="stop"
      title={label}
      aria-label={label}
      aria-pressed={!!breakpointFor(trigger)}
      onClick={() => toggleBreakpoint(trigger)}
    />
  );
}

export function AttemptCard({ attempt }: { attempt: Omit<Attempt, "from"> }) {
  const showsMarks = useDebugger((state) => state.showsMarks);
  const isSelected = useDebugger((state) => state.selected === attempt.id);
  const { id, label, outcome, reason, checks } = attempt;
  return (
    <div
      className={classes(
        "attempt",
        showsMarks && `tone-${toneOf(attempt)}`,
        isSelected && "chosen",
      )}
      data-label={label}
    >
      <header>
        <button title={reason} onClick={() => update({ selected: isSelected ? null : id })}>
          {withArrow(label)}
        </button>
        {showsMarks && <span className="outcome">{outcome}</span>}
        <BreakButton trigger={{ kind: "transition", subject: id }} label={`Break on ${label}`} />
      </header>
      <Checks checks={checks} />
    </div>
  );
}

function SelectionList({ selection }: { selection: Selection }) {
  const showsMarks = useDebugger((state) => state.showsMarks);
  return (
    <>
      <p className="help">{withArrow(selection.cause)}</p>
      {selection.candidates.map(({ state, outcome, reason, require, score }, place) => (
        <div
          key={place}
          className={classes("attempt", showsMarks && `tone-${CANDIDATES[outcome] ?? "muted"}`)}
          title={reason}
        >
          <header>
            <span className="text">{state}</span>
            {score !== null && <span className="tested">score {numberText(score)}</span>}
            {showsMarks && <span className="outcome">{outcome}</span>}
          </header>
          {require && <Checks checks={[require]} />}
        </div>
      ))}
    </>
  );
}

interface DecisionsProps {
  now: LayerMoment;
  /** The earlier tick in which the layer came to its state. */
  arrival: [tick: number, layer: LayerMoment] | undefined;
}

export function Decisions({ now, arrival }: DecisionsProps) {
  const [tick, then] = arrival ?? [0, undefined];
  const taken = then?.transitions.filter(({ outcome }) => outcome === "fired") ?? [];
  const selections = (layer: LayerMoment) =>
    layer.selections.map((one, place) => <SelectionList key={place} selection={one} />);
  return (
    <>
      <Section
        title="Transitions"
        help={now.transitions.length ? undefined : "None was tested in this tick."}
      >
        {now.transitions.map((attempt) => (
          <AttemptCard key={attempt.index} attempt={attempt} />
        ))}
      </Section>
      {now.selections.length > 0 && <Section title="Selection">{selections(now)}</Section>}
      {then && taken.length + then.selections.length > 0 && (
        <Section
          title="How it got here"
          actions={
            <button className="quiet" onClick={() => scrubTo(tick)}>
              Go to tick {countText(tick)}
            </button>
          }
        >
          {taken.map((attempt) => (
            <AttemptCard key={attempt.index} attempt={attempt} />
          ))}
          {selections(then)}
        </Section>
      )}
    </>
  );
}
