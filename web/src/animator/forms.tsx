/** The inspector's forms for a controller's layers, states and transitions. */

import { LogIn, Play } from "lucide-react";
import { edit } from "../editor/document";
import { select, useSnapshot } from "../editor/store";
import type { LayerView, StateView, TransitionView } from "../graph/types";
import { Names, Select } from "../inspector/inputs";
import { Row, Section } from "../inspector/Section";
import { TextField } from "../inspector/TextField";
import { TransitionList } from "../inspector/TransitionList";
import { IconButton } from "../ui/IconButton";
import { Choice, Flag, Markers, NumberParameter, useValue, Value } from "./fields";
import { Motion } from "./Motion";
import { ask } from "./previewing";

const termsOf = (names: string[]) => names.map((name) => ({ name, kind: "state", detail: "" }));

function Name({ id, name }: { id: string; name: string }) {
  return (
    <Row label="Name">
      <TextField label="Name" field="name" value={name} edits={(text) => [["rename", id, text]]} />
    </Row>
  );
}

/** Where a layer or a sub-machine starts. */
function Entry({ layer, machine }: { layer: LayerView; machine?: StateView }) {
  const inside = layer.states.filter(({ path }) => !machine || path.startsWith(`${machine.path}.`));
  const word = `${machine?.path ?? ""} entry`.trim();
  const entries = layer.transitions.filter((one) => one.isEntry && one.sources[0]?.text === word);
  const [initial = null] = (machine ?? layer).initials;
  return (
    <Section title="Entry" help="The first entry transition that holds is taken, or else Initial.">
      <Row label="Initial">
        <Select
          label="Initial"
          field="initial"
          value={initial}
          options={inside.map(({ path }) => path)}
          blank={initial ? undefined : "none"}
        />
      </Row>
      {entries.length > 0 && <TransitionList layer={layer} list={entries} />}
    </Section>
  );
}

export function LayerForm({ layer }: { layer: LayerView }) {
  const { layers } = useSnapshot().graph;
  const sync = useValue(["sync"]);
  const leader = layers.find(({ name }) => name === sync);
  const leaders = layers.filter((other) => other.id !== layer.id && other.states.length);
  return (
    <>
      <div className="section">
        <Name {...layer} />
        <Value label="Weight" path={["weight"]} placeholder="1" />
        <NumberParameter label="Weight by" path={["weight_by"]} blank="nothing" />
        <Choice label="Mode" path={["mode"]} options={["additive"]} blank="override" />
        <Value label="Mask" path={["mask"]} placeholder="every joint" />
        {(sync || !layer.states.length) && (
          <Choice
            label="Sync"
            path={["sync"]}
            options={leaders.map(({ name }) => name)}
            blank="its own states"
          />
        )}
      </div>
      {leader?.states
        .filter(({ children }) => !children.length)
        .map(({ id, path }) => (
          <Section key={id} title={path}>
            <Motion path={["motions", id]} of={path} />
          </Section>
        ))}
      {!sync && (
        <>
          <Entry layer={layer} />
          <Section title="Transitions" help="Those from any state are tried first.">
            <TransitionList layer={layer} list={layer.transitions.filter((one) => !one.isEntry)} />
          </Section>
        </>
      )}
    </>
  );
}

export function StateForm({ layer, state }: { layer: LayerView; state: StateView }) {
  const isMachine = state.children.length > 0;
  const out = layer.transitions.filter(({ sources }) => sources.some((a) => a.state === state.id));
  const addEntry = async () => select((await edit(["add_entry", state.id])) ?? [state.id]);
  return (
    <>
      <div className="section">
        <Name {...state} />
        {!isMachine && (
          <IconButton
            icon={Play}
            label="Preview this state"
            text="Preview this state"
            onClick={() => ask("play", { layer: layer.name, state: state.path })}
          />
        )}
      </div>
      {isMachine ? (
        <Entry layer={layer} machine={state} />
      ) : (
        <>
          <Section title="Motion">
            <Motion path={[]} />
          </Section>
          <Section title="Timing">
            <Value label="Speed" path={["speed"]} placeholder="1" />
            <NumberParameter label="Speed by" path={["speed_by"]} blank="nothing" />
            <NumberParameter label="Time by" path={["time_by"]} blank="the clock" />
            <Value label="Offset" path={["offset"]} placeholder="0" />
          </Section>
          <Section title="Markers" help="Times from 0 to 1. A clip has its own, under Clips.">
            <Markers path={[]} />
          </Section>
        </>
      )}
      <Section title="Ways out" help={isMachine ? "Tried when a state inside exits." : undefined}>
        <TransitionList layer={layer} list={out} />
        <IconButton
          icon={LogIn}
          label="Add entry transition"
          text="Add entry transition"
          onClick={addEntry}
        />
      </Section>
    </>
  );
}

function Timing({ isFromAny }: { isFromAny: boolean }) {
  const interruptions = useSnapshot().choices.interrupt?.slice(1) ?? [];
  const hasToSelf = useValue(["to_self"]) !== undefined;
  return (
    <Section title="Timing">
      <Value
        label="Exit time"
        path={["exit_time"]}
        placeholder="at any time"
        help="In cycles of the source: 1 is its end."
      />
      <Value label="Fade" path={["fade"]} placeholder="none" help="Such as 100ms, or 25%." />
      <Value label="Offset" path={["offset"]} placeholder="0" help="Where the target starts." />
      <Choice label="Interrupt" path={["interrupt"]} options={interruptions} blank="none" />
      <Flag label="Only earlier ones interrupt" path={["ordered"]} usual />
      {(isFromAny || hasToSelf) && <Flag label="May restart its target" path={["to_self"]} />}
    </Section>
  );
}

export function TransitionForm(props: { layer: LayerView; transition: TransitionView }) {
  const { sources, target, isEntry } = props.transition;
  const { states } = props.layer;
  const { terms, choices } = useSnapshot();
  const paths = states.map(({ path }) => path);
  const isUntimed = states.some(({ id, children }) => children.length && id === sources[0]?.state);
  const hasTiming = [useValue(["exit_time"]), useValue(["fade"])].some(Boolean);
  return (
    <>
      <div className="section">
        {!isEntry && (
          <Row label="From">
            <Names
              label="From"
              field="from"
              names={sources.map(({ text }) => text)}
              words={termsOf([...paths, "any"])}
            />
          </Row>
        )}
        <Row label="To">
          <TextField
            label="To"
            field="to"
            value={target.text}
            words={termsOf([...paths, ...(isEntry ? [] : (choices.to ?? []))])}
            edits={(text) => [["reconnect", props.transition.id, "to", text]]}
          />
        </Row>
        <Value label="Condition" path={["when"]} placeholder="always" words={terms} />
        <Flag label="Enabled" path={["enabled"]} usual />
      </div>
      {!isEntry && (!isUntimed || hasTiming) && (
        <Timing isFromAny={sources.some(({ kind }) => kind === "any")} />
      )}
    </>
  );
}
