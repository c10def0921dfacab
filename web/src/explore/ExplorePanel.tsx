import { Bug, CircleAlert, CircleCheck, EyeOff, TriangleAlert } from "lucide-react";
import { useSnapshot } from "../editor/store";
import { Section } from "../inspector/Section";
import { IconButton } from "../ui/IconButton";
import { useStored } from "../ui/stored";
import { clear, debug, start, stop, useIsCurrent, useSearch, visit } from "./exploring";
import type { Finding, Form, Result } from "./exploring";
import "./explore.css";

type Option = [name: string, label: string, example: string];

const QUESTIONS: Option[] = [
  ["goal", "Goal", "a state that must stay in reach"],
  ["always", "Always", "a condition that must hold"],
];
const GAME: Option[] = [
  ["range", "Ranges", "distance=0..50"],
  ["assume", "Assume", "not (left and right)"],
  ["never", "Never given", "a signal or an event"],
  ["set", "Spawned with", "keys=2"],
  ["events-per-tick", "Events in a tick", "any number"],
  ["inbox", "Inbox", "as world.add has it"],
  ["outbox", "Outbox", "as world.add has it"],
];
const TITLES = {
  always: "Broken rule",
  fault: "Fault",
  "dead-end": "Dead end",
  unreached: "Never reached",
};

/** A text of the search, in which code stands between backticks. */
function Words({ text }: { text: string }) {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

function Question() {
  const { file, graph, compiled } = useSnapshot();
  const [form, setForm] = useStored<Form>(`explore:${file}:${graph.id}`, {});
  const { progress, error } = useSearch();
  const input = ([name, label, example]: Option) => (
    <label key={name}>
      <span className="line">
        {label} <code className="aside">--{name}</code>
      </span>
      <textarea
        className="code"
        aria-label={label}
        rows={(form[name] ?? "").split("\n").length}
        spellCheck={false}
        placeholder={example}
        value={form[name] ?? ""}
        onChange={({ target }) => setForm({ ...form, [name]: target.value })}
      />
    </label>
  );
  return (
    <Section title="Explore" help="Tries every input on one actor. Give one entry on each line.">
      {QUESTIONS.map(input)}
      <details>
        <summary>What the game does</summary>
        {GAME.map(input)}
      </details>
      {progress ? (
        <>
          <button onClick={stop}>Stop exploring</button>
          <div
            className="gauge"
            role="progressbar"
            aria-valuenow={Math.round(100 * progress.share)}
          >
            <span style={{ width: `${Math.min(100 * progress.share, 100)}%` }} />
          </div>
          <p className="help">{progress.situations.toLocaleString("en")} situations so far</p>
        </>
      ) : (
        <button className="primary" disabled={!compiled} onClick={() => void start(form)}>
          Try every input
        </button>
      )}
      {error && (
        <p className="complaint tone-error" role="alert">
          {error}
        </p>
      )}
    </Section>
  );
}

function Found({ finding, number }: { finding: Finding; number: number }) {
  const isUnreached = finding.kind === "unreached";
  const Icon = isUnreached ? EyeOff : CircleAlert;
  return (
    <li className={isUnreached ? "finding tone-muted" : "finding tone-error"}>
      <button className="quiet" onClick={() => visit(finding)}>
        <strong>
          <Icon size={14} /> {TITLES[finding.kind]}
        </strong>
        <span>
          <Words text={finding.message} />
        </span>
      </button>
      {!isUnreached && (
        <IconButton icon={Bug} label="Open in the debugger" onClick={() => debug(number)} />
      )}
    </li>
  );
}

function Lines({ title, lines }: { title: string; lines: string[] }) {
  if (!lines.length) return null;
  return (
    <Section title={title}>
      <ul className="lines">
        {lines.map((line) => (
          <li key={line}>
            <Words text={line} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Answer({ result }: { result: Result }) {
  const { complete, situations, findings } = result;
  const isCurrent = useIsCurrent(result);
  const isProved = complete && isCurrent;
  const Icon = isProved ? CircleCheck : TriangleAlert;
  const verdict = `The search was ${complete ? "" : "not "}complete`;
  const work = `${situations.toLocaleString("en")} situation${situations === 1 ? "" : "s"}`;
  const clearing = (
    <button className="quiet" onClick={clear}>
      Clear
    </button>
  );
  return (
    <>
      <Section title={findings.length ? "Findings" : "No findings"} actions={clearing}>
        <p className={isProved ? "verdict tone-taken" : "verdict tone-warning"} role="status">
          <Icon size={14} />
          {isCurrent ? `${verdict}, with ${work}.` : "The graph has changed since. Try again."}
        </p>
        <ul>
          {findings.map((finding, number) => (
            <Found key={number} finding={finding} number={number} />
          ))}
        </ul>
      </Section>
      <Lines title="Not complete, because" lines={result.reasons} />
      <Lines title="Proved" lines={isCurrent ? result.proved : []} />
      <Lines title="Not seen" lines={result.notSeen} />
      <Lines title="Assumed" lines={result.assumptions} />
    </>
  );
}

export function ExplorePanel() {
  const result = useSearch((search) => search.result);
  return (
    <div className="explore">
      <Question />
      {result && <Answer result={result} />}
    </div>
  );
}
