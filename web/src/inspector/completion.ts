import type { Term } from "../editor/protocol";

const MAX_OFFERS = 40;
const WORD_BEFORE = /[\p{L}\p{N}_.$*]*$/u;
const WORD_AFTER = /^[\p{L}\p{N}_.$*]*/u;

export interface Completion {
  /** The part of the word at the caret that lies before it. */
  stem: string;
  offers: Term[];
  /** The whole text, with that word replaced. */
  accept: (term: Term) => string;
}

/** Terms that begin with the stem come before those that only contain it. */
export function complete(text: string, caret: number, words: readonly Term[]): Completion {
  const stem = WORD_BEFORE.exec(text.slice(0, caret))?.[0] ?? "";
  const before = text.slice(0, caret - stem.length);
  const after = text.slice(caret).replace(WORD_AFTER, "");
  const at = ({ name }: Term) => name.toLowerCase().indexOf(stem.toLowerCase());
  const isFinished = /^\d/.test(stem) || words.some(({ name }) => name === stem);
  const offers = words
    .filter(
      (term) => !isFinished && (stem ? at(term) === 0 || (stem.length > 1 && at(term) > 0) : !text),
    )
    .sort((a, b) => Math.sign(at(a)) - Math.sign(at(b)));
  return { stem, offers: offers.slice(0, MAX_OFFERS), accept: ({ name }) => before + name + after };
}
