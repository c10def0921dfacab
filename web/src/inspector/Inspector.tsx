import { MoveRight, Square, SquareStack, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { LayerForm, StateForm, TransitionForm } from "../animator/forms";
import { COMMANDS, itemOf } from "../editor/commands";
import { edit } from "../editor/document";
import { layerOf, update, useEditor } from "../editor/store";
import { transitionTitle } from "../graph/describe";
import type { LayerView } from "../graph/types";
import { iconOf } from "../panels/LayerTabs";
import { PlayedDecisions } from "../play/panels";
import { usePlaying } from "../play/playing";
import { IconButton } from "../ui/IconButton";
import { Initials } from "./ChartKeys";
import { Declarations } from "./Declarations";
import { Select, Statements } from "./inputs";
import { TaskList } from "./LogicEditor";
import { Row, Section } from "./Section";
import { StateInspector } from "./StateInspector";
import { Subject } from "./Subject";
import { TextField } from "./TextField";
import { TransitionInspector } from "./TransitionInspector";
import { TransitionList } from "./TransitionList";

function LayerInspector({ layer }: { layer: LayerView }) {
  const tops = layer.states.filter(({ parent }) => parent === null);
  const initial = tops.find(({ isInitial }) => isInitial)?.name ?? null;
  const setKind = (kind: string | null) =>
    edit(["set", layer.id, "kind", kind === "machine" ? null : kind]);
  return (
    <>
      <div className="section">
        <Row label="Name">
          <TextField
            label="Name"
            field="name"
            value={layer.name}
            edits={(name) => [["rename", layer.id, name]]}
          />
        </Row>
        {!layer.isSubtree && (
          <>
            <Row label="Kind">
              <Select label="Kind" field="kind" value={layer.kind} onChange={setKind} />
            </Row>
            {(layer.kind !== "chart" || layer.switch !== null) && (
              <Row label="Switch" help="When a target is entered.">
                <Select
                  label="Switch"
                  field="switch"
                  value={layer.switch}
                  blank={`${layer.kind === "tree" ? "same_tick" : "next_tick"} (default)`}
                />
              </Row>
            )}
          </>
        )}
        {layer.kind === "chart" ? (
          <Initials layer={layer} />
        ) : (
          <Row label="Initial">
            <Select
              label="Initial"
              field="initial"
              value={initial}
              options={tops.map(({ name }) => name)}
              blank={initial ? undefined : "none"}
            />
          </Row>
        )}
      </div>
      {layer.isSubtree && (
        <Declarations
          section="parameters"
          noun="subtree parameter"
          help="Set by each state that links it."
          list={layer.parameters}
        />
      )}
      {(layer.kind === "tree" || layer.evaluators.length > 0) && (
        <TaskList title="Evaluators" kind="evaluator" tasks={layer.evaluators} />
      )}
      <Section title="On update" help="Runs in every tick, whichever state is active.">
        <Statements label="On update" field="on_update" lines={layer.on_update} />
      </Section>
      <Section title="Transitions" help="Among equal priorities, the first wins.">
        <TransitionList layer={layer} list={layer.transitions} />
      </Section>
    </>
  );
}

function Many() {
  const { group, copy, duplicate, remove } = COMMANDS;
  return (
    <div className="section">
      {[group, copy, duplicate, remove].map((command) => (
        <IconButton
          key={command.label}
          {...itemOf(command)}
          text={command.label}
          onClick={command.run}
        />
      ))}
    </div>
  );
}

interface View {
  id: string;
  kind: string;
  title: string;
  icon: LucideIcon;
  body: ReactNode;
}

const FORMS = { Layer: LayerInspector, State: StateInspector, Transition: TransitionInspector };
const CONTROLLER_FORMS = { Layer: LayerForm, State: StateForm, Transition: TransitionForm };

function viewOf(layer: LayerView, selection: string[]): View {
  const forms = layer.kind === "animator" ? CONTROLLER_FORMS : FORMS;
  if (selection.length > 1) {
    const title = `${selection.length} selected`;
    return { id: "", kind: "Selection", title, icon: SquareStack, body: <Many /> };
  }
  const state = layer.states.find(({ id }) => id === selection[0]);
  if (state) {
    const body = <forms.State layer={layer} state={state} />;
    return { id: state.id, kind: "State", title: state.path, icon: Square, body };
  }
  const transition = layer.transitions.find(({ id }) => id === selection[0]);
  if (transition) {
    const body = <forms.Transition layer={layer} transition={transition} />;
    return {
      id: transition.id,
      kind: "Transition",
      title: transitionTitle(transition),
      icon: MoveRight,
      body,
    };
  }
  const kind = layer.isSubtree ? "Subtree" : "Layer";
  return {
    id: layer.id,
    kind,
    title: layer.name,
    icon: iconOf(layer),
    body: <forms.Layer layer={layer} />,
  };
}

export function Inspector() {
  const layer = useEditor(layerOf);
  const selection = useEditor((state) => state.selection);
  const view = layer && viewOf(layer, selection);
  const parts = layer ? [layer, ...layer.states, ...layer.transitions] : [];
  const comment = parts.find(({ id }) => id === view?.id)?.comment;
  const { remove } = COMMANDS;
  const isPlaying = usePlaying();
  const showsDecisions = useEditor((state) => state.showsDecisions) && isPlaying;
  return (
    <aside className="side right" aria-label="Inspector">
      {isPlaying && (
        <div className="segments" role="tablist">
          {[true, false].map((shows) => (
            <button
              key={String(shows)}
              role="tab"
              aria-selected={shows === showsDecisions}
              onClick={() => update({ showsDecisions: shows })}
            >
              {shows ? "Decisions" : "Edit"}
            </button>
          ))}
        </div>
      )}
      {showsDecisions && <PlayedDecisions />}
      {view && !showsDecisions && (
        <>
          <header className="heading">
            <span className="emblem">
              <view.icon size={16} />
            </span>
            <div className="text">
              <span className="aside">{view.kind}</span>
              <h2 className="text">{view.title}</h2>
            </div>
            {selection.length === 1 && <IconButton {...itemOf(remove)} onClick={remove.run} />}
          </header>
          <div className="scroll" key={view.id}>
            {comment && (
              <p className="comment" role="note" title="Comments in the file">
                {comment}
              </p>
            )}
            <Subject id={view.id}>{view.body}</Subject>
          </div>
        </>
      )}
    </aside>
  );
}
