import { expect, test } from "vitest";
import { keysOf } from "./keys";

test.each<[Partial<KeyboardEvent>, string]>([
  [{ key: "z", metaKey: true, shiftKey: true }, "Mod+Shift+Z"],
  [{ key: "?", shiftKey: true }, "?"],
  [{ key: "ArrowUp", shiftKey: true }, "Shift+ArrowUp"],
  [{ key: "å", code: "KeyA", altKey: true }, "Alt+A"],
])("%j is %s", (event, keys) => {
  expect(keysOf({ code: "", ...event } as KeyboardEvent)).toBe(keys);
});
