const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/**
 * `fresh`, with each part that equals the same part of `old` replaced by that one.
 *
 * Each answer of the server is new JSON throughout. This lets React skip what has not changed.
 */
export function share<T>(old: unknown, fresh: T): T {
  if (old === fresh || !isObject(old) || !isObject(fresh)) return fresh;
  if (Array.isArray(old) !== Array.isArray(fresh)) return fresh;
  const [keys, oldKeys] = [Object.keys(fresh), Object.keys(old)];
  const values = keys.map((key) => share(old[key], fresh[key]));
  const isSame =
    keys.length === oldKeys.length &&
    keys.every((key, at) => key === oldKeys[at] && values[at] === old[key]);
  if (isSame) return old as T;
  return (
    Array.isArray(fresh) ? values : Object.fromEntries(keys.map((key, at) => [key, values[at]]))
  ) as T;
}
