/** The debugger's parts, as the editor shows them while it plays. Each is empty at other times. */

import { Pause, Play, RotateCcw, Square, StepForward } from "lucide-react";
import { stepGame, togglePause } from "../debugger/actions";
import { Banners, Condition } from "../debugger/Bar";
import { Breakpoints } from "../debugger/Breakpoints";
import { Fault, Reasons } from "../debugger/Details";
import { breakpointStyle } from "../debugger/marks";
import { Scripts } from "../debugger/Scripts";
import { useDebugger } from "../debugger/store";
import { TimelinePanel } from "../debugger/TimelinePanel";
import { Values } from "../debugger/Values";
import { layerOf, useEditor } from "../editor/store";
import { IconButton } from "../ui/IconButton";
import { CAN_PLAY, playedLayer, restart, togglePlay, usePlaying } from "./playing";
import "./play.css";

function usePlay() {
  const state = useDebugger();
  const id = useEditor((edited) => layerOf(edited)?.id);
  const { look, chart } = state;
  return look && chart && { look, chart, layer: playedLayer(state, id) };
}

export function PlayButton() {
  const isPlaying = usePlaying();
  if (!CAN_PLAY) return null;
  return (
    <IconButton
      icon={isPlaying ? Square : Play}
      label={isPlaying ? "Stop" : "Play"}
      text={isPlaying ? "Stop" : "Play"}
      keys="P"
      pressed={isPlaying}
      onClick={togglePlay}
    />
  );
}

export function PlayBar() {
  const look = useDebugger((state) => state.look);
  if (!look) return null;
  const { paused, play, breakpoints } = look.status;
  return (
    <>
      <div className="play-bar" role="toolbar" aria-label="Play">
        <style>{breakpointStyle(breakpoints, look.population)}</style>
        <IconButton
          icon={paused ? Play : Pause}
          label={paused ? "Resume" : "Pause"}
          text={paused ? "Resume" : "Pause"}
          keys="Space"
          onClick={togglePause}
        />
        <IconButton icon={StepForward} label="Step" text="Step" keys="S" onClick={stepGame} />
        <IconButton icon={RotateCcw} label="Restart" text="Restart" keys="R" onClick={restart} />
        <Condition look={look} />
      </div>
      {play?.isBehind && (
        <div className="banner tone-warning" role="status">
          <span>The graph has errors, so the last version without any plays on.</span>
        </div>
      )}
      <Banners />
    </>
  );
}

export function PlayedScripts() {
  const play = usePlay();
  return play?.layer && <Scripts {...play} layer={play.layer} />;
}

export function PlayedTimeline() {
  const play = usePlay();
  return play?.look.timeline && <TimelinePanel {...play} timeline={play.look.timeline} />;
}

export function PlayedActor() {
  const play = usePlay();
  if (!play) return null;
  const { look, chart } = play;
  return (
    <>
      {look.moment?.note && <p className="note">{look.moment.note}</p>}
      {look.moment && <Values moment={look.moment} chart={chart} />}
      {look.status.play?.leftOut.map((text) => (
        <p key={text} className="note">
          The {text}.
        </p>
      ))}
      <Breakpoints look={look} />
    </>
  );
}

export function PlayedDecisions() {
  const play = usePlay();
  const moment = play?.look.moment;
  if (!play || !moment) return null;
  return (
    <div className="scroll">
      {moment.fault && <Fault fault={moment.fault} />}
      {play.layer ? (
        <Reasons {...play} layer={play.layer} moment={moment} />
      ) : (
        <p className="note">A subtree plays inside the layers that link it. Turn to one of them.</p>
      )}
    </div>
  );
}
