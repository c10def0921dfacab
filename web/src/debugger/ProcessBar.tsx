/** A tab for each process that the page follows, and where their states first differ. */

import { Network, Pause, Play, X } from "lucide-react";
import { useEffect, useState, type SubmitEvent } from "react";
import { Refusal } from "../connection/channel";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { closeDialog, openDialog } from "../ui/overlays";
import { follow, showDifference, showProcess, tellAll, unfollow } from "./processes";
import { useProcesses, watchProcesses } from "./processes";
import type { Comparison, Difference, Process } from "./processes";
import { useDebugger } from "./store";
import { countText } from "./text";
import "./processes.css";

function FollowForm() {
  const [[url, name], setTyped] = useState(["", ""]);
  const [refusal, setRefusal] = useState("");
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    follow(url, name.trim()).then(closeDialog, (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      setRefusal(`Cannot follow it: ${error.message}.`);
    });
  };
  return (
    <form className="follow-form" onSubmit={submit}>
      <label>
        The address that its debugger printed
        <input data-focus value={url} onChange={({ target }) => setTyped([target.value, name])} />
      </label>
      <label>
        What to call it
        <input value={name} onChange={({ target }) => setTyped([url, target.value])} />
      </label>
      <p className="complaint tone-error" role="status">
        {refusal}
      </p>
      <button className="primary">Follow</button>
    </form>
  );
}

/** Only a game's debugger can follow others, so only its page has this. */
export function FollowButton() {
  useEffect(watchProcesses, []);
  const label = "Follow another process";
  return (
    <IconButton icon={Network} label={label} onClick={() => openDialog(label, <FollowForm />)} />
  );
}

function Tab({ process: { number, name, mode, paused, newest } }: { process: Process }) {
  const isShown = useDebugger((state) => state.process === number);
  const tone = mode === "live" ? (paused ? "warning" : "taken") : "muted";
  const words = { live: paused ? "paused at" : "tick", recording: "recorded to" };
  return (
    <div className={classes("tab", isShown && "current", `tone-${tone}`)}>
      <button aria-pressed={isShown} disabled={mode === "gone"} onClick={() => showProcess(number)}>
        <span className="dot" />
        <span className="text">{name}</span>
        <span className="aside">
          {mode === "gone" || mode === "stalled"
            ? { gone: "ended", stalled: "waiting" }[mode]
            : `${words[mode]} ${countText(newest ?? 0)}`}
        </span>
      </button>
      {number > 0 && (
        <IconButton icon={X} label={`Stop following ${name}`} onClick={() => unfollow(number)} />
      )}
    </div>
  );
}

function agreement(comparison: Comparison | null): string {
  if (!comparison) return "Nothing to compare with yet.";
  const { since, through, last } = comparison;
  if (last === null) return "They have no tick in common.";
  if (through < since) return comparison.difference ? "" : "Comparing…";
  return `They agree from tick ${countText(since)} to ${countText(through)}.`;
}

function Differing({ difference, since, names }: Comparison & { difference: Difference }) {
  const { tick, population, actor, fields, isInHistory } = difference;
  const whose = population === null ? "the world" : `${population} ${actor?.name ?? ""}`;
  const lead = tick === since && tick > 0 ? "They already differ" : "They first differ";
  return (
    <div className="banner difference tone-error">
      <details>
        <summary>
          <strong>
            {lead} in tick {countText(tick)}
          </strong>
          , in <code>{fields[0]?.name}</code> of {whose}:{" "}
          {names.map((name, at) => `${fields[0]?.values[at] ?? "none"} in ${name}`).join(", ")}.
          {!isInHistory && " That tick has left the history."}
        </summary>
        <table>
          <thead>
            <tr>
              {["Field", ...names].map((name, index) => (
                <th key={index}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {fields.map(({ name, values }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {values.map((value, index) => (
                  <td key={index}>{value ?? "none"}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </details>
      {isInHistory && <button onClick={() => void showDifference(difference)}>Go there</button>}
    </div>
  );
}

export function ProcessBar() {
  const { processes, comparison } = useProcesses();
  if (!processes.length) return null;
  const isRunning = processes.some(({ paused }) => paused === false);
  const label = isRunning ? "Pause all" : "Resume all";
  return (
    <section aria-label="Processes">
      <div className="process-bar">
        {processes.map((process) => (
          <Tab key={process.number} process={process} />
        ))}
        <IconButton
          icon={isRunning ? Pause : Play}
          label={label}
          text={label}
          onClick={() => tellAll(isRunning ? "pause" : "resume")}
        />
        <span className="aside agreement">{agreement(comparison)}</span>
      </div>
      {comparison?.difference && <Differing {...comparison} difference={comparison.difference} />}
    </section>
  );
}
