import { useEffect } from "react";
import { classes } from "../ui/classes";
import { isTyping, keysOf } from "../ui/keys";
import { hasOverlay, Overlays } from "../ui/overlays";
import { jump, scrubTo, stepGame, toggleMarks, togglePause } from "./actions";
import { Banners, Bar } from "./Bar";
import { Breakpoints } from "./Breakpoints";
import { Crowd } from "./Crowd";
import { Details } from "./Details";
import { connect } from "./following";
import type { Source } from "./source";
import { Stage } from "./Stage";
import { current, cursorOf, isLive, layerOf, update, useDebugger } from "./store";
import { TimelinePanel } from "./TimelinePanel";
import "./debugger.css";
import "./timeline.css";

const KEYS: Record<string, () => unknown> = {
  " ": togglePause,
  S: () => isLive(current()) && stepGame(),
  M: toggleMarks,
  ArrowLeft: () => scrubTo(cursorOf(current()) - 1),
  ArrowRight: () => scrubTo(cursorOf(current()) + 1),
  "Shift+ArrowLeft": () => jump(-1),
  "Shift+ArrowRight": () => jump(1),
  Home: () => scrubTo(0),
  End: () => scrubTo(Infinity),
  Escape: () => update({ selected: null }),
};

function onKeyDown(event: KeyboardEvent): void {
  const run = KEYS[keysOf(event)];
  const isOnControl = event.target instanceof Element && event.target.matches(":focus-visible");
  if (!run || isTyping(event) || hasOverlay() || (event.key === " " && isOnControl)) return;
  event.preventDefault();
  run();
}

export function DebuggerPage({ source }: { source: Source }) {
  const state = useDebugger();
  const { look, chart, link, isPlaying } = state;
  const layer = layerOf(state);
  useEffect(() => {
    connect(source);
    window.addEventListener("keydown", onKeyDown);
  }, [source]);
  const isMoving = link === "open" && (isPlaying || look?.status.paused === false);
  return (
    <div className={classes("page debugger", isMoving && "moving")} aria-busy={!look}>
      {look && <Bar look={look} />}
      <Banners />
      {look && !chart && <p className="note">The world has no population yet.</p>}
      {look && chart && layer && (
        <div className="columns">
          {look.census && (
            <aside className="side left" aria-label="Crowd">
              <div className="scroll">
                <Crowd look={look} layer={layer} />
              </div>
              {isLive(state) && <Breakpoints look={look} />}
            </aside>
          )}
          <main>
            <Stage key={chart.population} layer={layer} />
            {look.timeline && <TimelinePanel look={look} chart={chart} timeline={look.timeline} />}
          </main>
          <Details look={look} chart={chart} layer={layer} />
        </div>
      )}
      <Overlays />
    </div>
  );
}
