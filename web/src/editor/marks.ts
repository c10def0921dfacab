import type { Mark, Marks } from "../graph/types";
import type { Problem } from "./protocol";

const UNREACHABLE = "unreachable-state";

/** Each state and transition is marked by the worst of its problems, and lists them all. */
export function marksOf(problems: readonly Problem[]): Marks {
  const bySubject = new Map<string, Problem[]>();
  for (const problem of problems) {
    if (problem.subject)
      bySubject.set(problem.subject, [...(bySubject.get(problem.subject) ?? []), problem]);
  }
  const markOf = (own: Problem[]): Mark => {
    const note = own.map(({ message }) => message).join("\n");
    if (own.some(({ severity }) => severity === "error"))
      return { tone: "error", badge: "!", note };
    if (own.some(({ code }) => code === UNREACHABLE))
      return { tone: "muted", badge: "unreachable", note };
    return { tone: "warning", badge: "!", note };
  };
  return new Map([...bySubject].map(([subject, own]) => [subject, markOf(own)]));
}
