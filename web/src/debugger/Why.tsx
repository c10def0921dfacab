/** The answer to `why`, about what is selected or typed. It is asked only of a tick that stays. */

import { useEffect, useState } from "react";
import { Refusal } from "../connection/channel";
import { transitionTitle } from "../graph/describe";
import type { LayerView } from "../graph/types";
import { Section } from "../inspector/Section";
import { useStored } from "../ui/stored";
import { BreakButton } from "./Decisions";
import { request, timeOf } from "./following";
import { leadOf } from "./lead";
import type { Look } from "./protocol";
import { triggersFor } from "./Stage";
import { useDebugger } from "./store";

function Answer({ text, layer }: { text: string; layer: string }) {
  const [isOpen, setOpen] = useStored("whole answer", false);
  const lines = text.split("\n");
  return (
    <div className="answer" data-testid="why">
      <p className="lead">{leadOf(text, layer)}</p>
      {lines.length > 1 && (
        <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>The whole answer ({lines.length} lines)</summary>
          {lines.map((line, place) => (
            <p key={place} style={{ marginLeft: 5 * Math.max(0, line.search(/\S/)) }}>
              {line.trim()}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}

export function Why({ look, layer }: { look: Look; layer: LayerView }) {
  const selected = useDebugger((state) => state.selected);
  const isMoving = useDebugger((state) => state.isPlaying) || !look.status.paused;
  const [typed, setTyped] = useState({ text: "", about: selected });
  const [answer, setAnswer] = useState("");
  const state = layer.states.find(({ id }) => id === selected);
  const transition = layer.transitions.find(({ id }) => id === selected);
  const own = typed.about === selected ? typed.text : "";
  const subject = (state ?? transition)?.id;
  const { population, status } = look;
  const [actor, { tick, take }] = [look.actor?.ref, timeOf(look)];

  useEffect(() => {
    if (isMoving) return undefined;
    let isCurrent = true;
    void request<string>("why", { population, actor, tick, take, question: own, subject })
      .catch((error: unknown) => (error instanceof Refusal ? error.message : String(error)))
      .then((text) => isCurrent && setAnswer(text));
    return () => {
      isCurrent = false;
    };
  }, [isMoving, population, actor, tick, take, own, subject, status.epoch, look.version]);

  const title = state?.path ?? (transition && transitionTitle(transition));
  return (
    <Section title="Why">
      {status.mode !== "report" && (
        <input
          key={selected}
          className="code"
          aria-label="Ask why"
          placeholder={title ?? "Click the chart, or ask: A -> B"}
          spellCheck={false}
          onKeyDown={({ key, currentTarget: { value } }) =>
            key === "Enter" && setTyped({ text: value.replace("→", "->"), about: selected })
          }
        />
      )}
      {isMoving ? (
        <p className="help">Pause, or pick a tick below, to read the answer.</p>
      ) : (
        <Answer text={answer} layer={layer.name} />
      )}
      {subject && status.mode !== "report" && (
        <div className="triggers">
          {triggersFor(layer, subject).map(([text, trigger]) => (
            <label key={text}>
              <BreakButton trigger={trigger} label={`Break when ${text}`} />
              when {text}
            </label>
          ))}
        </div>
      )}
    </Section>
  );
}
