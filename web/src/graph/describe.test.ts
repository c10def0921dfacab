import { expect, test } from "vitest";
import { layer, transition } from "../testing/graphs";
import { captionText, stateCaptions, transitionCaption, transitionTitle } from "./describe";
import type { TransitionView } from "./types";

const RULES = [
  { when: "a", enabled: true },
  { when: "b", enabled: false },
  { when: ["c", "d"], enabled: true },
];

test.each<[Partial<TransitionView>, string]>([
  [{}, "always"],
  [{ priority: 0 }, "always · priority 0"],
  [{ after: 0.5, carry: true }, "after 0.5s carry"],
  [{ on: ["jump"], buffer: "150ms", after: "1s" }, "jump buffer 150ms · after 1s"],
  [{ on: ["a", "b"], window: { progress: [0.4, 0.805] } }, "a | b 40–80.5%"],
  [{ when: { any: ["a", ["b", "c"]] }, held_for: "2s" }, "a or (b and c) for 2s"],
  [{ rules: RULES }, "a or (c and d)"],
  [{ rules: [] }, "false"],
])("a transition with %j reads %j", (keys, text) => {
  expect(captionText(transitionCaption(transition("A>B", keys)))).toBe(text);
});

test("a title names every source, and what happens to the stack", () => {
  expect(transitionTitle(transition("A,B>C", { push: true }))).toBe("A, B → C (push)");
});

test("a state has a line for each thing that it does", () => {
  const keys = { cooldown: 3, repeat: true, retry: false, on_enter: ["if a:\n  b = 1", "c = 2"] };
  expect(layer("A", "", { A: keys }).states.flatMap(stateCaptions).map(captionText)).toEqual([
    "cooldown 3s",
    "repeat for ever",
    "enter if a: b = 1; c = 2",
  ]);
});
