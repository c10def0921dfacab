/** What a layer shows, with sizes but no positions: cards, the links between them, and chips. */

import {
  captionText,
  stackKey,
  stateCaptions,
  targetsOf,
  transitionCaption,
  transitionTitle,
} from "../graph/describe";
import type { End, LayerView, StateView, TransitionView } from "../graph/types";
import { roundUp } from "./geometry";
import { fitCaption, FONTS, shorten, textWidth, type FittedCaption } from "./text";

export const LINE_HEIGHT = 17;
export const LABEL_HEIGHT = 20;
export const LABEL_PADDING = 8;
export const CARD_PADDING = 14;
/** For the ring that marks a history or a final state. */
const SIGN_ROOM = 34;
const MAX_TEXT = 236;
const MAX_LINES = 5;

export interface Card {
  id: string;
  state: StateView;
  parent: Card | null;
  /** Empty when it is folded. */
  children: Card[];
  depth: number;
  /** Counts the top states that have children; those inside one share its number. */
  hue: number | null;
  name: string;
  lines: FittedCaption[];
  /** How far its text reaches from its left edge. */
  textWidth: number;
  /** The size of a leaf, or of a group's header. */
  width: number;
  height: number;
  above: Chip[];
  below: Chip[];
}

export interface Label {
  transition: TransitionView;
  /** The keys of the arrows that it stands for: several, if a fold hides their sources. */
  arrows: string[];
  caption: FittedCaption;
  /** The whole text, for a tooltip. */
  title: string;
  /** Stands out before the caption: "push", or a chip's other end, as in "Any state". */
  tag: string;
  tagWidth: number;
  width: number;
}

export interface Link extends Label {
  key: string;
  source: Card;
  target: Card;
  /** Which of the transition's targets it leads to. */
  branch: number;
}

/** A transition whose other end is no separate box, drawn as a tag on the end that is one. */
export interface Chip extends Label {
  key: string;
  kind: "in" | "out" | "loop" | "stay" | "loose";
}

export interface Figure {
  /** Parents first. */
  cards: Card[];
  tops: Card[];
  links: Link[];
  /** Transitions with no box at either end. */
  loose: Chip[];
}

/** A transition has an arrow from each of its sources. */
export function arrowKey({ id }: TransitionView, source: number): string {
  return `${id}:${source}`;
}

export function isWithin(card: Card | null, ancestor: Card): boolean {
  return card !== null && (card === ancestor || isWithin(card.parent, ancestor));
}

function makeCard(state: StateView, parent: Card | null, hue: number | null): Card {
  const captions = stateCaptions(state);
  if (captions.length > MAX_LINES) {
    const more = captions.length - MAX_LINES + 1;
    captions.splice(MAX_LINES - 1, more, { lead: "", rest: `and ${more} more` });
  }
  const lines = captions.map((caption) => fitCaption(caption, MAX_TEXT));
  const name = shorten(state.name, FONTS.name, MAX_TEXT);
  const foldRoom = state.children.length ? 48 : 0;
  const signRoom = state.history || state.final ? SIGN_ROOM : 0;
  const text = Math.max(textWidth(name, FONTS.name), ...lines.map((line) => line.width));
  return {
    id: state.id,
    state,
    parent,
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    hue,
    name,
    lines,
    textWidth: CARD_PADDING + text,
    width: Math.max(144, roundUp(text + foldRoom + signRoom + 2 * CARD_PADDING, 24)),
    height: Math.max(48, roundUp(31 + lines.length * LINE_HEIGHT + (lines.length > 1 ? 6 : 0))),
    above: [],
    below: [],
  };
}

function withTag(label: Label, text: string): Label {
  const tag = shorten(text, FONTS.lead, MAX_TEXT);
  const tagWidth = tag ? Math.ceil(textWidth(tag, FONTS.lead)) + 2 * LABEL_PADDING : 0;
  return { ...label, tag, tagWidth, width: label.width - label.tagWidth + tagWidth };
}

function makeChip(label: Label, key: string, kind: Chip["kind"], text: string): Chip {
  return { ...withTag(label, [text, label.tag].filter(Boolean).join(" · ")), key, kind };
}

function endText(end: End): string {
  if (end.kind === "pop") return "pop back";
  if (end.kind === "stay") return "stay";
  return end.kind === "any" ? "Any state" : end.kind === "unknown" ? `${end.text}?` : end.text;
}

/** `shown` maps each state to its card, or to that of the folded state that hides it. */
function addTransition(figure: Figure, transition: TransitionView, shown: Map<string, Card>) {
  const reached = new Set<Card | End>();
  targetsOf(transition).forEach((to, branch) => {
    const end = shown.get(to.state ?? "") ?? to;
    if (!reached.has(end)) addBranch(figure, transition, to, branch, shown);
    reached.add(end);
  });
}

/** The arrows to one target, which is number `branch` among the transition's. */
function addBranch(
  figure: Figure,
  transition: TransitionView,
  to: End,
  branch: number,
  shown: Map<string, Card>,
) {
  const whole = transitionCaption(transition);
  const caption = fitCaption(whole, MAX_TEXT - 36);
  const title = `${transitionTitle(transition)}\n${captionText(whole)}`;
  const width = caption.width + 2 * LABEL_PADDING;
  // A pop says so in the place of its target.
  const action = [
    !transition.pop && stackKey(transition),
    transition.other_targets.length > 0 && "fork",
    transition.internal && "internal",
  ]
    .filter(Boolean)
    .join(" · ");
  const target = shown.get(to.state ?? "");
  const drawn = new Map<Card | string, Label>();
  transition.sources.forEach((from, index) => {
    const arrow = arrowKey(transition, index);
    const key = branch ? `${arrow}>${branch}` : arrow;
    const source = shown.get(from.state ?? "");
    const plain = { transition, arrows: [], caption, title, tag: "", tagWidth: 0, width };
    const label = drawn.get(source ?? key) ?? withTag(plain, action);
    drawn.set(source ?? key, label);
    if (label.arrows.push(arrow) > 1) return;
    if (source && to.kind === "stay") {
      if (from.state === source.id) source.below.push(makeChip(label, key, "stay", endText(to)));
    } else if (source && source === target) {
      const isHidden = from.state !== source.id || to.state !== source.id;
      if (!isHidden) source.below.push(makeChip(label, key, "loop", ""));
    } else if (target && (!source || isWithin(target, source))) {
      target.above.push(makeChip(label, key, "in", endText(from)));
    } else if (source && (!target || isWithin(source, target))) {
      source.below.push(makeChip(label, key, "out", endText(to)));
    } else if (source && target) {
      figure.links.push({ ...label, key, source, target, branch });
    } else {
      figure.loose.push(makeChip(label, key, "loose", `${endText(from)} → ${endText(to)}`));
    }
  });
}

export function makeFigure(layer: LayerView, folded: ReadonlySet<string>): Figure {
  const figure: Figure = { cards: [], tops: [], links: [], loose: [] };
  const shown = new Map<string, Card>();
  let hues = 0;
  for (const state of layer.states) {
    const parent = shown.get(state.parent ?? "") ?? null;
    if (parent && folded.has(parent.id)) {
      shown.set(state.id, parent);
      continue;
    }
    const card = makeCard(state, parent, parent?.hue ?? (state.children.length ? hues++ : null));
    shown.set(state.id, card);
    figure.cards.push(card);
    (parent?.children ?? figure.tops).push(card);
  }
  for (const transition of [...layer.steps, ...layer.transitions])
    addTransition(figure, transition, shown);
  return figure;
}
