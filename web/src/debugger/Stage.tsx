/** The canvas, coloured by the tick that is shown. */

import { CircleDot, CircleOff, Eye, EyeOff, LocateFixed, Users } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { Canvas } from "../canvas/Canvas";
import type { CanvasHandle } from "../canvas/contract";
import type { LayerView, Marks } from "../graph/types";
import type { Point } from "../layout/geometry";
import { TreeView } from "../tree/TreeView";
import { useRows, ViewButton } from "../tree/ViewButton";
import { IconButton } from "../ui/IconButton";
import { openMenu, type MenuItem } from "../ui/overlays";
import { useStored } from "../ui/stored";
import { breakpointFor, toggleBreakpoint, toggleMarks } from "./actions";
import {
  breakpointStyle,
  coolingMarks,
  crowdMarks,
  decisionMarks,
  leavesOf,
  markTasks,
  pathMarks,
  pausedMarks,
} from "./marks";
import type { Trigger } from "./protocol";
import { useReadings } from "./readings";
import { canBreak, current, toggled, update, useDebugger } from "./store";

/** The breakpoints that a state or a transition can have. */
export function triggersFor(
  layer: LayerView,
  subject: string,
): [label: string, trigger: Trigger][] {
  const state = layer.states.find(({ id }) => id === subject);
  if (!state) return [["it fires", { kind: "transition", subject }]];
  if (state.history) return [];
  const tasks = [...new Set(state.tasks.map(({ logic }) => logic))];
  return [null, ...tasks].flatMap((task): [string, Trigger][] => [
    [task ? `${task} enters` : "it is entered", { kind: "enter", subject, task }],
    [task ? `${task} exits` : "it is exited", { kind: "exit", subject, task }],
  ]);
}

export function breakItems(layer: LayerView, id: string | null): MenuItem[] {
  if (!id || !canBreak(current())) return [];
  return triggersFor(layer, id).map(([text, trigger]) => ({
    label: `${breakpointFor(trigger) ? "Do not break" : "Break"} when ${text}`,
    icon: breakpointFor(trigger) ? CircleOff : CircleDot,
    run: () => toggleBreakpoint(trigger),
  }));
}

function openBreakMenu(layer: LayerView, at: Point, id: string | null): void {
  const items = breakItems(layer, id);
  if (items.length) openMenu(at, items);
}

export function useMarks(layer: LayerView | undefined): Marks {
  const { look, chart, arrivals, showsMarks, showsCrowd } = useDebugger();
  return useMemo(() => {
    if (!layer) return new Map();
    const place = chart?.layers.indexOf(layer) ?? 0;
    const [moment, census] = [look?.moment?.layers[place], look?.census];
    if (showsCrowd && census) return crowdMarks(layer, census.counts[place] ?? [], census.size);
    if (!moment) return new Map();
    const marks = new Map([
      ...coolingMarks(moment),
      ...pausedMarks(layer, moment),
      ...pathMarks(layer, moment),
    ]);
    if (!showsMarks) return marks;
    markTasks(layer, moment, marks);
    return new Map([...marks, ...decisionMarks(layer, moment, arrivals[layer.id]?.layers[place])]);
  }, [layer, look, chart, arrivals, showsMarks, showsCrowd]);
}

/** Brings each new active state into view on the canvas, and returns its id. */
export function useFollowing(layer: LayerView | undefined, canvas: CanvasHandle | null) {
  const active = useDebugger(({ look, arrivals }) => {
    if (!layer) return undefined;
    const [now, then] = [look?.moment, arrivals[layer.id]].map((moment) =>
      moment?.layers.find(({ id }) => id === layer.id),
    );
    // Of a chart's leaves, the one that it entered last.
    const entered = then?.steps.flatMap((step) => step.entered).at(-1);
    const leaves = leavesOf(layer, now);
    return (leaves.find(({ path }) => path === entered) ?? leaves[0])?.id;
  });
  useEffect(() => {
    // A canvas that has just appeared takes a frame to find its size.
    const timer = setTimeout(() => active && canvas?.reveal(active), 40);
    return () => clearTimeout(timer);
  }, [active, canvas]);
  return active;
}

export function Stage({ layer }: { layer: LayerView }) {
  const { look, selected, folded, showsMarks, showsCrowd } = useDebugger();
  const [isFollowing, setFollowing] = useStored("follow", true);
  const [canvas, setCanvas] = useState<CanvasHandle | null>(null);
  const followed = useFollowing(isFollowing && !showsCrowd ? layer : undefined, canvas);
  const isRows = useRows(layer);
  const readings = useReadings(isRows && !showsCrowd ? layer : undefined);
  const shown = {
    layer,
    marks: useMarks(layer),
    selection: useMemo(() => new Set(selected ? [selected] : []), [selected]),
    onSelect: (ids: string[]) => update({ selected: ids.at(-1) ?? null }),
    folded: useMemo(() => new Set(folded), [folded]),
    onFold: (state: string) => update({ folded: toggled(folded, state) }),
    onMenu: (at: Point, id: string | null) => openBreakMenu(layer, at, id),
  };
  const tools = (
    <>
      <style>{breakpointStyle(look?.status.breakpoints ?? [], look?.population)}</style>
      <div className="floating tools" role="toolbar" aria-label="View">
        <IconButton
          icon={showsMarks ? Eye : EyeOff}
          label="Marks"
          text="Marks"
          keys="M"
          pressed={showsMarks}
          onClick={toggleMarks}
        />
        <IconButton
          icon={LocateFixed}
          label="Follow the active state"
          text="Follow"
          pressed={isFollowing}
          onClick={() => setFollowing(!isFollowing)}
        />
        {look?.census && (
          <IconButton
            icon={Users}
            label="Count the crowd"
            text="Crowd"
            pressed={showsCrowd}
            onClick={() => update({ showsCrowd: !showsCrowd })}
          />
        )}
        <ViewButton layer={layer} />
      </div>
    </>
  );
  if (isRows) return <TreeView {...{ ...shown, readings, followed }}>{tools}</TreeView>;
  return (
    <Canvas ref={setCanvas} {...shown}>
      {tools}
    </Canvas>
  );
}
