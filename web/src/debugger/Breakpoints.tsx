import { X } from "lucide-react";
import { useState } from "react";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { addBreakpoint, command } from "./actions";
import { BreakButton } from "./Decisions";
import type { Breakpoint, Look } from "./protocol";
import { update, useDebugger } from "./store";
import { withArrow } from "./text";

function Item({ breakpoint, look }: { breakpoint: Breakpoint; look: Look }) {
  const { number, label, enabled, hits, problem, actor, population } = breakpoint;
  const who = actor?.name ?? `any ${population}`;
  return (
    <li className={classes(look.status.hit?.number === number && "hit")}>
      <input
        type="checkbox"
        aria-label={`Stop at ${label}`}
        checked={enabled}
        onChange={() => void command("enable_breakpoint", { number, enabled: !enabled })}
      />
      <div>
        <p>{withArrow(label)}</p>
        <p className={classes("help", problem && "alarming")}>
          {problem || `${who} · ${hits} ${hits === 1 ? "hit" : "hits"}`}
        </p>
      </div>
      <IconButton
        icon={X}
        label={`Remove ${label}`}
        onClick={() => command("remove_breakpoint", { number })}
      />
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
