import { Filter, SkipBack, SkipForward, X } from "lucide-react";
import { useState } from "react";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { addBreakpoint, changeBreakpoints, seekStop } from "./actions";
import { BreakButton } from "./Decisions";
import type { Breakpoint, Look } from "./protocol";
import { hitOf, update, useDebugger } from "./store";
import { withArrow } from "./text";

/** A refused text stays, to be corrected. */
function ConditionInput({ breakpoint, onDone }: { breakpoint: Breakpoint; onDone: () => void }) {
  const { number, label, condition } = breakpoint;
  const [text, setText] = useState(condition);
  const commit = async () => {
    if (await changeBreakpoints("set_condition", { number, condition: text })) onDone();
  };
  return (
    <input
      autoFocus
      className="code"
      aria-label={`Condition of ${label}`}
      placeholder="Only if this is true"
      spellCheck={false}
      value={text}
      onChange={({ target }) => setText(target.value)}
      onBlur={() => (text === condition ? onDone() : void commit())}
      onKeyDown={({ key }) => (key === "Enter" ? void commit() : key === "Escape" && onDone())}
    />
  );
}

function Item({ breakpoint, look }: { breakpoint: Breakpoint; look: Look }) {
  const { number, kind, label, enabled, condition, hits, problem, actor, population } = breakpoint;
  const isHit = useDebugger((state) => hitOf(state)?.number === number);
  const [isEditing, setEditing] = useState(false);
  const who = actor?.name ?? `any ${population}`;
  const count = look.status.mode === "live" ? ` · ${hits} ${hits === 1 ? "hit" : "hits"}` : "";
  return (
    <li className={classes(isHit && "hit")}>
      <input
        type="checkbox"
        aria-label={`Stop at ${label}`}
        checked={enabled}
        onChange={() => void changeBreakpoints("enable_breakpoint", { number, enabled: !enabled })}
      />
      <div>
        <p>{withArrow(label)}</p>
        {condition && !isEditing && <code>if {condition}</code>}
        <p className={classes("help", problem && "alarming")}>{problem || who + count}</p>
      </div>
      {kind !== "fault" && (
        <IconButton
          icon={Filter}
          label={`Set a condition on ${label}`}
          onClick={() => setEditing(true)}
        />
      )}
      <IconButton
        icon={X}
        label={`Remove ${label}`}
        onClick={() => changeBreakpoints("remove_breakpoint", { number })}
      />
      {isEditing && <ConditionInput breakpoint={breakpoint} onDone={() => setEditing(false)} />}
    </li>
  );
}

export function Breakpoints({ look }: { look: Look }) {
  const breaksOnAny = useDebugger((state) => state.breaksOnAny);
  const [text, setText] = useState("");
  const listed = look.status.breakpoints;
  const add = async (input: HTMLInputElement) => {
    if (!(await addBreakpoint({ kind: "expression", subject: text.trim() }))) return;
    setText("");
    // Space is to resume the game now.
    input.blur();
  };
  return (
    <Section
      title="Breakpoints"
      help={listed.length ? undefined : "Right-click a state or a transition."}
      actions={
        <label className="choice">
          on a fault
          <BreakButton trigger={{ kind: "fault" }} label="Break when any actor faults" />
        </label>
      }
    >
      <ul className="breakpoints">
        {listed.map((one) => (
          <Item key={one.number} breakpoint={one} look={look} />
        ))}
      </ul>
      {look.status.mode === "recording" && listed.some(({ enabled }) => enabled) && (
        <div className="line">
          <IconButton
            icon={SkipBack}
            label="Previous stop"
            text="Previous"
            keys="Shift+B"
            onClick={() => seekStop(-1)}
          />
          <IconButton
            icon={SkipForward}
            label="Next stop"
            text="Next"
            keys="B"
            onClick={() => seekStop(1)}
          />
        </div>
      )}
      <input
        className="code"
        aria-label="Break when"
        placeholder="Break when this becomes true"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={(event) => event.key === "Enter" && text.trim() && void add(event.currentTarget)}
      />
      {!look.status.play && (
        <label className="choice">
          <input
            type="checkbox"
            checked={breaksOnAny}
            onChange={() => update({ breaksOnAny: !breaksOnAny })}
          />
          New ones are for any actor
        </label>
      )}
    </Section>
  );
}
