/** What a chart did in one tick, step by step. */

import { Section } from "../inspector/Section";
import { AttemptCard } from "./Decisions";
import type { Step } from "./protocol";

const MOST_SHOWN = 100;
const ORIGINS: Record<Step["origin"], string> = {
  start: "first states",
  event: "event",
  signal: "signal",
  raised: "raised",
  sent: "sent earlier",
  deferred: "deferred earlier",
  timer: "timer",
  condition: "no event",
};

function Effects({ step }: { step: Step }) {
  const names = (paths: string[]) => paths.map((path) => path.split(".").at(-1)).join(", ");
  const rows = [
    ["deferred by", step.deferred_by],
    ["exited", names(step.exited)],
    ["history", step.histories.join("; ")],
    ["entered", names(step.entered)],
    ["ran", step.calls.join("; ")],
  ].filter(([, text]) => text);
  if (!rows.length && !step.transitions.length)
    return <p className="help">Nothing waited for it.</p>;
  return (
    <dl>
      {rows.map(([word, text]) => (
        <div key={word}>
          <dt>{word}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Steps({ steps }: { steps: Step[] }) {
  if (!steps.length) return null;
  return (
    <Section title="Steps">
      <ol className="steps">
        {steps.slice(0, MOST_SHOWN).map((step, place) => (
          <li key={place}>
            <h4>
              {step.trigger} <span className="help">{ORIGINS[step.origin]}</span>
            </h4>
            {step.transitions.map((attempt) => (
              <AttemptCard key={attempt.index} attempt={attempt} />
            ))}
            <Effects step={step} />
          </li>
        ))}
      </ol>
      {steps.length > MOST_SHOWN && <p className="help">and {steps.length - MOST_SHOWN} more</p>}
    </Section>
  );
}
