import type { Json } from "../graph/types";

export function numberText(value: number): string {
  return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(5)));
}

export function valueText(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (typeof value === "number") return numberText(value);
  return typeof value === "string" ? value : JSON.stringify(value);
}

export const countText = (count: number) => count.toLocaleString("en");
export const secondsText = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)}s`;
export const withArrow = (label: string) => label.replace(" -> ", " → ");
