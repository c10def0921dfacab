/** A condition: one expression, or groups of them nested to any depth. */

import { ListPlus, X } from "lucide-react";
import { edit } from "../editor/document";
import type { Edit } from "../editor/protocol";
import { groupOf } from "../graph/describe";
import type { Condition } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { useSubject } from "./Subject";
import { TextField } from "./TextField";
import { EXPRESSION, useWords } from "./words";

interface NodeProps {
  label: string;
  field: string;
  condition: Condition | null;
  /** The edits that put another condition, or none, in its place. */
  replace: (condition: Condition | null) => Edit[];
}

function Group({
  label,
  field,
  condition,
  replace,
}: NodeProps & { condition: Exclude<Condition, string> }) {
  const words = useWords()(...EXPRESSION);
  const [word, members] = groupOf(condition);
  const isList = Array.isArray(condition);
  const fieldOf = (index: number) => (isList ? `${field}.${index}` : `${field}.${word}.${index}`);
  const withMembers = (next: Condition[]) => replace(isList ? next : { [word]: next });
  const inner = { [word === "any" ? "all" : "any"]: [] };
  return (
    <div className="condition-group" role="group" aria-label={`${label} group`}>
      <div className="line">
        <select
          aria-label={`${label} needs`}
          value={word}
          onChange={({ target }) => void edit(...replace({ [target.value]: members }))}
        >
          <option value="all">All of</option>
          <option value="any">Any of</option>
        </select>
        <IconButton
          icon={ListPlus}
          label={`Add a group to ${label}`}
          onClick={() => edit(...withMembers([...members, inner]))}
        />
        <IconButton
          icon={X}
          label={members.length === 1 ? "Ungroup" : "Remove group"}
          onClick={() => edit(...replace(members.length === 1 ? (members[0] ?? null) : null))}
        />
      </div>
      {members.map((member, index) => (
        <Node
          key={index}
          label={`${label} ${index + 1}`}
          field={fieldOf(index)}
          condition={member}
          replace={(next) =>
            withMembers(next === null ? members.toSpliced(index, 1) : members.with(index, next))
          }
        />
      ))}
      <TextField
        label={`Add to ${label}`}
        placeholder="+ Add condition"
        field={fieldOf(members.length)}
        isAdder
        isCode
        words={words}
        edits={(text) => withMembers([...members, text])}
      />
    </div>
  );
}

function Node(props: NodeProps) {
  const { label, field, condition, replace } = props;
  const words = useWords()(...EXPRESSION);
  if (condition !== null && typeof condition !== "string")
    return <Group {...props} condition={condition} />;
  return (
    <div className="line">
      <TextField
        {...{ label, field, words }}
        value={condition ?? ""}
        placeholder="always"
        isCode
        edits={(text) => replace(text || null)}
      />
      <IconButton
        icon={ListPlus}
        label={`Combine ${label} with others`}
        onClick={() => edit(...replace({ all: condition === null ? [] : [condition] }))}
      />
    </div>
  );
}

/** `empty` is what to store when there is no condition. A rule with none at all would be dropped. */
export function ConditionEditor({
  empty,
  ...props
}: Omit<NodeProps, "replace"> & { empty?: true }) {
  const subject = useSubject();
  return (
    <Node
      {...props}
      replace={(condition) => [["set", subject, props.field, condition ?? empty ?? null]]}
    />
  );
}
