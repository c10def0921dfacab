import { expect, test } from "vitest";
import { layer } from "../testing/graphs";
import { breakpointStyle, crowdMarks, totalsOf } from "./marks";
import type { Breakpoint } from "./protocol";

test("a group counts the actors below it, and a parallel state counts each only once", () => {
  const regions = { "G.P.L": { isRegion: true }, "G.P.R": { isRegion: true } };
  const chart = layer("G G.A G.P G.P.L G.P.R Z", "", regions);
  const counts = [0, 1, 3, 3, 3, 0];
  expect([...totalsOf(chart, counts).values()]).toEqual([4, 1, 3, 3, 3, 0]);
  const marks = crowdMarks(chart, counts, 4);
  expect([marks.get("G.A")?.progress, marks.has("Z")]).toEqual([0.25, false]);
});

test("only an id ever reaches the style sheet", () => {
  const id = "a".repeat(32);
  const styleOf = (keys: Partial<Breakpoint>) =>
    breakpointStyle(
      [{ enabled: true, population: "P", kind: "enter", subject: id, ...keys } as Breakpoint],
      "P",
    );
  expect(styleOf({})).toContain(id);
  const others = [{ subject: `${id}"] {}` }, { enabled: false }, { population: "Q" }];
  expect(others.map(styleOf)).toEqual(["", "", ""]);
});
