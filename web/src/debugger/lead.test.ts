import { expect, test } from "vitest";
import { leadOf } from "./lead";

const INACTIVE =
  "Life.Eat.Chew is not active: layer mind is in Life.Nap\n  it was last left in 4\n";

test.each([
  ["tick 3\nbody: stayed in Idle\nmind: stayed in Nap", "mind: stayed in Nap"],
  ["A -> B did not fire:\n  hp < 3 was false\n  more", "A -> B did not fire: hp < 3 was false"],
  [
    `${INACTIVE}  Life.Ea: refused: no\n  Life.Eat: refused: hungry was false`,
    "Life.Eat.Chew is not active: Life.Eat was refused: hungry was false",
  ],
  [`${INACTIVE}  Life.Eat.Chew: passed over`, "Life.Eat.Chew is not active: it was passed over"],
  [`${INACTIVE}  Chew is cooling down`, "Life.Eat.Chew is not active: Chew is cooling down"],
  ["", ""],
])("%j is led by %j", (answer, lead) => {
  expect(leadOf(answer, "mind")).toBe(lead);
});
