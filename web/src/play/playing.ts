/** Starts and stops the editor's own world, and keeps its view in step with the editor's. */

import { command } from "../debugger/actions";
import { connect, forget } from "../debugger/following";
import { servedSource } from "../debugger/source";
import * as debugged from "../debugger/store";
import { editor, goTo, showLayer, update, useEditor } from "../editor/store";

/** An editor that a debugger has opened has that game instead. */
export const CAN_PLAY = !new URLSearchParams(location.search).has("edit");

let connected: Promise<void> | undefined;

export const isPlaying = () => debugged.current().look !== null;

export function usePlaying(): boolean {
  return debugged.useDebugger((state) => state.look !== null);
}

/** The layer that plays under the id of the one that is edited. A subtree has none. */
export function playedLayer({ chart }: debugged.DebuggerState, id: string | undefined) {
  return chart?.layers.find((layer) => layer.id === id);
}

function shareSelection(): void {
  const tell = ({ layerId, selection } = editor()) => {
    const shared = { layer: layerId, selected: selection.at(-1) ?? null };
    const { layer, selected } = debugged.current();
    if (layer !== shared.layer || selected !== shared.selected) debugged.update(shared);
  };
  tell();
  useEditor.subscribe((state) => tell(state));
  debugged.useDebugger.subscribe(({ layer, selected }, before) => {
    if (layer && layer !== before.layer && layer !== editor().layerId) showLayer(layer);
    else if (selected && selected !== before.selected && !editor().selection.includes(selected))
      goTo(selected);
  });
}

function open(): Promise<void> {
  const source = servedSource("play");
  forget();
  shareSelection();
  return new Promise((resolve) => {
    // The server stops playing when its page has gone, so a new connection has nothing to show.
    const onStatus = (isOpen: boolean) => (isOpen ? resolve() : forget());
    connect({ ...source, open: () => source.open(onStatus) });
  });
}

async function start(): Promise<void> {
  await (connected ??= open());
  if (!(await command("start"))) return;
  debugged.update({ link: "open" });
  debugged.want({ tick: null });
  update({ side: "Actor" });
}

async function stop(): Promise<void> {
  forget();
  await command("stop");
}

export const togglePlay = () => (isPlaying() ? stop() : start());

export function restart(): void {
  debugged.want({ tick: null });
  void command("restart");
}
