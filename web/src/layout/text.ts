/** Measures text in the diagram's font, so that shapes have their sizes before they are drawn. */

import type { Caption } from "../graph/describe";

const FAMILY = "Inter, system-ui, sans-serif";
export const FONTS = {
  name: `600 14px ${FAMILY}`,
  lead: `600 12px ${FAMILY}`,
  rest: `400 12px ${FAMILY}`,
};
/** Between a caption's lead and its rest. */
export const CAPTION_GAP = 6;
// No shape is wide enough for more, and a name may be megabytes long.
const MAX_CHARACTERS = 120;

const pen = document.createElement("canvas").getContext("2d");

export function textWidth(text: string, font: string): number {
  if (!pen) return text.length * 8;
  pen.font = font;
  return pen.measureText(text).width;
}

export function shorten(text: string, font: string, limit: number): string {
  if (text.length <= MAX_CHARACTERS && textWidth(text, font) <= limit) return text;
  let kept = text.slice(0, MAX_CHARACTERS);
  while (kept && textWidth(`${kept}…`, font) > limit) kept = kept.replace(/.$/su, "");
  return `${kept.trimEnd()}…`;
}

export interface FittedCaption extends Caption {
  width: number;
}

export function fitCaption(caption: Caption, limit: number): FittedCaption {
  const lead = shorten(caption.lead, FONTS.lead, caption.rest ? limit * 0.7 : limit);
  const used = textWidth(lead, FONTS.lead) + (lead && caption.rest ? CAPTION_GAP : 0);
  const rest = shorten(caption.rest, FONTS.rest, limit - used);
  return { lead, rest, width: Math.ceil(used + textWidth(rest, FONTS.rest)) };
}
