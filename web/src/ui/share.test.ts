import { expect, test } from "vitest";
import { share } from "./share";

test("what has not changed stays the same object", () => {
  const old = { kept: { list: [1] }, moved: [{ x: 1 }, { x: 2 }] };
  const shared = share(old, { kept: { list: [1] }, moved: [{ x: 1 }, { x: 3 }] });
  expect(shared.kept).toBe(old.kept);
  expect(shared.moved[0]).toBe(old.moved[0]);
  expect([shared.moved[1], old.moved[1]]).toEqual([{ x: 3 }, { x: 2 }]);
  expect(share(old, structuredClone(old))).toBe(old);
});

test.each([
  ["[]", "{}"],
  ["[1,2]", "[1]"],
  ['{"a":1,"b":2}', '{"b":2,"a":1}'],
  ['{"a":null}', '{"a":{}}'],
  ['{"a":1}', '{"__proto__":{},"constructor":2}'],
])("%s gives way to %s", (old, fresh) => {
  expect(JSON.stringify(share(JSON.parse(old), JSON.parse(fresh)))).toBe(fresh);
});
