/** Reads the values of a controller, which may have any shape while it has errors. */

import type { ControllerValues, Keys, Path, Written } from "./protocol";

export function keysOf(value: Written | undefined): Keys {
  return value && typeof value === "object" && !Array.isArray(value) ? value : {};
}

/** One value counts as a list of one. */
export function itemsOf(value: Written | undefined): Written[] {
  return Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
}

export function valueAt(value: Written | undefined, path: Path): Written | undefined {
  return path.reduce<Written | undefined>((inner, step) => {
    if (typeof step === "number") return itemsOf(inner)[step];
    return Object.hasOwn(keysOf(inner), step) ? keysOf(inner)[step] : undefined;
  }, value);
}

/** As YAML on one line. */
export function textOf(value: Written | undefined): string {
  if (value === null || value === undefined || typeof value === "string") return value ?? "";
  if (Array.isArray(value)) return `[${value.map(textOf).join(", ")}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${key}: ${textOf(item)}`);
  return `{${pairs.join(", ")}}`;
}

export function numbersOf(value: Written | undefined): number[] {
  return itemsOf(value).map((item) => (Number.isFinite(Number(item)) ? Number(item) : 0));
}

/** At most two decimals. */
export function short(value: number): string {
  return String(Number(value.toFixed(2)));
}

/** The places that `parameter` is compared with, in a blend tree or in a condition. */
function placesOf(keys: Keys, parameter: string): number[] {
  const children = itemsOf(keys.children).map(keysOf);
  const axis = itemsOf(keys.by).indexOf(parameter);
  const tests = textOf(keys.when).matchAll(/(`[^`]+`|[\p{L}\w]+)\s*[<>=!]=?\s*(-?[\d.]+)/gu);
  return [
    ...(axis < 0 ? [] : children.map((child) => numbersOf(child.at)[axis] ?? 0)),
    // Beyond the number, so that the test can be made to go either way.
    ...[...tests].flatMap(([, name = "", number]) =>
      name.replaceAll("`", "") === parameter ? [2 * Number(number), Number(number) || -1] : [],
    ),
    ...[...children, ...Object.values(keysOf(keys.motions)).map(keysOf)].flatMap((inner) =>
      placesOf(inner, parameter),
    ),
  ].filter(Number.isFinite);
}

/** The ends of a parameter's slider: wide enough for all that the controller does with it. */
export function rangeOf(values: ControllerValues, parameter: string): [number, number] {
  const places = Object.values(values.keys).flatMap((keys) => placesOf(keys, parameter));
  const usual = Number(values.parameters.find(({ name }) => name === parameter)?.default) || 0;
  return [Math.min(0, 2 * usual, ...places), Math.max(1, 2 * usual, ...places)];
}
