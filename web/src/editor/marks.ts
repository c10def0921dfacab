import type { LayerView, Mark, Marks } from "../graph/types";
import type { Problem } from "./protocol";

const UNREACHABLE = "unreachable-state";

/** For each state that is out of sight, and each transition that leaves one, the fold that hides it. */
function foldsOf(layer: LayerView, folded: ReadonlySet<string>): Map<string, string> {
  const folds = new Map<string, string>();
  for (const { id, parent } of layer.states) {
    const fold = parent && (folds.get(parent) ?? (folded.has(parent) && parent));
    if (fold) folds.set(id, fold);
  }
  for (const { id, sources } of layer.transitions) {
    const [fold] = sources.flatMap(({ state }) => folds.get(state ?? "") ?? []);
    if (fold) folds.set(id, fold);
  }
  return folds;
}

/**
 * Each state and transition is marked by the worst of its problems, and lists them all.
 *
 * A folded state also has those of everything that it hides.
 */
export function marksOf(
  problems: readonly Problem[],
  layer: LayerView,
  folded: ReadonlySet<string>,
): Marks {
  const folds = foldsOf(layer, folded);
  const bySubject = new Map<string, Problem[]>();
  for (const problem of problems) {
    for (const id of [problem.subject, folds.get(problem.subject ?? "")]) {
      if (id) bySubject.set(id, [...(bySubject.get(id) ?? []), problem]);
    }
  }
  const markOf = (id: string, own: Problem[]): Mark => {
    const note = own.map(({ message }) => message).join("\n");
    if (own.some(({ severity }) => severity === "error"))
      return { tone: "error", badge: "!", note };
    if (own.some(({ code, subject }) => code === UNREACHABLE && subject === id))
      return { tone: "muted", badge: "unreachable", note };
    return { tone: "warning", badge: "!", note };
  };
  return new Map([...bySubject].map(([subject, own]) => [subject, markOf(subject, own)]));
}
