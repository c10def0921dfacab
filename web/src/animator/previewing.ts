/** Keeps time for the animator that the server runs on the edited controller. */

import { useMemo } from "react";
import { create } from "zustand";
import { Channel } from "../connection/channel";
import { explain } from "../editor/document";
import { editor, useEditor } from "../editor/store";
import type { LayerView, Mark, Marks } from "../graph/types";
import type { PreviewFrame, SheetView } from "./protocol";

export const FRAME_SECONDS = 1 / 60;
/** A page that was hidden or busy goes on from where it was. */
const LONGEST_STEP = 0.1;

export const usePreview = create(() => ({
  frame: null as PreviewFrame | null,
  sheet: null as SheetView | null,
  isRunning: false,
  speed: 1,
}));

const channel = new Channel("preview");
let isOpen = false;
let isConnected = false;
let runs = 0;

export const isController = () => editor().snapshot?.controller !== undefined;

export async function ask(method: string, params?: object): Promise<void> {
  const frame = await channel.request<PreviewFrame | null>(method, params).catch(explain);
  usePreview.setState(frame === undefined ? { isRunning: false } : { frame });
}

export const setParameters = (values: Record<string, number | boolean>) => ask("set", { values });

export function stepPreview(): void {
  usePreview.setState({ isRunning: false });
  void ask("advance", { seconds: FRAME_SECONDS });
}

export async function togglePreview(): Promise<void> {
  const run = ++runs;
  usePreview.setState(({ isRunning }) => ({ isRunning: !isRunning }));
  for (let last = performance.now(); ;) {
    await new Promise(requestAnimationFrame);
    const [{ isRunning, speed }, now] = [usePreview.getState(), performance.now()];
    if (!isRunning || run !== runs) return;
    const seconds = Math.min((now - last) / 1000, LONGEST_STEP) * speed;
    last = now;
    await ask("advance", { seconds });
  }
}

/** The sheet is chosen by the names of the clips, and is looked for again when those change. */
let clips: string | undefined;

async function refresh(): Promise<void> {
  const { controller, compiled } = editor().snapshot ?? {};
  const names = JSON.stringify(controller?.clips.map(({ name }) => name));
  if (compiled && names !== clips) {
    clips = names;
    const sheet = await channel.request<SheetView | null>("sheet").catch(explain);
    usePreview.setState({ sheet: sheet ?? null });
  }
  await ask("advance", { seconds: 0 });
}

export function openPreview(): void {
  if (isOpen) return;
  isOpen = true;
  channel.open({
    onNews: () => undefined,
    onStatus: (status) => {
      isConnected = status;
      if (status) void refresh();
    },
  });
  useEditor.subscribe(({ snapshot }, before) => {
    if (isConnected && snapshot?.revision !== before.snapshot?.revision) void refresh();
  });
}

/** The states that the preview is in. It changes only when the drawing would. */
export function usePreviewMarks(layer: LayerView): Marks {
  const shown = usePreview(({ frame }) => {
    const playing = frame?.layers.find(({ name }) => name === layer.name);
    if (!playing) return "[]";
    const { state, leaving, time, samples } = playing;
    const phase = samples.length === 1 && !leaving ? samples[0]?.phase : time % 1;
    return JSON.stringify([state, leaving, Math.round((phase ?? 0) * 20) / 20]);
  });
  return useMemo(() => {
    const [state, leaving, progress = 0] = JSON.parse(shown) as [string?, string?, number?];
    const marks = new Map<string, Mark>();
    for (const { id, path } of layer.states) {
      if (path === state) marks.set(id, { tone: "active", progress });
      else if (state?.startsWith(`${path}.`)) marks.set(id, { tone: "active" });
      else if (path === leaving) marks.set(id, { tone: "paused", badge: "fading out" });
    }
    return marks;
  }, [shown, layer]);
}
