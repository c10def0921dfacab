import { expect, test } from "vitest";
import { layer } from "../testing/graphs";
import { marksOf } from "./marks";
import type { Problem } from "./protocol";

const LAYER = layer("G G.A G.A.X B", "G.A.X>B");
const PROBLEMS = [
  { subject: "G.A", severity: "warning", code: "unreachable-state", message: "lost" },
  { subject: "G.A.X>B", severity: "error", code: "unknown-name", message: "wrong" },
] as Problem[];

test("a fold shows the worst problem that it hides, and lists them all", () => {
  expect(marksOf(PROBLEMS, LAYER, new Set()).has("G")).toBe(false);
  const marks = marksOf(PROBLEMS, LAYER, new Set(["G", "G.A"]));
  expect(marks.get("G")).toEqual({ tone: "error", badge: "!", note: "lost\nwrong" });
});

test("a fold is not called unreachable because something in it is", () => {
  const marks = marksOf(PROBLEMS.slice(0, 1), LAYER, new Set(["G"]));
  expect([marks.get("G")?.tone, marks.get("G.A")?.tone]).toEqual(["warning", "muted"]);
});
