import { MiniMap, Panel, useReactFlow, useViewportStore } from "@xyflow/react";
import { Focus, Map as MapIcon, Maximize, Minus, Plus } from "lucide-react";
import { memo } from "react";
import { IconButton } from "../ui/IconButton";
import { classes } from "../ui/classes";
import { useStored } from "../ui/stored";
import type { CanvasHandle } from "./contract";
import { hueOf } from "./shapes";
import type { StateNodeType } from "./StateNode";

const MAP_SIZE = { width: 156, height: 104 };

function mapClass({ data: { card, mark }, selected }: StateNodeType): string {
  const tone = mark && `marked tone-${mark.tone}`;
  return classes(
    card.children.length ? "group" : "leaf",
    hueOf(card),
    tone,
    selected && "selected",
  );
}

function ZoomLevel() {
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  return <span className="zoom-level">{percent}%</span>;
}

interface NavigationProps {
  camera: CanvasHandle;
  selected: string | undefined;
}

/** The zoom buttons and the minimap. */
export const Navigation = memo(function Navigation({ camera, selected }: NavigationProps) {
  const [hasMap, setHasMap] = useStored("minimap", true);
  const flow = useReactFlow();
  return (
    <>
      <Panel position="bottom-left" className="floating">
        <IconButton icon={Minus} label="Zoom out" keys="-" onClick={() => camera.zoom(-1)} />
        <ZoomLevel />
        <IconButton icon={Plus} label="Zoom in" keys="+" onClick={() => camera.zoom(1)} />
        <IconButton icon={Maximize} label="Fit to window" keys="F" onClick={camera.fit} />
        <IconButton
          icon={Focus}
          label="Go to the selection"
          keys="Shift+F"
          disabled={!selected}
          onClick={() => selected && camera.reveal(selected)}
        />
        <IconButton
          icon={MapIcon}
          label="Minimap"
          pressed={hasMap}
          onClick={() => setHasMap(!hasMap)}
        />
      </Panel>
      {hasMap && camera.scene.placed.size > 0 && (
        <MiniMap
          pannable
          zoomable
          {...MAP_SIZE}
          nodeClassName={mapClass}
          nodeBorderRadius={10}
          onClick={(_, { x, y }) => void flow.setCenter(x, y, { zoom: flow.getZoom() })}
        />
      )}
    </>
  );
});
