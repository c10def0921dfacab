/** Sends the actor an event by hand. */

import { Send } from "lucide-react";
import { useState, type SubmitEvent } from "react";
import { Section } from "../inspector/Section";
import { notify } from "../ui/overlays";
import { command } from "./actions";
import type { Chart } from "./protocol";
import { isLive, useDebugger } from "./store";

export function Sender({ events }: Pick<Chart, "events">) {
  const actor = useDebugger((state) => state.look?.actor?.ref);
  const isSettable = useDebugger((state) => isLive(state) && state.wanted.tick === null);
  const [chosen, setChosen] = useState("");
  const event = events.find(({ name }) => name === chosen) ?? events[0];
  if (!event || !isSettable) return null;
  const send = async (submitted: SubmitEvent<HTMLFormElement>) => {
    submitted.preventDefault();
    const values = Object.fromEntries(new FormData(submitted.currentTarget));
    if (await command("send", { actor, name: event.name, values }))
      notify(`Sent ${event.name}. It arrives in the next tick.`, "taken");
  };
  return (
    <Section title="Send an event">
      <form className="sender" onSubmit={(submitted) => void send(submitted)}>
        <select aria-label="Event" value={event.name} onChange={(e) => setChosen(e.target.value)}>
          {events.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <button>
          <Send size={13} />
          Send
        </button>
        {event.fields.map(([name, type]) => (
          <label key={`${event.name} ${name}`} className="value-row">
            <span className="text">{name}</span>
            <input className="code" name={name} placeholder={type} autoComplete="off" />
          </label>
        ))}
      </form>
    </Section>
  );
}
