import { useEffect } from "react";
import { classes } from "../ui/classes";
import { Overlays } from "../ui/overlays";
import { Banners, Bar } from "./Bar";
import { Breakpoints } from "./Breakpoints";
import { Population } from "./Population";
import { Details } from "./Details";
import { connect } from "./following";
import { useTimeKeys } from "./keys";
import { ProcessBar } from "./ProcessBar";
import { Scripts } from "./Scripts";
import type { Source } from "./source";
import { Stage } from "./Stage";
import { canBreak, layerOf, useDebugger } from "./store";
import { TimelinePanel } from "./TimelinePanel";
import "./debugger.css";
import "./scripts.css";
import "./timeline.css";

export function DebuggerPage({ source }: { source: Source }) {
  const state = useDebugger();
  const { look, chart, link, isPlaying } = state;
  const layer = layerOf(state);
  useEffect(() => connect(source), [source]);
  useTimeKeys();
  const isMoving = link === "open" && (isPlaying || look?.status.paused === false);
  return (
    <div className={classes("page debugger", isMoving && "moving")} aria-busy={!look}>
      {look && <Bar look={look} />}
      <ProcessBar />
      <Banners />
      {look && !chart && <p className="note">The world has no population yet.</p>}
      {look && chart && layer && (
        <div className="columns">
          {look.census && (
            <aside className="side left" aria-label="Crowd">
              <h2 className="unseen">Crowd</h2>
              <div className="scroll">
                <Population look={look} layer={layer} />
              </div>
              {canBreak(state) && <Breakpoints look={look} />}
            </aside>
          )}
          <main>
            <div className="stage">
              <Stage key={chart.population} layer={layer} />
              <Scripts look={look} chart={chart} layer={layer} />
            </div>
            {look.timeline && <TimelinePanel look={look} chart={chart} timeline={look.timeline} />}
          </main>
          <Details look={look} chart={chart} layer={layer} />
        </div>
      )}
      <Overlays />
    </div>
  );
}
