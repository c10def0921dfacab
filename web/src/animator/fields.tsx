/** Inputs that each set one value of the subject, found by its path. */

import { X } from "lucide-react";
import { edit } from "../editor/document";
import type { Term } from "../editor/protocol";
import { useSnapshot } from "../editor/store";
import { Select } from "../inspector/inputs";
import { Row } from "../inspector/Section";
import { useSubject } from "../inspector/Subject";
import { TextField } from "../inspector/TextField";
import { IconButton } from "../ui/IconButton";
import type { ControllerValues, Path, Written } from "./protocol";
import { keysOf, textOf, valueAt } from "./values";

export function useValues(): ControllerValues {
  const { controller } = useSnapshot();
  if (!controller) throw new Error("The document is not a controller.");
  return controller;
}

/** With no subject, the path starts at the top of the file. */
export function useValue(path: Path): Written | undefined {
  const [subject, { keys, clips }] = [useSubject(), useValues()];
  if (subject !== null) return valueAt(keys[subject], path);
  return valueAt(clips.find(({ name }) => name === path[1])?.keys, path.slice(2));
}

interface FieldProps {
  label: string;
  path: Path;
  /** Whose it is, where several inputs have one label. */
  of?: string | undefined;
}

const nameOf = ({ label, of }: FieldProps) => (of ? `${label} of ${of}` : label);

interface ValueProps extends FieldProps {
  placeholder?: string;
  help?: string;
  /** With these it is an expression, and is kept as text. */
  words?: Term[];
}

/** A list may be typed with commas alone. Emptying it removes the key. */
export function BareValue(props: ValueProps) {
  const { path, placeholder, words } = props;
  const [subject, value] = [useSubject(), useValue(path)];
  const isList = Array.isArray(value);
  const joined = isList && value.map(textOf).map((text) => (words ? `(${text})` : text));
  const asYaml = (text: string) => (/^[^[{].*,/.test(text) ? `[${text}]` : text);
  return (
    <TextField
      label={nameOf(props)}
      field={path.join(".")}
      value={joined ? joined.join(words ? " and " : ", ") : textOf(value)}
      placeholder={placeholder}
      words={words}
      isCode
      edits={(text) => [
        words ? ["set", subject, path, text || null] : ["set_yaml", subject, path, asYaml(text)],
      ]}
    />
  );
}

export function Value(props: ValueProps) {
  return (
    <Row label={props.label} help={props.help}>
      <BareValue {...props} />
    </Row>
  );
}

interface ChoiceProps extends FieldProps {
  options: readonly string[];
  blank?: string | undefined;
  help?: string;
}

export function Choice(props: ChoiceProps) {
  const { path, options, blank } = props;
  const [subject, value] = [useSubject(), textOf(useValue(path))];
  return (
    <Row label={props.label} help={props.help}>
      <Select
        label={nameOf(props)}
        field={path.join(".")}
        value={value || null}
        options={options}
        blank={blank ?? (value ? undefined : "choose one")}
        onChange={(next) => edit(["set", subject, path, next])}
      />
    </Row>
  );
}

/** A choice among the parameters that are numbers. */
export function NumberParameter(props: Omit<ChoiceProps, "options">) {
  const numbers = useValues().parameters.filter(({ type }) => type === "float" || type === "int");
  return <Choice {...props} options={numbers.map(({ name }) => name)} />;
}

/** `usual` is what holds when the key is left out. */
export function Flag(props: FieldProps & { usual?: boolean }) {
  const { path, usual = false } = props;
  const [subject, value] = [useSubject(), textOf(useValue(path)).toLowerCase()];
  return (
    <label className="check">
      <input
        type="checkbox"
        aria-label={nameOf(props)}
        data-field={path.join(".")}
        checked={value ? value === "true" : usual}
        onChange={({ target: { checked } }) =>
          void edit(["set", subject, path, checked === usual ? null : checked])
        }
      />
      {props.label}
    </label>
  );
}

interface NameProps {
  /** The mapping that the name is a key of. */
  table: Path;
  name: string;
  label: string;
}

export function EntryName({ table, name, label }: NameProps) {
  const subject = useSubject();
  return (
    <TextField
      label={`Name of ${label}`}
      field={[...table, name].join(".")}
      value={name}
      edits={(text) => [["rename_name", subject, table, name, text]]}
    />
  );
}

export function RemoveButton({ path, label }: FieldProps) {
  const subject = useSubject();
  const remove = () => edit(["set", subject, path, null]);
  return <IconButton icon={X} label={`Remove ${label}`} onClick={remove} />;
}

export function AddName(props: FieldProps) {
  const subject = useSubject();
  return (
    <TextField
      label={props.of ? `${props.label} to ${props.of}` : props.label}
      placeholder={`+ ${props.label}`}
      isAdder
      edits={(name) => [["add_name", subject, props.path, name]]}
    />
  );
}

export function Markers({ path, of }: { path: Path; of?: string }) {
  const table = [...path, "markers"];
  const names = Object.keys(keysOf(useValue(table)));
  return (
    <div className="stack">
      {names.map((name) => {
        const label = `marker ${name}${of ? ` of ${of}` : ""}`;
        return (
          <div key={name} className="line">
            <EntryName table={table} name={name} label={label} />
            <BareValue label="Times" of={label} path={[...table, name]} />
            <RemoveButton path={[...table, name]} label={label} />
          </div>
        );
      })}
      <AddName label="Add marker" of={of} path={table} />
    </div>
  );
}
