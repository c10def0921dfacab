/** Inputs that each set one key of the subject. */

import { edit } from "../editor/document";
import type { Term } from "../editor/protocol";
import { layerOf, useEditor, useSnapshot } from "../editor/store";
import type { Count, Duration } from "../graph/types";
import { classes } from "../ui/classes";
import { Notes, useProblemsAt, useSubject } from "./Subject";
import { TextField, type TextFieldProps } from "./TextField";
import { STATEMENT, useWords } from "./words";

interface KeyFieldProps extends Omit<TextFieldProps, "value" | "edits"> {
  field: string;
  value: Count | Duration | null;
  /** The text is read as YAML, so that `2` is a number. */
  isYaml?: boolean;
}

/** Emptying it removes the key. */
export function KeyField({ value, isYaml, ...rest }: KeyFieldProps) {
  const subject = useSubject();
  return (
    <TextField
      {...rest}
      value={String(value ?? "")}
      edits={(text) => [
        isYaml
          ? ["set_yaml", subject, rest.field, text]
          : ["set", subject, rest.field, text || null],
      ]}
    />
  );
}

function splitNames(text: string): string[] {
  return text.split(",").flatMap((name) => name.trim() || []);
}

/** One item is written bare, and none removes the key. */
function compact(items: string[]): string | string[] | null {
  return items.length > 1 ? items : (items[0] ?? null);
}

interface NamesProps {
  label: string;
  field: string;
  names: string[];
  words: Term[];
  placeholder?: string;
}

export function Names({ names, ...rest }: NamesProps) {
  const subject = useSubject();
  return (
    <TextField
      {...rest}
      value={names.join(", ")}
      edits={(text) => [["set", subject, rest.field, compact(splitNames(text))]]}
    />
  );
}

export function Statements({
  label,
  field,
  lines,
}: {
  label: string;
  field: string;
  lines: string[];
}) {
  const subject = useSubject();
  const isChart = useEditor(layerOf)?.kind === "chart";
  const words = useWords()(...STATEMENT, ...(isChart ? ["chart statement"] : []));
  return (
    <div className="stack">
      {[...lines, ""].map((line, index) => (
        <TextField
          key={index}
          label={index < lines.length ? `${label} ${index + 1}` : `Add statement: ${label}`}
          placeholder="+ Add statement"
          field={`${field}.${index}`}
          value={line.trimEnd()}
          isAdder={index === lines.length}
          isCode
          isBlock={isChart}
          words={words}
          edits={(text) => [["set_item", subject, field, index, text || null]]}
        />
      ))}
    </div>
  );
}

interface SelectProps {
  label: string;
  field: string;
  value: string | null;
  /** By default, those that the server lists for the field. */
  options?: readonly string[];
  /** What to call no value, if there may be none. */
  blank?: string;
  onChange?: (value: string | null) => unknown;
}

export function Select({ label, field, value, options, blank, onChange }: SelectProps) {
  const subject = useSubject();
  const { choices } = useSnapshot();
  const problems = useProblemsAt(field);
  const known = options ?? choices[field] ?? [];
  const change = onChange ?? ((next) => edit(["set", subject, field, next]));
  return (
    <div className="field">
      <select
        className={classes(
          problems[0] && `faulty tone-${problems[0].severity}`,
          value === null && "unset",
        )}
        aria-label={label}
        data-field={field}
        value={value ?? ""}
        onChange={({ target }) => change(target.value || null)}
      >
        {blank !== undefined && <option value="">{blank}</option>}
        {[...new Set([...known, ...(value === null ? [] : [value])])].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
      <Notes problems={problems} />
    </div>
  );
}

/** `usual` is what holds when the key is left out. */
export function Check({
  label,
  field,
  value,
  usual,
}: {
  label: string;
  field: string;
  value: boolean;
  usual: boolean;
}) {
  const subject = useSubject();
  return (
    <label className="check">
      <input
        type="checkbox"
        data-field={field}
        checked={value}
        onChange={({ target: { checked } }) =>
          void edit(["set", subject, field, checked === usual ? null : checked])
        }
      />
      {label}
    </label>
  );
}
