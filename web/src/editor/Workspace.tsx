/** The canvas and the outline of the current layer, joined to the store. */

import { useEffect, useMemo } from "react";
import { usePreviewMarks } from "../animator/previewing";
import { Canvas } from "../canvas/Canvas";
import type { CanvasHandle } from "../canvas/contract";
import { Outline } from "../canvas/Outline";
import { useReadings } from "../debugger/readings";
import { useFollowing, useMarks } from "../debugger/Stage";
import { useDebugger } from "../debugger/store";
import { useFound } from "../explore/exploring";
import type { LayerView } from "../graph/types";
import { Presets } from "../panels/Presets";
import { playedLayer } from "../play/playing";
import { TreeView } from "../tree/TreeView";
import { useRows, ViewButton } from "../tree/ViewButton";
import { IconButton } from "../ui/IconButton";
import { place } from "./branches";
import { COMMANDS, itemOf, openCanvasMenu } from "./commands";
import { GESTURES } from "./gestures";
import { marksOf } from "./marks";
import { editor, goTo, select, toggleFold, update, useEditor, useProblems } from "./store";

function useLook(layer: LayerView) {
  const problems = useProblems();
  const found = useFound(layer);
  const selection = useEditor((state) => state.selection);
  const folds = useEditor((state) => state.folded);
  const folded = useMemo(() => new Set(folds), [folds]);
  return {
    marks: useMemo(
      () => marksOf([...problems, ...found], layer, folded),
      [problems, found, layer, folded],
    ),
    selection: useMemo(() => new Set(selection), [selection]),
    folded,
    onFold: toggleFold,
  };
}

export function LayerOutline({ layer }: { layer: LayerView }) {
  const onSelect = (ids: string[]) => (ids.length === 1 && ids[0] ? goTo(ids[0]) : select(ids));
  return <Outline layer={layer} onSelect={onSelect} {...useLook(layer)} />;
}

function holdCanvas(canvas: CanvasHandle | null): void {
  update({ canvas });
}

function useRevealing(): void {
  const revealing = useEditor((state) => state.revealing);
  const canvas = useEditor((state) => state.canvas);
  useEffect(() => {
    if (!revealing || !canvas) return undefined;
    // A canvas that has just appeared takes a frame to find its size.
    const timer = setTimeout(() => {
      canvas.reveal(revealing);
      update({ revealing: null });
    }, 40);
    return () => clearTimeout(timer);
  }, [revealing, canvas]);
}

function Palette({ layer }: { layer: LayerView }) {
  const state = useEditor(({ selection }) => layer.states.find(({ id }) => id === selection[0]));
  const button = (name: keyof typeof COMMANDS, pressed?: boolean) => (
    <IconButton
      key={name}
      {...itemOf(COMMANDS[name])}
      text={name.charAt(0).toUpperCase() + name.slice(1)}
      pressed={pressed}
      onClick={COMMANDS[name].run}
    />
  );
  return (
    <div className="floating tools" role="toolbar" aria-label="Palette">
      {(["sequence", "fallback", "utility", "task"] as const).map((name) => button(name))}
      <hr />
      {(["repeat", "retry", "cooldown"] as const).map((key) =>
        button(key, state !== undefined && state[key] !== null),
      )}
      <hr />
      <IconButton {...itemOf(COMMANDS.connect)} onClick={COMMANDS.connect.run} />
      <ViewButton layer={layer} />
    </div>
  );
}

function Tools({ layer }: { layer: LayerView }) {
  const tools = [
    [COMMANDS.addState, "State"],
    [COMMANDS.connect, "Transition"],
    [COMMANDS.group, "Group"],
    [COMMANDS.arrange, "Arrange"],
  ] as const;
  return (
    <div className="floating tools" role="toolbar" aria-label="Tools">
      {tools.map(([command, text]) => (
        <IconButton key={text} {...itemOf(command)} text={text} onClick={command.run} />
      ))}
      <ViewButton layer={layer} />
    </div>
  );
}

export function Workspace({ layer }: { layer: LayerView }) {
  const renaming = useEditor((state) => state.renaming);
  const draft = useEditor((state) => state.draft?.corner ?? null);
  const isOnlyLayer = useEditor((state) => state.snapshot?.graph.layers.length === 1);
  const look = useLook(layer);
  const playing = useDebugger((state) => playedLayer(state, layer.id));
  const [debugged, previewed] = [useMarks(playing), usePreviewMarks(layer)];
  const played = previewed.size ? previewed : debugged;
  const leader = useEditor((state) => state.snapshot?.controller?.keys[layer.id]?.sync);
  // The view stays still under what is being edited.
  const followed = useFollowing(
    look.selection.size || draft ? undefined : playing,
    useEditor((state) => state.canvas),
  );
  const marks = useMemo(() => {
    const errors = [...look.marks].filter(([, { tone }]) => tone === "error");
    return played.size ? new Map([...look.marks, ...played, ...errors]) : look.marks;
  }, [look.marks, played]);
  const isRows = useRows(layer);
  const readings = useReadings(isRows ? playing : undefined);
  useRevealing();
  if (isRows) {
    const editing = { ...GESTURES, renaming, place };
    const shown = { ...look, layer, marks, readings, followed, editing };
    return (
      <TreeView {...shown} onSelect={select} onMenu={openCanvasMenu}>
        <Palette layer={layer} />
        {!layer.states.length && (
          <div className="welcome">
            <h2>Add a node from the palette</h2>
            <p>The next one goes inside the sequence, fallback or utility that is selected.</p>
          </div>
        )}
      </TreeView>
    );
  }
  return (
    <Canvas
      ref={holdCanvas}
      layer={layer}
      {...look}
      marks={marks}
      onSelect={select}
      onMenu={openCanvasMenu}
      viewport={editor().viewports[layer.id]}
      onViewport={(viewport) =>
        update({ viewports: { ...editor().viewports, [layer.id]: viewport } })
      }
      editing={{ ...GESTURES, renaming, draft }}
    >
      <Tools layer={layer} />
      {typeof leader === "string" && (
        <div className="welcome">
          <h2>This layer follows {leader}</h2>
          <p>Choose on the right what it plays in each of those states.</p>
        </div>
      )}
      {!layer.states.length && !draft && !leader && (
        <div className="welcome">
          <h2>Double-click to add a state</h2>
          <p>Then drag from its edge to connect it to another.</p>
          {isOnlyLayer && <Presets />}
        </div>
      )}
    </Canvas>
  );
}
