/** A scene as an SVG or PNG file that needs nothing else. */

import font from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { grow } from "../layout/geometry";
import type { Scene } from "../layout/scene";
import { StateShape } from "./shapes";
import { WireList } from "./Wires";

const MARGIN = 36;
/** Browsers refuse to make a bitmap much larger than this on a side. */
const MAX_PIXELS = 8192;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "opacity"];
const TYPE = ["font-family", "font-size", "font-weight", "text-anchor"];

function Picture({ scene }: { scene: Scene }) {
  const area = grow(scene.extent, MARGIN);
  const { x, y, width, height } = area;
  return (
    <svg className="diagram" width={width} height={height} viewBox={`${x} ${y} ${width} ${height}`}>
      <rect className="paper" {...area} />
      {[...scene.placed.values()].map(({ card, box }) => (
        <g key={card.id} transform={`translate(${box.x},${box.y})`}>
          <StateShape card={card} width={box.width} height={box.height} mark={undefined} />
        </g>
      ))}
      <WireList wires={scene.wires} marks={new Map()} selection={new Set()} />
    </svg>
  );
}

/** Drawing programs do not understand the theme's variables, so each shape gets plain values. */
function freezeStyles(svg: SVGSVGElement): void {
  for (const helper of svg.querySelectorAll(".halo, .reach")) helper.remove();
  const frozen = [...svg.querySelectorAll(":not(title)")].map((element) => {
    const style = getComputedStyle(element);
    const names = element instanceof SVGTextContentElement ? [...PAINT, ...TYPE] : PAINT;
    return { element, values: names.map((name) => [name, style.getPropertyValue(name)] as const) };
  });
  for (const { element, values } of frozen) {
    for (const [name, value] of values) element.setAttribute(name, value);
    for (const name of ["class", "data-transition"]) element.removeAttribute(name);
  }
}

export function sceneToSvg(scene: Scene): Blob {
  const stage = document.body.appendChild(document.createElement("div"));
  const root = createRoot(stage);
  try {
    flushSync(() => root.render(<Picture scene={scene} />));
    const svg = stage.querySelector("svg");
    if (!svg) throw new Error("The picture could not be drawn.");
    freezeStyles(svg);
    const style = document.createElementNS(svg.namespaceURI, "style");
    style.textContent = `@font-face{font-family:Inter;font-weight:100 900;src:url(${font})}`;
    const copy = svg.cloneNode(true);
    copy.insertBefore(style, copy.firstChild);
    // XML has no way to write most control characters.
    const text = new XMLSerializer().serializeToString(copy).replace(/[^\P{Cc}\n]/gu, "\uFFFD");
    return new Blob([text], { type: "image/svg+xml" });
  } finally {
    root.unmount();
    stage.remove();
  }
}

export async function sceneToPng(scene: Scene): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(sceneToSvg(scene));
  await image.decode();
  const scale = Math.min(2, MAX_PIXELS / Math.max(image.width, image.height));
  const bitmap = new OffscreenCanvas(image.width * scale, image.height * scale);
  bitmap.getContext("2d")?.drawImage(image, 0, 0, bitmap.width, bitmap.height);
  URL.revokeObjectURL(image.src);
  return bitmap.convertToBlob({ type: "image/png" });
}
