import { expect, test } from "vitest";
import type { ControllerValues } from "./protocol";
import { rangeOf, textOf, valueAt } from "./values";

const WALK = {
  blend: "freeform_cartesian",
  by: ["turn", "speed"],
  children: [{ at: ["-2", "0"] }, { at: ["2", "6"], by: "lean", children: [{ at: "-30" }] }],
};
const VALUES: ControllerValues = {
  keys: { walk: WALK, leap: { when: "`Air Time` > 4 and speed < 1" } },
  parameters: [{ name: "rate", type: "float", default: "3.0" }],
  clips: [],
};

test.each([
  ["turn", [-2, 2]],
  ["speed", [0, 6]],
  ["lean", [-30, 1]],
  ["Air Time", [0, 8]],
  ["rate", [0, 6]],
  ["unused", [0, 1]],
])("the slider of %s reaches all that is done with it", (name, range) => {
  expect(rangeOf(VALUES, name)).toEqual(range);
});

test("a path finds a lone item as the first of a list, and nothing in a wrong shape", () => {
  expect(valueAt(WALK, ["children", 1, "by", 0])).toBe("lean");
  expect(valueAt(WALK, ["blend", "at"])).toBeUndefined();
  expect(valueAt(WALK, ["constructor"])).toBeUndefined();
});

test("a value is shown as one line of YAML", () => {
  expect(textOf({ neck: "0.5", arms: ["1", "2"] })).toBe("{neck: 0.5, arms: [1, 2]}");
});
