import { Plus } from "lucide-react";
import { edit } from "../editor/document";
import type { Edit } from "../editor/protocol";
import { useSnapshot } from "../editor/store";
import { STACK_KEYS, stackKey, targetsOf } from "../graph/describe";
import type { LayerView, TransitionView } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { useTriggers } from "./ChartKeys";
import { ConditionEditor } from "./ConditionEditor";
import { Check, KeyField, Names, Select, Statements } from "./inputs";
import { ListItem } from "./ListItem";
import { Row, Section } from "./Section";
import { useProblemsAt } from "./Subject";
import { termsOf, useWords } from "./words";

interface Props {
  layer: LayerView;
  transition: TransitionView;
}

const STACK_HELP = {
  push: "Pauses the states that it leaves, until a pop.",
  pop: "Resumes the states that were paused last.",
  clear: "Also exits every paused state.",
};

function Stack({ layer, transition }: Props) {
  const { id } = transition;
  const key = stackKey(transition);
  const choose = (next: string | null) => {
    // A pop stops being one by getting a target.
    const leaf = layer.states.find(({ children }) => !children.length)?.path ?? null;
    const undo: Edit[] = key
      ? [key === "pop" ? ["set", id, "to", leaf] : ["set", id, key, null]]
      : [];
    const apply: Edit[] = next ? [["set", id, next, true]] : [];
    return edit(...undo, ...apply);
  };
  return (
    <Row label="Stack">
      <div className="stack">
        <Select
          label="Stack"
          field={key ?? "push"}
          value={key}
          options={STACK_KEYS}
          blank="leave it alone"
          onChange={choose}
        />
        {key && <p className="help">{STACK_HELP[key]}</p>}
      </div>
    </Row>
  );
}

function Ends({ layer, transition }: Props) {
  const { choices } = useSnapshot();
  const states = termsOf(
    layer.states.map(({ path }) => path),
    "state",
  );
  const groups = layer.states.flatMap(({ path, children }) => (children.length ? `${path}.*` : []));
  const sources = [...termsOf(["any", ...groups], "wildcard"), ...states];
  const targets = [...states, ...termsOf(layer.kind === "tree" ? (choices.to ?? []) : [])];
  const isChart = layer.kind === "chart";
  const named = targetsOf(transition).filter(({ kind }) => kind !== "stay" && kind !== "pop");
  return (
    <div className="section">
      <Row label="From">
        <Names
          label="From"
          field="from"
          names={transition.sources.map(({ text }) => text)}
          words={sources}
        />
      </Row>
      <Row label="To">
        {isChart ? (
          <div className="stack">
            <Names
              label="To"
              field="to"
              names={named.map(({ text }) => text)}
              words={targets}
              placeholder="none: nothing exits"
            />
            {(named.length > 0 || transition.internal) && (
              <Check label="Internal" field="internal" value={transition.internal} usual={false} />
            )}
          </div>
        ) : (
          <KeyField
            label="To"
            field="to"
            value={transition.pop ? null : transition.target.text}
            placeholder={transition.pop ? "what was paused last" : ""}
            words={targets}
          />
        )}
      </Row>
      {(!isChart || stackKey(transition)) && <Stack layer={layer} transition={transition} />}
      <Row label="Priority">
        <div className="line">
          <KeyField
            label="Priority"
            field="priority"
            value={transition.priority}
            placeholder="0"
            isYaml
          />
          <Check label="Enabled" field="enabled" value={transition.enabled} usual />
        </div>
      </Row>
    </div>
  );
}

function Trigger({ layer, transition }: Props) {
  const words = useWords()("signal", "event", "result").filter(
    ({ kind, name }) => kind !== "result" || layer.kind === "tree" || name === "completed",
  );
  const triggers = useTriggers(layer);
  const isChart = layer.kind === "chart";
  const isFaulty = useProblemsAt("on").length > 0;
  const unknown = transition.on.filter((name) => !words.some((term) => term.name === name));
  const declarations = unknown.map((name): Edit => ["declare", "signals", name, null]);
  return (
    <Row label={isChart ? "On event" : "On signal"}>
      <div className="stack">
        <Names
          label={isChart ? "On event" : "On signal"}
          field="on"
          names={transition.on}
          words={isChart ? [...triggers, ...termsOf(["completed"], "result")] : words}
          placeholder="none needed"
        />
        {isFaulty && unknown.length > 0 && (
          <button onClick={() => void edit(...declarations)}>Declare {unknown.join(", ")}</button>
        )}
      </div>
    </Row>
  );
}

function Window({ transition }: Pick<Props, "transition">) {
  const [clock, ends] = Object.entries(transition.window ?? {})[0] ?? [null, []];
  const [start = 0, end = 1] = ends;
  const choose = (next: string | null) =>
    edit(["set", transition.id, "window", next && { [next]: [start, end] }]);
  const percent = (share: number) => `${100 * Math.min(1, Math.max(0, share))}%`;
  return (
    <Row label="Window">
      <div className="stack">
        <Select label="Window" field="window" value={clock} blank="always open" onChange={choose} />
        {clock && (
          <div className="line">
            <KeyField label="Window start" field={`window.${clock}.0`} value={start} isYaml />
            <span className="ordinal">to</span>
            <KeyField label="Window end" field={`window.${clock}.1`} value={end} isYaml />
          </div>
        )}
        {clock === "progress" && (
          <div className="gauge">
            <span style={{ left: percent(Number(start)), right: percent(1 - Number(end)) }} />
          </div>
        )}
      </div>
    </Row>
  );
}

function Rules({ transition: { id, rules } }: Pick<Props, "transition">) {
  const add = () => edit(["append", id, "rules", { when: true }]);
  return (
    <Section
      title="Rules"
      help={rules ? "One of the enabled rules must hold." : undefined}
      actions={<IconButton icon={Plus} label="Add rule" text="Add" onClick={add} />}
    >
      {rules?.map(({ when, enabled }, index) => (
        <ListItem
          key={index}
          list="rules"
          index={index}
          count={rules.length}
          noun="rule"
          head={
            <Check
              label={`Rule ${index + 1}`}
              field={`rules.${index}.enabled`}
              value={enabled}
              usual
            />
          }
        >
          <ConditionEditor
            label={`Rule ${index + 1} condition`}
            field={`rules.${index}.when`}
            condition={when}
            empty
          />
        </ListItem>
      ))}
      {rules?.length === 0 && (
        <button onClick={() => void edit(["set", id, "rules", null])}>Stop using rules</button>
      )}
    </Section>
  );
}

export function TransitionInspector({ layer, transition }: Props) {
  return (
    <>
      <Ends layer={layer} transition={transition} />
      <Section title="Trigger">
        <Trigger layer={layer} transition={transition} />
        {(layer.kind !== "chart" || transition.buffer !== null) && (
          <Row label="Buffer">
            <KeyField
              label="Buffer"
              field="buffer"
              value={transition.buffer}
              placeholder="none, or 150ms"
              isYaml
            />
          </Row>
        )}
        <Row label="After">
          <div className="line">
            <KeyField
              label="After"
              field="after"
              value={transition.after}
              placeholder="at once, or 2s"
              isYaml
            />
            <Check label="Carry" field="carry" value={transition.carry} usual={false} />
          </div>
        </Row>
        <Window transition={transition} />
        {layer.kind === "tree" && (
          <Row label="Delay">
            <KeyField
              label="Delay"
              field="delay"
              value={transition.delay}
              placeholder="none"
              isYaml
            />
          </Row>
        )}
      </Section>
      <Section title="Condition">
        <ConditionEditor label="When" field="when" condition={transition.when} />
        {(layer.kind !== "chart" || transition.held_for !== null) && (
          <Row label="Held for">
            <KeyField
              label="Held for"
              field="for"
              value={transition.held_for}
              placeholder="one tick, or 2s"
              isYaml
            />
          </Row>
        )}
      </Section>
      <Rules transition={transition} />
      <Section title="When it fires">
        <Statements label="Do" field="do" lines={transition.do} />
      </Section>
    </>
  );
}
