/** Chooses logic from the catalog, and makes a form of its config. */

import { FilePlus2 } from "lucide-react";
import { edit, editWithLoss } from "../editor/document";
import type { ConfigSpec, Edit, LogicSpec } from "../editor/protocol";
import { useSnapshot } from "../editor/store";
import type { Config, StateView, Task } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { Check, Select } from "./inputs";
import { ListItem } from "./ListItem";
import { Row, Section } from "./Section";
import { offerStub } from "./Stub";
import { useSubject } from "./Subject";
import { TextField } from "./TextField";
import { FIELDS, termsOf, useWords } from "./words";

interface UseProps {
  kind: string;
  /** The keys that lead to `logic` and `config`, with a dot after each: "" or "tasks.0.". */
  holder: string;
  logic: string | null;
  config: Config;
}

function useCatalog(kind: string): LogicSpec[] {
  return useSnapshot().logic.filter((spec) => spec.kind === kind);
}

function find(catalog: LogicSpec[], name: string | null): LogicSpec | undefined {
  return catalog.find((spec) => spec.name === name || spec.aliases.includes(name ?? ""));
}

function LogicSelect({ kind, holder, logic, config }: UseProps) {
  const subject = useSubject();
  const catalog = useCatalog(kind);
  const choose = (name: string | null) => {
    const kept = find(catalog, name)?.config.map((spec) => spec.name) ?? [];
    const dropped = Object.keys(config).filter((key) => !kept.includes(key));
    const drops = dropped.map((key): Edit => ["set_config", subject, holder, key, ""]);
    const values = dropped.map((key) => `${key} = ${config[key] ?? ""}`).join(", ");
    const loss = `Removed the config that ${name ?? "a state without logic"} does not take: ${values}.`;
    return editWithLoss(dropped.length > 0 && loss, ...drops, [
      "set",
      subject,
      `${holder}logic`,
      name,
    ]);
  };
  const options = catalog.map(({ name }) => name);
  const blank = holder ? undefined : "None";
  return (
    <Select
      label="Logic"
      field={`${holder}logic`}
      value={logic}
      {...{ options, blank }}
      onChange={choose}
    />
  );
}

function Doc({ text }: { text: string }) {
  const parts = text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
  return <p className="help doc">{parts}</p>;
}

function ConfigForm({ kind, holder, logic, config }: UseProps) {
  const subject = useSubject();
  const spec = find(useCatalog(kind), logic);
  const bindings = useWords()(...FIELDS).map((term) => ({ ...term, name: `$${term.name}` }));
  const known = new Map<string, ConfigSpec | undefined>(spec?.config.map((one) => [one.name, one]));
  const names = new Set([...known.keys(), ...Object.keys(config)]);
  return (
    <>
      {spec?.doc && <Doc text={spec.doc} />}
      {[...names].map((name) => {
        const field = known.get(name);
        return (
          <Row
            key={name}
            label={name}
            help={field && [field.type, field.doc].filter(Boolean).join(" · ")}
          >
            <TextField
              label={name}
              field={`${holder}config.${name}`}
              value={Object.hasOwn(config, name) ? config[name] : ""}
              placeholder={field?.required ? "required" : field?.default}
              words={[...termsOf(field?.choices ?? []), ...bindings]}
              isCode
              edits={(text) => [["set_config", subject, holder, name, text]]}
            />
          </Row>
        );
      })}
    </>
  );
}

function StubButton({ kind }: { kind: string }) {
  return (
    <IconButton
      icon={FilePlus2}
      label={`New type of ${kind}`}
      text="New type"
      onClick={() => offerStub(kind)}
    />
  );
}

/** The config of a state that links a subtree is that subtree's parameters. */
export function StateLogic({ logic, config, link }: Pick<StateView, "logic" | "config" | "link">) {
  const subject = useSubject();
  if (link !== null && logic === null) {
    const add = (text: string): Edit[] => {
      const [name = "", ...value] = text.split(":");
      return [["set_config", subject, "", name.trim(), value.join(":").trim() || "0"]];
    };
    return (
      <Section title="Parameters of the link">
        <ConfigForm kind="subtree" holder="" logic={link} config={config} />
        <TextField
          label="Set another parameter"
          placeholder="+ name: value"
          isAdder
          isCode
          edits={add}
        />
      </Section>
    );
  }
  return (
    <Section title="Logic" actions={<StubButton kind="state" />}>
      <LogicSelect kind="state" holder="" {...{ logic, config }} />
      <ConfigForm kind="state" holder="" {...{ logic, config }} />
    </Section>
  );
}

/** A state's tasks, or a layer's evaluators. */
export function TaskList({ title, kind, tasks }: { title: string; kind: string; tasks: Task[] }) {
  const subject = useSubject();
  const options = useCatalog(kind).map(({ name }) => name);
  const list = `${kind}s`;
  return (
    <Section title={title} actions={<StubButton kind={kind} />}>
      {tasks.map(({ logic, config, background }, index) => {
        const use = { kind, holder: `${list}.${index}.`, logic, config };
        return (
          <ListItem
            key={index}
            list={list}
            index={index}
            count={tasks.length}
            noun={kind}
            head={<LogicSelect {...use} />}
          >
            <ConfigForm {...use} />
            {kind === "task" && (
              <Check
                label="In the background"
                field={`${use.holder}background`}
                value={background}
                usual={false}
              />
            )}
          </ListItem>
        );
      })}
      <Select
        label={`Add ${kind}`}
        field={`${list}.${tasks.length}`}
        value={null}
        blank={`+ Add ${kind}`}
        options={options}
        onChange={(name) => edit(["append", subject, list, name])}
      />
    </Section>
  );
}
