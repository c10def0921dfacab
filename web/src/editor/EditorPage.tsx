import { useEffect, type ReactNode } from "react";
import { PreviewPanel } from "../animator/PreviewPanel";
import { Clips, Parameters } from "../animator/tables";
import { useTimeKeys } from "../debugger/keys";
import { useDebugger } from "../debugger/store";
import { ExplorePanel } from "../explore/ExplorePanel";
import { Inspector } from "../inspector/Inspector";
import { Banner } from "../panels/Banner";
import { DataPanel } from "../panels/DataPanel";
import { Manifests } from "../panels/Manifests";
import { Presets } from "../panels/Presets";
import { Problems } from "../panels/Problems";
import { TopBar } from "../panels/TopBar";
import { PlayBar, PlayedActor, PlayedScripts, PlayedTimeline } from "../play/panels";
import { CAN_PLAY, usePlaying } from "../play/playing";
import { classes } from "../ui/classes";
import { Overlays } from "../ui/overlays";
import { useShortcuts } from "./commands";
import { connect, hasUnsavedWork } from "./document";
import { layerOf, update, useEditor, useIsController, type Side } from "./store";
import { LayerOutline, Workspace } from "./Workspace";
import "./editor.css";

const SIDES: Side[] = ["Outline", "Data", "Manifests"];
const AT_REST: Side[] = CAN_PLAY ? [...SIDES, "Explore"] : SIDES;
const CONTROLLER_SIDES: Side[] = ["Outline", "Parameters", "Clips"];

function SideBar() {
  const usual = useIsController() ? CONTROLLER_SIDES : AT_REST;
  const sides = usePlaying() ? [...SIDES, "Actor" as const] : usual;
  const side = useEditor((state) => (sides.includes(state.side) ? state.side : "Outline"));
  const layer = useEditor(layerOf);
  return (
    <aside className="side left" aria-label="Graph">
      <h2 className="unseen">{side}</h2>
      <div className="segments" role="tablist">
        {sides.map((name) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === side}
            onClick={() => update({ side: name })}
          >
            {name}
          </button>
        ))}
      </div>
      <div className="scroll">
        {side === "Outline" && layer && <LayerOutline layer={layer} />}
        {side === "Data" && <DataPanel />}
        {side === "Manifests" && <Manifests />}
        {side === "Explore" && <ExplorePanel />}
        {side === "Parameters" && <Parameters />}
        {side === "Clips" && <Clips />}
        {side === "Actor" && <PlayedActor />}
      </div>
    </aside>
  );
}

function NoLayers() {
  return (
    <div className="canvas">
      <div className="welcome">
        <h2>There are no layers yet</h2>
        <button className="primary" onClick={() => update({ draftLayer: "machine" })}>
          Add a layer
        </button>
        <Presets />
      </div>
    </div>
  );
}

function warnOfUnsavedWork(event: BeforeUnloadEvent): void {
  if (hasUnsavedWork()) event.preventDefault();
}

/** Apart from the page, so that waiting for the server draws nothing else again. */
function Frame({ children }: { children: ReactNode }) {
  const isBusy = useEditor((state) => state.unanswered > 0);
  const isPlaying = usePlaying();
  const isMoving = useDebugger((state) => state.look?.status.paused === false);
  return (
    <div
      className={classes("page", isPlaying && "debugger playing", isMoving && "moving")}
      aria-busy={isBusy}
    >
      {children}
    </div>
  );
}

export function EditorPage() {
  const isOpen = useEditor((state) => state.snapshot !== null);
  const layer = useEditor(layerOf);
  const isController = useIsController();
  useShortcuts();
  useTimeKeys();
  useEffect(() => {
    connect();
    window.addEventListener("beforeunload", warnOfUnsavedWork);
  }, []);
  return (
    <Frame>
      {isOpen && <TopBar />}
      <Banner />
      {isOpen && (
        <div className="columns">
          <SideBar />
          <main>
            <div className="stage">
              <PlayBar />
              {layer ? <Workspace layer={layer} /> : <NoLayers />}
              <PlayedScripts />
              {isController && <PreviewPanel />}
              <Problems />
            </div>
            <PlayedTimeline />
          </main>
          <Inspector />
        </div>
      )}
      <Overlays />
    </Frame>
  );
}
