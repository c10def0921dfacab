import { expect, test } from "vitest";
import { layer } from "../testing/graphs";
import { kindOf, rowsOf } from "./rows";

const TREE = layer("R R.A R.A.X R.A.X.Y R.B", "", { R: { select: "utility" } });
const rows = (...folded: string[]) =>
  rowsOf(TREE, new Set(folded)).map(({ state, continues }) => [state.name, ...continues]);

test("a row knows which of the branches beside it go on", () => {
  expect(rows()).toEqual([
    ["R"],
    ["A", true],
    ["X", true, false],
    ["Y", true, false, false],
    ["B", false],
  ]);
});

test("a fold hides all that is below it", () => {
  expect(rows("R.A")).toEqual([["R"], ["A", true], ["B", false]]);
});

test("a state's kind is its select, or follows from its children", () => {
  expect(TREE.states.map(kindOf)).toEqual(["utility", "first", "first", "task", "task"]);
});
