import { ArrowDown, ArrowUp, ExternalLink, Play } from "lucide-react";
import { COMMANDS } from "../editor/commands";
import { edit } from "../editor/document";
import { showLayer, useSnapshot } from "../editor/store";
import type { End, LayerView, StateView } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { ConditionEditor } from "./ConditionEditor";
import { KeyField, Select, Statements } from "./inputs";
import { StateLogic, TaskList } from "./LogicEditor";
import { Row, Section } from "./Section";
import { TextField } from "./TextField";
import { TransitionList } from "./TransitionList";
import { EXPRESSION, termsOf, useWords } from "./words";

interface Props {
  layer: LayerView;
  state: StateView;
}

function Identity({ layer, state }: Props) {
  const siblings = layer.states.filter(({ parent }) => parent === state.parent);
  const index = siblings.indexOf(state);
  const moveTo = (to: number) => ({
    disabled: !siblings[to],
    onClick: () => edit(["reorder", state.id, to]),
  });
  return (
    <div className="section">
      <Row label="Name">
        <TextField
          label="Name"
          field="name"
          value={state.name}
          edits={(name) => [["rename", state.id, name]]}
        />
      </Row>
      <Row label="Duration">
        <KeyField
          label="Duration"
          field="duration"
          value={state.duration}
          placeholder="none, or 500ms"
          isYaml
        />
      </Row>
      <Row label="Order">
        <div className="line">
          <span className="ordinal">
            {index + 1}/{siblings.length}
          </span>
          <IconButton icon={ArrowUp} label="Move earlier" {...moveTo(index - 1)} />
          <IconButton icon={ArrowDown} label="Move later" {...moveTo(index + 1)} />
          <IconButton
            icon={Play}
            label="Make initial"
            text="Initial"
            pressed={state.isInitial}
            onClick={COMMANDS.initial.run}
          />
        </div>
      </Row>
    </div>
  );
}

function TreeKeys({ state }: Pick<Props, "state">) {
  const words = useWords()(...EXPRESSION);
  const subtrees = useSnapshot().graph.layers.filter(({ isSubtree }) => isSubtree);
  const linked = subtrees.find(({ name }) => name === state.link);
  return (
    <>
      <Section title="Selection">
        <Row label="Require">
          <ConditionEditor label="Require" field="require" condition={state.require} />
        </Row>
        <Row label="Score">
          <KeyField
            label="Score"
            field="score"
            value={state.score}
            words={words}
            placeholder="none"
            isCode
            isYaml
          />
        </Row>
        <Row label="Select">
          <Select label="Select" field="select" value={state.select} blank="first (default)" />
        </Row>
        <Row label="Complete">
          <Select label="Complete" field="complete" value={state.complete} blank="any (default)" />
        </Row>
        <Row label="Link">
          <div className="line">
            <KeyField
              label="Link"
              field="link"
              value={state.link}
              placeholder="a subtree, or other.yaml"
              words={termsOf(
                subtrees.map(({ name }) => name),
                "subtree",
              )}
            />
            {linked && (
              <IconButton
                icon={ExternalLink}
                label="Open the subtree"
                onClick={() => showLayer(linked.id)}
              />
            )}
          </div>
        </Row>
      </Section>
      <TaskList title="Tasks" kind="task" tasks={state.tasks} />
    </>
  );
}

export function StateInspector({ layer, state }: Props) {
  const holds = ({ kind, state: id }: End) => {
    const path = layer.states.find((other) => other.id === id)?.path;
    return (
      kind === "any" || id === state.id || (path !== undefined && state.path.startsWith(`${path}.`))
    );
  };
  const leaving = layer.transitions.filter(({ sources, target }) =>
    sources.some((end) => holds(end) && (end.kind === "state" || target.state !== state.id)),
  );
  return (
    <>
      <Identity layer={layer} state={state} />
      {layer.kind === "tree" && <TreeKeys state={state} />}
      <StateLogic logic={state.logic} config={state.config} link={state.link} />
      <Section title="Statements">
        <Row label="On enter">
          <Statements label="On enter" field="on_enter" lines={state.on_enter} />
        </Row>
        <Row label="On update">
          <Statements label="On update" field="on_update" lines={state.on_update} />
        </Row>
        <Row label="On exit">
          <Statements label="On exit" field="on_exit" lines={state.on_exit} />
        </Row>
      </Section>
      <Section title="Ways out">
        <TransitionList layer={layer} list={leaving} />
      </Section>
    </>
  );
}
