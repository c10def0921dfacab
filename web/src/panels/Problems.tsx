import { ChevronDown, ChevronUp, CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { isController } from "../animator/previewing";
import type { Problem } from "../editor/protocol";
import { goTo, select, update, useProblems, useSnapshot } from "../editor/store";
import { useStored } from "../ui/stored";

const MAX_LISTED = 200;

function visit({ subject, field }: Problem): void {
  if (subject) goTo(subject);
  else {
    select([]);
    const table = field.startsWith("clips") ? "Clips" : "Parameters";
    update({ side: isController() ? table : "Data" });
  }
  update({ focusing: { subject, field }, showsDecisions: false });
}

function count(problems: Problem[], severity: string): string {
  const number = problems.filter((problem) => problem.severity === severity).length;
  return number ? `${number} ${severity}${number === 1 ? "" : "s"}` : "";
}

export function Problems() {
  const problems = useProblems();
  const { compiled } = useSnapshot();
  const [isOpen, setOpen] = useStored("problems", true);
  const [errors, warnings] = [count(problems, "error"), count(problems, "warning")];
  const Chevron = isOpen ? ChevronDown : ChevronUp;
  return (
    <section className="problems" aria-label="Problems">
      {isOpen && problems.length > 0 && (
        <ul>
          {problems.slice(0, MAX_LISTED).map((problem, index) => (
            <li key={index}>
              <button className={`tone-${problem.severity}`} onClick={() => visit(problem)}>
                {problem.severity === "error" ? (
                  <CircleAlert size={14} />
                ) : (
                  <TriangleAlert size={14} />
                )}
                <span className="message">
                  {problem.message} <span className="aside">{problem.hint}</span>
                </span>
                <span className="aside" title={problem.code}>
                  {problem.where}
                </span>
              </button>
            </li>
          ))}
          {problems.length > MAX_LISTED && (
            <li className="note">and {problems.length - MAX_LISTED} more</li>
          )}
        </ul>
      )}
      <button className="status" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {errors && (
          <span className="tone-error">
            <CircleAlert size={14} />
            {errors}
          </span>
        )}
        {warnings && (
          <span className="tone-warning">
            <TriangleAlert size={14} />
            {warnings}
          </span>
        )}
        {problems.length ? (
          <Chevron size={14} />
        ) : (
          <span className="tone-taken">
            <CircleCheck size={14} />
            No problems
          </span>
        )}
        <span
          className="aside"
          data-testid="fingerprint"
          title="Changes only when the graph's meaning does"
        >
          {compiled
            ? compiled.fingerprint && `fingerprint ${compiled.fingerprint.slice(0, 12)}`
            : "A draft: it can be saved, but not run"}
        </span>
      </button>
    </section>
  );
}
