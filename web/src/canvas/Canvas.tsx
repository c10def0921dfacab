/** One layer as a statechart. It knows nothing of the editor's store, so any page can show it. */

import { Background, ReactFlow, ReactFlowProvider, ViewportPortal } from "@xyflow/react";
import { useReactFlow, useViewportStore, type NodeChangeset } from "@xyflow/react";
import { useImperativeHandle, useMemo, useRef, type MouseEvent } from "react";
import { CELL } from "../layout/geometry";
import { cardAt, type Scene } from "../layout/scene";
import { useScene } from "../layout/useScene";
import { classes } from "../ui/classes";
import { NameInput } from "../ui/NameInput";
import { useLatest } from "../ui/useLatest";
import { browsingProps } from "./browsing";
import type { CanvasProps, Spot } from "./contract";
import { Navigation } from "./Navigation";
import { NodeActionsContext, StateNode, type StateNodeType } from "./StateNode";
import { MIN_ZOOM, openingView, READABLE_ZOOM, useCamera } from "./useCamera";
import { useMoving } from "./useMoving";
import { useNodes } from "./useNodes";
import { useWiring } from "./useWiring";
import { CROWDED } from "./useNearby";
import { Wires } from "./Wires";

const NODE_TYPES = { state: StateNode };
const SNAP: [number, number] = [CELL, CELL];
const MULTI_SELECT = ["Shift", "Meta", "Control"];
const PAN_BUTTONS = [0, 1];

export function Canvas(props: CanvasProps) {
  return <LayerCanvas key={props.layer.id} {...props} />;
}

function LayerCanvas(props: CanvasProps) {
  const scene = useScene(props.layer, props.folded);
  const frame = useRef<HTMLDivElement>(null);
  return (
    <div className="canvas" ref={frame} aria-busy={!scene}>
      {scene ? (
        <ReactFlowProvider>
          <Flow {...props} scene={scene} frame={frame} />
        </ReactFlowProvider>
      ) : (
        <p className="waiting">Laying out {props.layer.states.length} states…</p>
      )}
      {props.children}
    </div>
  );
}

function transitionUnder({ target }: MouseEvent): string | undefined {
  const wire = target instanceof Element ? target.closest("[data-transition]") : null;
  return wire?.getAttribute("data-transition") ?? undefined;
}

function isOnDrawing({ target }: MouseEvent): boolean {
  return (
    target instanceof Element && !!target.closest(".react-flow__pane") && !target.closest("input")
  );
}

function Flow(props: CanvasProps & { scene: Scene; frame: { current: HTMLElement | null } }) {
  const { scene, marks, selection, editing } = props;
  const [selected] = selection;
  const flow = useReactFlow();
  const latest = useLatest(props);
  const camera = useCamera(scene);
  useImperativeHandle(props.ref, () => camera, [camera]);
  const isDistant = useViewportStore(({ transform }) => transform[2] < READABLE_ZOOM);
  const isRemote = useViewportStore(({ transform }) => transform[2] < READABLE_ZOOM / 2);
  const { moving, handlers } = useMoving(scene, editing);
  const { wiring, startWire } = useWiring(scene, editing);
  const target = moving?.parent ?? wiring?.target;
  const renaming = editing?.renaming ?? null;
  const nodes = useNodes(scene, { marks, selection, renaming, moving, target });
  const isEditable = editing !== undefined;
  const actions = useMemo(
    () => ({
      fold: (id: string) => latest.current.onFold(id),
      finishRenaming: async (id: string, name: string | null) =>
        latest.current.editing?.finishRenaming(id, name),
      startWire: isEditable ? startWire : undefined,
    }),
    [latest, isEditable, startWire],
  );

  const spotOf = (event: MouseEvent): Spot => {
    const screen = { x: event.clientX, y: event.clientY };
    const point = flow.screenToFlowPosition(screen, { snapToGrid: false });
    return { point, state: cardAt(scene, point)?.id ?? null };
  };
  const onClick = (event: MouseEvent) => {
    if (!isOnDrawing(event)) return;
    const id = transitionUnder(event) ?? spotOf(event).state;
    const others = [...selection].filter((other) => other !== id);
    if (!(event.shiftKey || event.metaKey || event.ctrlKey)) props.onSelect(id ? [id] : []);
    else if (id) props.onSelect(selection.has(id) ? others : [...others, id]);
  };
  const onDoubleClick = (event: MouseEvent) => {
    if (!isOnDrawing(event) || transitionUnder(event)) return;
    const spot = spotOf(event);
    const isOnNode = event.target instanceof Element && event.target.closest(".state-node");
    if (isOnNode && spot.state) editing?.startRenaming(spot.state);
    else editing?.startDraft(spot);
  };
  const onContextMenu = (event: MouseEvent) => {
    if (!props.onMenu || !isOnDrawing(event)) return;
    event.preventDefault();
    const spot = spotOf(event);
    props.onMenu(
      { x: event.clientX, y: event.clientY },
      transitionUnder(event) ?? spot.state,
      spot,
    );
  };
  // Clicks select above, for transitions too. React Flow selects only with its rubber band.
  const isBanding = useRef(false);
  const onNodesChange = (changes: NodeChangeset<StateNodeType>) => {
    if (!isBanding.current) return;
    props.onSelect(changes.applyTo(nodes).flatMap((node) => (node.selected ? [node.id] : [])));
  };
  const onInit = () => {
    const { clientWidth = 0, clientHeight = 0 } = props.frame.current ?? {};
    void flow.setViewport(
      props.viewport ?? openingView(scene, clientWidth, clientHeight, selected),
    );
  };

  return (
    <NodeActionsContext value={actions}>
      <ReactFlow
        className={classes(
          "diagram",
          isDistant && "distant",
          isRemote && "remote",
          wiring && "wiring",
          moving?.parent === null && "to-top",
        )}
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        nodesDraggable={isEditable}
        nodesConnectable={false}
        nodesFocusable={false}
        selectNodesOnDrag={false}
        elevateNodesOnSelect={false}
        onlyRenderVisibleElements={scene.placed.size > CROWDED}
        disableKeyboardA11y
        snapToGrid
        snapGrid={SNAP}
        nodeDragThreshold={3}
        minZoom={MIN_ZOOM}
        maxZoom={2.5}
        panOnDrag={PAN_BUTTONS}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        multiSelectionKeyCode={MULTI_SELECT}
        attributionPosition="bottom-center"
        onSelectionStart={() => (isBanding.current = true)}
        onSelectionEnd={() => (isBanding.current = false)}
        onMoveEnd={(_, viewport) => props.onViewport?.(viewport)}
        {...{ onInit, onClick, onDoubleClick, onContextMenu, onNodesChange }}
        {...handlers}
        {...browsingProps(props, camera)}
      >
        {!isDistant && <Background gap={2 * CELL} size={1.5} />}
        <ViewportPortal>
          <Wires {...{ scene, moving, wiring, marks, selection }} startWire={actions.startWire} />
          {editing?.draft && (
            <div className="draft nopan" style={{ left: editing.draft.x, top: editing.draft.y }}>
              <NameInput
                key={`${editing.draft.x} ${editing.draft.y}`}
                label="Name of the new state"
                name=""
                onDone={editing.finishDraft}
              />
            </div>
          )}
        </ViewportPortal>
        <Navigation camera={camera} selected={selected} />
      </ReactFlow>
    </NodeActionsContext>
  );
}
