/** An input whose text was refused keeps that text, and holds the reason as its own validity. */

import { Refusal } from "../connection/channel";

export function refusedInput(): HTMLInputElement | null {
  return document.querySelector(":is(input, textarea):invalid");
}

/** Anything but a refusal is a fault, and goes on up. */
export function markRefused(input: HTMLInputElement | HTMLTextAreaElement, error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
  input.setCustomValidity(error.message);
}
