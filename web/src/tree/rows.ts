/** A tree's states as the rows of its compact view. */

import * as icons from "lucide-react";
import { stateCaptions, type Caption } from "../graph/describe";
import type { LayerView, StateView } from "../graph/types";

/** What the debugger knows of a state, beyond its mark. */
export interface Reading {
  /** How it last fared, while it is not active. */
  status?: "done" | "tried" | "refused";
  score?: number;
  note: string;
}

export interface Row {
  state: StateView;
  /** For the state and each one above it but the top, outermost first, whether a sibling follows. */
  continues: boolean[];
}

export function rowsOf(layer: LayerView, folded: ReadonlySet<string>): Row[] {
  const rows = new Map<string, Row>();
  for (const state of layer.states) {
    const above = rows.get(state.parent ?? "");
    if (state.parent && (!above || folded.has(state.parent))) continue;
    const continues = above ? [...above.continues, above.state.children.at(-1) !== state.id] : [];
    rows.set(state.id, { state, continues });
  }
  return [...rows.values()];
}

const SELECT_ICONS: Record<string, icons.LucideIcon> = {
  sequence: icons.ArrowRight,
  fallback: icons.CircleQuestionMark,
  utility: icons.Gauge,
  weighted: icons.Dices,
  random: icons.Dices,
  last: icons.History,
};

/** Its `select`, or "task" for a leaf, or "link". */
export function kindOf({ select, children, link }: StateView): string {
  return select ?? (link ? "link" : children.length ? "first" : "task");
}

export function iconOfKind(kind: string): icons.LucideIcon {
  const plain = kind === "task" ? icons.SquarePlay : kind === "link" ? icons.Link2 : icons.ListTree;
  return SELECT_ICONS[kind] ?? plain;
}

const DECORATORS = ["disabled", "if", "repeat", "retry", "cooldown", "reselect"];

/** What decides whether and how often it runs, and then what it does. */
export function captionsOf(state: StateView): [decorators: Caption[], work: Caption[]] {
  const all = stateCaptions({ ...state, select: null, score: null });
  const isDecorator = ({ lead }: Caption) => DECORATORS.includes(lead);
  return [all.filter(isDecorator), all.filter((one) => !isDecorator(one))];
}
