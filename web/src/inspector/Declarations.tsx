import { SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { edit } from "../editor/document";
import { useSnapshot } from "../editor/store";
import type { Declaration } from "../graph/types";
import { IconButton } from "../ui/IconButton";
import { Row, Section } from "./Section";
import { useSubject } from "./Subject";
import { TextField } from "./TextField";
import { termsOf } from "./words";

interface EntryProps {
  section: string;
  noun: string;
  declaration: Declaration;
  index: number;
}

function Entry({ section, noun, declaration, index }: EntryProps) {
  const layer = useSubject();
  const { choices } = useSnapshot();
  const { name, type, reduce, capacity, up_to } = declaration;
  const [isOpen, setOpen] = useState([type, reduce, capacity, up_to].some((one) => one !== null));
  const isSignal = section === "signals";
  const at = `${section}.${isSignal ? index : name}`;
  const input = (key: keyof Declaration, placeholder: string) => (
    <TextField
      label={`${name} ${key}`}
      field={`${at}.${key}`}
      value={String(declaration[key] ?? "")}
      placeholder={placeholder}
      words={termsOf(choices[key] ?? [])}
      isCode
      edits={(text) => [["set_declared", section, name, key, text, layer]]}
    />
  );
  return (
    <div className="declaration">
      <div className="line">
        <TextField
          label={`Name of ${noun} ${name}`}
          field={at}
          value={name}
          edits={(text) => [["rename_field", name, text, layer]]}
        />
        {!isSignal && input("default", "none")}
        {!isSignal && (
          <IconButton
            icon={SlidersHorizontal}
            label={`Options of ${name}`}
            pressed={isOpen}
            onClick={() => setOpen(!isOpen)}
          />
        )}
        <IconButton
          icon={X}
          label={`Remove ${name}`}
          onClick={() => edit(["undeclare", name, layer])}
        />
      </div>
      {isOpen && (
        <div className="item">
          <Row label="Type">{input("type", "as its default")}</Row>
          <Row label="List up to">{input("up_to", "not a list")}</Row>
          {section === "intents" && <Row label="Reduce">{input("reduce", "last")}</Row>}
          {section === "intents" && <Row label="Capacity">{input("capacity", "no limit")}</Row>}
          {layer === null && (
            <Row label="Old names">
              <TextField
                label={`${name} aliases`}
                field={`${at}.aliases`}
                value={declaration.aliases?.join(", ")}
                placeholder="none, for old saves"
                isCode
                edits={(text) => [["set_declared", section, name, "aliases", `[${text}]`, layer]]}
              />
            </Row>
          )}
        </div>
      )}
    </div>
  );
}

interface DeclarationsProps extends Pick<EntryProps, "section" | "noun"> {
  help: string;
  list: Declaration[];
}

/** The intents, signals, context or parameters of the subject, which is the graph or a subtree. */
export function Declarations({ section, noun, help, list }: DeclarationsProps) {
  const layer = useSubject();
  return (
    <Section title={section.charAt(0).toUpperCase() + section.slice(1)} help={help}>
      {list.map((declaration, index) => (
        <Entry key={index} {...{ section, noun, declaration, index }} />
      ))}
      <TextField
        label={`Add ${noun}`}
        isAdder
        edits={(name) => [["declare", section, name, layer]]}
      />
    </Section>
  );
}
