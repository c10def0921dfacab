/** The top bar, and the banners beneath it. */

import { Pause, Pencil, Play, StepForward } from "lucide-react";
import { iconOf } from "../panels/LayerTabs";
import { ThemeButton } from "../theme/theme";
import { Brand } from "../ui/Brand";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { stepGame, togglePause } from "./actions";
import { FollowButton } from "./ProcessBar";
import type { Look } from "./protocol";
import { hitOf, layerOf, update, useDebugger } from "./store";
import { countText, withArrow } from "./text";

const NOUNS = { live: "Debugger", recording: "Recording", report: "Report" };

function Tabs() {
  const state = useDebugger();
  const shown = layerOf(state);
  return (
    <nav className="tabs" role="tablist" aria-label="Layers">
      {state.chart?.layers.map((layer) => {
        const Icon = iconOf(layer);
        return (
          <div key={layer.id} className={classes("tab", layer === shown && "current")}>
            <button
              role="tab"
              aria-selected={layer === shown}
              onClick={() => update({ layer: layer.id, selected: null })}
            >
              <Icon size={14} />
              <span className="text">{layer.name}</span>
            </button>
          </div>
        );
      })}
    </nav>
  );
}

export function Condition({ look: { status } }: { look: Look }) {
  const link = useDebugger((state) => state.link);
  const hit = useDebugger(hitOf);
  const searched = useDebugger((state) => state.searched);
  let [tone, text] = status.paused ? ["warning", "Paused"] : ["taken", "Running"];
  if (status.over) text = "Ended";
  if (searched !== null) text = "Searching";
  else if (hit) [tone, text] = ["error", `Stopped at ${withArrow(hit.label)}`] as [string, string];
  else if (status.mode !== "live") return null;
  if (link !== "open") [tone, text] = ["muted", link === "closed" ? "Gone" : "Waiting"];
  return (
    <span className={`condition tone-${tone}`} data-testid="condition">
      <span className="dot" />
      <span className="text">{text}</span>
      <span className="aside">tick {countText(searched ?? hit?.tick ?? status.newest)}</span>
    </span>
  );
}

export function Bar({ look }: { look: Look }) {
  const isPlaying = useDebugger((state) => state.isPlaying);
  const { status, population = "" } = look;
  const isLive = status.mode === "live";
  const isMoving = isLive ? !status.paused : isPlaying;
  const edit = () => window.open(`?edit=${encodeURIComponent(population)}`, `edit ${population}`);
  return (
    <header className="top-bar">
      <title>{`${population} – Tickwise ${NOUNS[status.mode].toLowerCase()}`}</title>
      <div className="identity">
        <Brand />
        <h1 className="text">{population || "Tickwise"}</h1>
        <span className="aside">{NOUNS[status.mode]}</span>
      </div>
      <Tabs />
      <div className="actions">
        <Condition look={look} />
        <button
          className={classes("run", !isMoving && "primary")}
          title="Space"
          onClick={togglePause}
        >
          {isMoving ? <Pause size={14} /> : <Play size={14} />}
          {isMoving ? "Pause" : isLive ? "Resume" : "Play"}
        </button>
        {isLive && (
          <IconButton icon={StepForward} label="Step" text="Step" keys="S" onClick={stepGame} />
        )}
        <hr />
        {status.editable.includes(population) && (
          <IconButton icon={Pencil} label="Edit the asset" text="Edit" onClick={edit} />
        )}
        {isLive && <FollowButton />}
        <ThemeButton />
      </div>
    </header>
  );
}

export function Banners() {
  const link = useDebugger((state) => state.link);
  const isPlay = useDebugger((state) => state.look?.status.play !== undefined);
  const notice = useDebugger((state) => state.look?.status.notice);
  const note = useDebugger((state) => state.look?.status.note);
  return (
    <>
      {link === "closed" && !isPlay && (
        <div className="banner tone-error" role="alert">
          <span>The program has ended. Start it again, and open the address that it prints.</span>
        </div>
      )}
      {link === "stalled" && isPlay && (
        <div className="banner tone-warning" role="alert">
          <span>A tick has not ended. Look for a loop in your logic that never returns.</span>
        </div>
      )}
      {link === "stalled" && !isPlay && (
        <div className="banner tone-warning" role="alert">
          <span>
            Waiting for the game to call <code>world.tick()</code> or{" "}
            <code>world.debugger.serve()</code>.
          </span>
        </div>
      )}
      {note && link !== "closed" && (
        <div className="banner tone-warning" role="status" data-testid="note">
          <span>{withArrow(note)}</span>
        </div>
      )}
      {notice?.failed && (
        <div className="banner tone-error" role="alert">
          <pre>{notice.text}</pre>
        </div>
      )}
    </>
  );
}
