import { expect, test } from "vitest";
import { complete } from "./completion";

const WORDS = ["max_hp", "hp", "hp_lost", "höhe"].map((name) => ({ name, kind: "", detail: "" }));

/** The caret is at the bar. */
const typed = (text: string) => complete(text.replace("|", ""), text.indexOf("|"), WORDS);

test.each([
  ["|", ["max_hp", "hp", "hp_lost", "höhe"]],
  ["1 + h|", ["hp", "hp_lost", "höhe"]],
  ["HP|", ["hp", "hp_lost", "max_hp"]],
  ["hö|", ["höhe"]],
  ["hp|", []],
  ["hp + |", []],
])("%s is offered %j", (text, names) => {
  expect(typed(text).offers.map(({ name }) => name)).toEqual(names);
});

test("an offer replaces the whole word at the caret", () => {
  const { offers, accept } = typed("2 * ma|xx < 3");
  expect(offers.map(accept)).toEqual(["2 * max_hp < 3"]);
});
