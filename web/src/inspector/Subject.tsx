/** Says which element the inputs below it edit, so that each can find its own problems. */

import { createContext, use, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { ReactNode } from "react";
import type { Problem, Ref } from "../editor/protocol";
import { update, useEditor, useProblems } from "../editor/store";

interface SubjectState {
  id: Ref;
  /** Its problems, by the field of the input that shows them. */
  problems: ReadonlyMap<string, Problem[]>;
}

const SubjectContext = createContext<SubjectState>({ id: null, problems: new Map() });

export const useSubject = () => use(SubjectContext).id;

export function useProblemsAt(field: string | undefined): Problem[] {
  const { problems } = use(SubjectContext);
  return (field !== undefined && problems.get(field)) || [];
}

function inputsIn(root: Element | null): HTMLElement[] {
  return [...(root?.querySelectorAll<HTMLElement>("[data-field]") ?? [])];
}

/** The field that is `wanted` or most closely holds it, or else the first one inside it. */
function nearest(fields: readonly string[], wanted: string): string | undefined {
  const holders = fields.filter((field) => `${wanted}.`.startsWith(`${field}.`));
  const closest = holders.sort((a, b) => b.length - a.length)[0];
  return closest ?? fields.find((field) => field.startsWith(`${wanted}.`));
}

export function Notes({ problems }: { problems: readonly Problem[] }) {
  return problems.map(({ severity, message, hint }, index) => (
    <p key={index} className={`complaint tone-${severity}`}>
      {message}
      {hint && `: ${hint}`}
    </p>
  ));
}

export function Subject({ id, children }: { id: Ref; children: ReactNode }) {
  const root = useRef<HTMLDivElement>(null);
  const all = useProblems();
  const focusing = useEditor((state) => state.focusing);
  const [shown, setShown] = useState("");
  useLayoutEffect(() => {
    setShown(
      inputsIn(root.current)
        .map((input) => input.dataset.field)
        .join("\n"),
    );
  }, [all, children]);
  useEffect(() => {
    if (focusing?.subject !== id) return;
    const inputs = inputsIn(root.current);
    const field = nearest(
      inputs.map((input) => input.dataset.field ?? ""),
      focusing.field,
    );
    inputs.find((input) => input.dataset.field === field)?.focus();
    update({ focusing: null });
  }, [focusing, id]);

  const problems = new Map<string, Problem[]>();
  for (const problem of all.filter(({ subject }) => subject === id)) {
    const field = nearest(shown.split("\n"), problem.field) ?? "";
    problems.set(field, [...(problems.get(field) ?? []), problem]);
  }
  return (
    <SubjectContext value={{ id, problems }}>
      <div ref={root} className="subject">
        {children}
        {id !== null && <Notes problems={problems.get("") ?? []} />}
      </div>
    </SubjectContext>
  );
}
