import { ArrowDown, ArrowUp, ExternalLink, Play, Plus, Undo2 } from "lucide-react";
import { COMMANDS } from "../editor/commands";
import { edit } from "../editor/document";
import { addPop, addStay } from "../editor/gestures";
import { showLayer, useSnapshot } from "../editor/store";
import type { End, LayerView, StateView } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { ChartKeys } from "./ChartKeys";
import { ConditionEditor } from "./ConditionEditor";
import { Check, KeyField, Names, Select, Statements } from "./inputs";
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
  const everyState = useSnapshot().graph.layers.flatMap(({ states }) => states);
  const tags = termsOf([...new Set(everyState.flatMap((other) => other.tags))], "tag");
  const moveTo = (to: number) => ({
    disabled: !siblings[to],
    onClick: () => edit(["reorder", state.id, to]),
  });
  return (
    <div className="section">
      <Row label="Name">
        <div className="line">
          <TextField
            label="Name"
            field="name"
            value={state.name}
            edits={(name) => [["rename", state.id, name]]}
          />
          <Check label="Enabled" field="enabled" value={state.enabled} usual />
        </div>
      </Row>
      <Row label="Despawn">
        <Check label="On entry" field="despawn" value={state.despawn} usual={false} />
      </Row>
      <Row label="Description">
        <KeyField
          label="Description"
          field="description"
          value={state.description}
          placeholder="none"
        />
      </Row>
      <Row label="Tags">
        <Names label="Tags" field="tags" names={state.tags} words={tags} placeholder="none" />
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
      <Row label="Cooldown">
        <KeyField
          label="Cooldown"
          field="cooldown"
          value={state.cooldown}
          placeholder="none, or 3s"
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
            disabled={state.isRegion}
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
        <Row label="Reselect">
          <KeyField
            label="Reselect"
            field="reselect"
            value={state.reselect}
            placeholder="never, or 250ms"
            isYaml
          />
        </Row>
        <Row label="Repeat">
          <KeyField
            label="Repeat"
            field="repeat"
            value={state.repeat}
            placeholder="once, 3, or true"
            isYaml
          />
        </Row>
        <Row label="Retry">
          <KeyField
            label="Retry"
            field="retry"
            value={state.retry}
            placeholder="once, 3, or true"
            isYaml
          />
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
  const hooks = state.on_pause.length + state.on_resume.length;
  const canPause = layer.isSubtree || hooks > 0 || layer.transitions.some(({ push }) => push);
  const isChart = layer.kind === "chart";
  const hasInitial =
    state.on_initial.length > 0 || (isChart && state.children.length > 0 && !state.parallel);
  const onInitial = (
    <Row label="On initial">
      <Statements label="On initial" field="on_initial" lines={state.on_initial} />
    </Row>
  );
  if (isChart && state.history !== null) {
    return (
      <>
        <Identity layer={layer} state={state} />
        <ChartKeys layer={layer} state={state} />
        <Section title="Statements">{onInitial}</Section>
      </>
    );
  }
  return (
    <>
      <Identity layer={layer} state={state} />
      {layer.kind === "tree" && <TreeKeys state={state} />}
      {layer.kind === "chart" && <ChartKeys layer={layer} state={state} />}
      <StateLogic logic={state.logic} config={state.config} link={state.link} />
      <Section title="Statements">
        <Row label="On enter">
          <Statements label="On enter" field="on_enter" lines={state.on_enter} />
        </Row>
        {hasInitial && onInitial}
        <Row label="On update">
          <Statements label="On update" field="on_update" lines={state.on_update} />
        </Row>
        <Row label="On exit">
          <Statements label="On exit" field="on_exit" lines={state.on_exit} />
        </Row>
        {canPause && (
          <>
            <Row label="On pause">
              <Statements label="On pause" field="on_pause" lines={state.on_pause} />
            </Row>
            <Row label="On resume">
              <Statements label="On resume" field="on_resume" lines={state.on_resume} />
            </Row>
          </>
        )}
      </Section>
      <Section
        title="Ways out"
        actions={
          isChart ? (
            <IconButton
              icon={Plus}
              label="Add a transition with no target"
              text="No target"
              onClick={() => addStay(state.id)}
            />
          ) : (
            canPause && (
              <IconButton
                icon={Undo2}
                label="Add pop"
                text="Add pop"
                onClick={() => addPop(state.id)}
              />
            )
          )
        }
      >
        <TransitionList layer={layer} list={leaving} />
      </Section>
    </>
  );
}
