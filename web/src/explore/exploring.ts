/** The page's end of `tickwise.editor.explorer`. */

import { useMemo } from "react";
import { create } from "zustand";
import { Channel } from "../connection/channel";
import type { Problem } from "../editor/protocol";
import { editor, goTo, useEditor } from "../editor/store";
import type { LayerView } from "../graph/types";
import { usePlaying } from "../play/playing";

export interface Finding {
  kind: "always" | "fault" | "dead-end" | "unreached";
  message: string;
  /** For each state concerned, the ids from the top of its layer down to it. */
  states: string[][];
}

export interface Result {
  fingerprint: string;
  complete: boolean;
  situations: number;
  findings: Finding[];
  reasons: string[];
  proved: string[];
  notSeen: string[];
  assumptions: string[];
}

/** By the name of the command's option, with a line for each value. */
export type Form = Record<string, string>;

/** At most one of these is set. */
interface Search {
  progress?: { share: number; situations: number };
  result?: Result;
  error?: string;
}

export const useSearch = create<Search>(() => ({}));
const show = (search: Search) => useSearch.setState(search, true);
const showFailure = (error: unknown) => show({ error: (error as Error).message });

const channel = new Channel("explore");
let connected: Promise<void> | undefined;

function connect(): Promise<void> {
  return new Promise((resolve) => {
    const onStatus = (isOpen: boolean) => {
      if (isOpen) resolve();
      else if (useSearch.getState().progress) show({ error: "The connection was lost." });
    };
    channel.open({ onStatus, onNews: (_, search) => show(search as Search) });
  });
}

export async function start(form: Form): Promise<void> {
  show({ progress: { share: 0, situations: 0 } });
  await (connected ??= connect());
  await channel.request("start", { form }).catch(showFailure);
}

/** If the request is lost, so is the connection, and that ends the search too. */
export const stop = () => void channel.request("stop").catch(() => undefined);

export const clear = () => show({});

export async function debug(finding: number): Promise<void> {
  // A browser lets a tab be opened only at the click, and a long recording takes time to play.
  const tab = window.open();
  try {
    const address = await channel.request<string>("debug", { finding });
    if (!tab) return;
    tab.opener = null;
    tab.location.href = address;
  } catch (error) {
    tab?.close();
    showFailure(error);
  }
}

function subjectsIn(layer: LayerView, { states }: Finding): string[] {
  const shown = new Set(layer.states.map(({ id }) => id));
  return states.flatMap((chain) => chain.findLast((id) => shown.has(id)) ?? []);
}

/** Selects one of its states, in the layer that is shown if it has one there. */
export function visit(finding: Finding): void {
  const { snapshot, layerId } = editor();
  const layers = snapshot?.graph.layers ?? [];
  const [subject] = [...layers.filter(({ id }) => id === layerId), ...layers].flatMap((layer) =>
    subjectsIn(layer, finding),
  );
  if (subject) goTo(subject);
}

/** Whether the graph still means what it did when this was found. */
export function useIsCurrent(result: Result | undefined): boolean {
  return useEditor((state) => state.snapshot?.compiled?.fingerprint === result?.fingerprint);
}

/** The findings as problems of this layer's states, for marking them. Play has its own marks. */
export function useFound(layer: LayerView): Problem[] {
  const result = useSearch((search) => search.result);
  const [isCurrent, isPlaying] = [useIsCurrent(result), usePlaying()];
  return useMemo(() => {
    const findings = result && isCurrent && !isPlaying ? result.findings : [];
    return findings.flatMap((finding) => {
      const isUnreached = finding.kind === "unreached";
      return subjectsIn(layer, finding).map((subject): Problem => ({
        severity: isUnreached ? "warning" : "error",
        code: isUnreached ? "unreachable-state" : finding.kind,
        message: finding.message,
        hint: "",
        where: "",
        layer: layer.id,
        subject,
        field: "",
      }));
    });
  }, [result, isCurrent, isPlaying, layer]);
}
