/** An actor's data after a tick. */

import { ChartLine, PinOff, Zap } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { LayerView } from "../graph/types";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { command, togglePlot } from "./actions";
import { BreakButton } from "./Decisions";
import type { Chart, Field, Moment, Status, TaskRun, Timer, Write } from "./protocol";
import { Sender } from "./Sender";
import { isLive, useDebugger } from "./store";
import { countText, secondsText, valueText, withArrow } from "./text";

interface ValueRowProps {
  name: string;
  notes?: ReactNode[];
  title?: string;
  children: ReactNode;
}

function ValueRow({ name, notes = [], title, children }: ValueRowProps) {
  return (
    <div className="value-row" data-name={name}>
      <span className="text" title={title ?? name}>
        {name}
      </span>
      {children}
      {notes.map((note, place) => note && <p key={place} className="help" children={note} />)}
    </div>
  );
}

function Group({ title, children }: { title: string; children: ReactNode[] }) {
  return children.flat().length ? <Section title={title}>{children}</Section> : null;
}

function useOverride(name: string) {
  const look = useDebugger((state) => state.look);
  const actor = look?.actor?.ref;
  const given = look?.status.overrides.find((one) => one.ref === actor && one.name === name);
  return { actor, given };
}

/** An intent is held. Any other field is assigned once, which only the editor's own world allows. */
function FieldInput({ field, value }: { field: Field; value: string }) {
  const { name, role, type, members } = field;
  const { actor, given } = useOverride(name);
  const [draft, setDraft] = useState<string | null>(null);
  const hold = (text: string) =>
    role === "intent"
      ? command("hold", { actor, name, value: text })
      : command("assign", { name, value: text });
  const choices = type === "bool" ? ["false", "true"] : type.endsWith("]") ? [] : members;
  const isHeld = given && given.value !== null;
  const shown = given?.value ?? given?.game ?? value;
  const shared = {
    className: classes("code", isHeld && "held"),
    "aria-label": `Set ${name}`,
    title: shown,
  };
  return (
    <>
      {isHeld && (
        <IconButton
          icon={PinOff}
          label={`Release ${name}`}
          onClick={() => command("release", { actor, name })}
        />
      )}
      {choices.length ? (
        <select {...shared} value={shown} onChange={(e) => void hold(e.target.value)}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          spellCheck={false}
          value={draft ?? shown}
          onFocus={({ target }) => {
            setDraft(target.value);
            target.select();
          }}
          onChange={({ target }) => setDraft(target.value)}
          onBlur={() => setDraft(null)}
          onKeyDown={({ key, currentTarget: input }) => {
            if (key === "Enter") void hold(input.value).then((isDone) => isDone && input.blur());
            if (key === "Escape") input.blur();
          }}
        />
      )}
    </>
  );
}

function holdText({ value, game }: Status["overrides"][number]): string {
  return value === null
    ? "released; the next tick has the game's value"
    : `held by hand; the game's value is ${game}`;
}

function FieldRow({ field, seen }: { field: Field; seen: Moment["fields"][number] }) {
  const { name, role, type, series } = field;
  const state = useDebugger();
  const { actor, given } = useOverride(name);
  const isSettable = isLive(state) && state.wanted.tick === null;
  const isPlay = state.look?.status.play !== undefined;
  const notes = [
    seen.tick !== undefined && `${seen.by ?? ""}, tick ${countText(seen.tick)}`,
    given &&
      isSettable &&
      (role === "signal" ? "raised for the next tick" : !isPlay && holdText(given)),
  ];
  return (
    <ValueRow name={name} title={`${name}: ${type}`} notes={notes}>
      {(role === "intent" || (isPlay && role !== "signal")) && isSettable ? (
        <FieldInput field={field} value={seen.value} />
      ) : role === "signal" ? (
        <code className={classes("value", seen.value === "true" ? "up" : "down")}>
          {seen.value === "true" ? "up" : "down"}
        </code>
      ) : (
        <code className="value">{seen.value}</code>
      )}
      {role === "signal" && isSettable && (
        <IconButton
          icon={Zap}
          label={`Raise ${name}`}
          pressed={!!given}
          onClick={() => command("signal", { actor, name })}
        />
      )}
      <IconButton
        icon={ChartLine}
        label={`Plot ${name}`}
        disabled={!series.length}
        pressed={series.some((one) => state.wanted.plotted.includes(one))}
        onClick={() => togglePlot(series)}
      />
    </ValueRow>
  );
}

function writerText({ by, state, layer }: Write): string {
  return `${by} in ${state ?? layer}`;
}

function lifetimeText({ state, started, finished, seconds, exit, background }: TaskRun): string {
  const parts = [
    background ? `${state}, background` : state,
    started === null ? null : `from tick ${countText(started)}`,
    finished === null ? null : `done in ${countText(finished)}`,
    secondsText(seconds),
    exit && "exited in this tick",
  ];
  return parts.filter(Boolean).join(" · ");
}

export function Tasks({ tasks, layer }: { tasks: TaskRun[]; layer: LayerView }) {
  return (
    <Group title="Tasks">
      {tasks.map((task, place) => {
        const subject = layer.states.find(({ path }) => path === task.state)?.id ?? "";
        const trigger = { kind: "exit", subject, task: task.name.split("#")[0] ?? "" } as const;
        return (
          <ValueRow key={place} name={task.name} notes={[lifetimeText(task)]}>
            <span className={`outcome ${task.result}`}>{task.result}</span>
            <BreakButton trigger={trigger} label={`Break when ${task.name} exits`} />
          </ValueRow>
        );
      })}
    </Group>
  );
}

const TIMER_TEXTS: Record<Timer["kind"], (time: string) => [value: string, note: string]> = {
  cooldown: (time) => [`${time} left`, "cooling down"],
  buffer: (time) => [`${time} ago`, "in the buffer"],
  for: (time) => [time, "its condition has held"],
};

export function Timers({ timers }: { timers: Timer[] }) {
  return (
    <Group title="Timers">
      {timers.map(({ kind, name, seconds }, place) => {
        const [value, note] = TIMER_TEXTS[kind](secondsText(seconds));
        return (
          <ValueRow key={place} name={withArrow(name)} notes={[note]}>
            <code className="value">{value}</code>
          </ValueRow>
        );
      })}
    </Group>
  );
}

export function Values({ moment, chart }: { moment: Moment; chart: Chart }) {
  const seen = new Map(moment.fields.map((one) => [one.name, one]));
  const rows = (role: Field["role"]) =>
    chart.fields.flatMap((field) => {
      const own = field.role === role && seen.get(field.name);
      return own ? [<FieldRow key={field.name} field={field} seen={own} />] : [];
    });
  const plain = (key: number, name: string, value: string, ...notes: ReactNode[]) => (
    <ValueRow key={key} name={name} notes={notes}>
      <code className="value">{value}</code>
    </ValueRow>
  );
  return (
    <>
      <Group title="Intents">{rows("intent")}</Group>
      <Group title="Signals">{rows("signal")}</Group>
      <Sender events={chart.events} />
      <Group title="Operations">
        {moment.operations.map(({ name, value, winner, overruled }, key) =>
          plain(
            key,
            name,
            valueText(value),
            winner ? writerText(winner) : "its default",
            ...overruled.map(
              (lost) => `overruled: ${valueText(lost.value)} by ${writerText(lost)}`,
            ),
          ),
        )}
      </Group>
      <Group title="Context">{rows("context")}</Group>
      <Group title="Memory">
        {moment.memory.map(({ name, value, by }, key) => plain(key, name, value, by))}
      </Group>
      <Group title="Leases">
        {moment.leases.map(({ name, held, slot, refused }, key) =>
          plain(key, name, held ? slot : refused ? "refused" : "not held"),
        )}
      </Group>
      <Group title="Parameters">{rows("parameter")}</Group>
      <Group title="Events">
        {moment.received.map(({ event, target, value }, key) =>
          plain(key, event, "received", `${target} = ${valueText(value)}`),
        )}
        {moment.emitted.map((event, key) => plain(key, event, "emitted"))}
      </Group>
    </>
  );
}
