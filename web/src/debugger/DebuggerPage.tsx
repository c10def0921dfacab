import { useEffect } from "react";
import { classes } from "../ui/classes";
import { isTyping, keysOf } from "../ui/keys";
import { hasOverlay, Overlays } from "../ui/overlays";
import { jump, scrubTo, stepGame, toggleMarks, togglePause } from "./actions";
import { Banners, Bar } from "./Bar";
import { Breakpoints } from "./Breakpoints";
import { Population } from "./Population";
import { Details } from "./Details";
import { connect } from "./following";
import { Scripts } from "./Scripts";
import type { Source } from "./source";
import { Stage } from "./Stage";
import { current, cursorOf, isLive, layerOf, update, useDebugger } from "./store";
import { TimelinePanel } from "./TimelinePanel";
import "./debugger.css";
import "./scripts.css";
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

/** Whether the keyboard put the focus where it is. `:focus-visible` is true once any key is down. */
let isTabbing = false;

/** Space works a control that was reached with Tab, and not one that a click left the focus on. */
function isForControl(event: KeyboardEvent): boolean {
  const { key, target } = event;
  if (key !== " " || !(target instanceof Element)) return isTyping(event);
  return target.matches("button, select, [type=checkbox]") ? isTabbing : isTyping(event);
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === "Tab") isTabbing = true;
  const run = KEYS[keysOf(event)];
  if (!run || isForControl(event) || hasOverlay()) return;
  event.preventDefault();
  // Some browsers would still press it as the key comes up.
  if (event.key === " " && !isTabbing && event.target instanceof HTMLElement) event.target.blur();
  run();
}

export function DebuggerPage({ source }: { source: Source }) {
  const state = useDebugger();
  const { look, chart, link, isPlaying } = state;
  const layer = layerOf(state);
  useEffect(() => {
    connect(source);
    window.addEventListener("keydown", onKeyDown);
    window.addEventListener("pointerdown", () => (isTabbing = false), { capture: true });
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
                <Population look={look} layer={layer} />
              </div>
              {isLive(state) && <Breakpoints look={look} />}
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
