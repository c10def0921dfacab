/** Under the canvas: the edited controller as a real animator plays it. */

import { ChevronDown, ChevronUp, Pause, Play, RotateCcw, StepForward, Zap } from "lucide-react";
import { memo, useEffect, useMemo, useState } from "react";
import { IconButton } from "../ui/IconButton";
import { useStored } from "../ui/stored";
import { AnimatorLayers, feedbackText } from "./AnimatorLayers";
import { useValues } from "./fields";
import { ask, openPreview, setParameters, stepPreview, togglePreview } from "./previewing";
import { usePreview } from "./previewing";
import type { AnimatorParameter, PreviewFrame, SheetView } from "./protocol";
import { rangeOf, short } from "./values";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

function Slider({ name, type, value }: AnimatorParameter) {
  const values = useValues();
  const [low, high] = useMemo(() => rangeOf(values, name), [values, name]);
  /** What the user is giving it, which the server's answers lag behind. */
  const [given, setGiven] = useState<string | null>(null);
  const give = (text: string) => {
    setGiven(text);
    const number = type === "int" ? Math.round(Number(text)) : Number(text);
    if (text.trim() && Number.isFinite(number)) void setParameters({ [name]: number });
  };
  const shared = { value: given ?? short(Number(value)), onBlur: () => setGiven(null) };
  return (
    <>
      <input
        {...shared}
        type="range"
        aria-label={`Preview ${name}`}
        min={type === "int" ? Math.floor(low) : low}
        max={type === "int" ? Math.ceil(high) : high}
        step={type === "int" ? 1 : high - low > 5 ? 0.1 : 0.01}
        onChange={({ target }) => give(target.value)}
      />
      <input
        {...shared}
        className="code"
        inputMode="decimal"
        aria-label={`Preview value of ${name}`}
        onChange={({ target }) => give(target.value)}
      />
    </>
  );
}

const Control = memo(function Control(parameter: AnimatorParameter) {
  const { name, type, value } = parameter;
  const toggle = () => setParameters({ [name]: !value });
  if (type === "trigger") {
    const label = `Trigger ${name}`;
    return <IconButton icon={Zap} label={label} text={name} pressed={!!value} onClick={toggle} />;
  }
  return type === "bool" ? (
    <label className="check">
      <input type="checkbox" checked={!!value} onChange={() => void toggle()} />
      {name}
    </label>
  ) : (
    <div className="slider">
      <span className="row-label">{name}</span>
      <Slider {...parameter} />
    </div>
  );
});

function Sprite({ sheet, pieces }: { sheet: SheetView; pieces: PreviewFrame["sprite"] }) {
  const frames = pieces.map(({ frame }) => frame).join(", ") || "none";
  return (
    <svg
      className="sprite"
      role="img"
      aria-label={`Sprite from ${sheet.file}, frame ${frames}`}
      viewBox={`0 0 ${sheet.size.join(" ")}`}
    >
      {pieces.map(({ rect, at: [x, y] }, index) => (
        <svg key={index} x={x} y={y} width={rect[2]} height={rect[3]} viewBox={rect.join(" ")}>
          <image href={sheet.image} />
        </svg>
      ))}
    </svg>
  );
}

export function PreviewPanel() {
  const { frame, sheet, isRunning, speed } = usePreview();
  const [isOpen, setOpen] = useStored("preview", true);
  useEffect(openPreview, []);
  return (
    <section className="preview" aria-label="Preview">
      <div className="preview-bar" role="toolbar" aria-label="Preview controls">
        <IconButton
          icon={isRunning ? Pause : Play}
          label={isRunning ? "Pause" : "Play"}
          text={isRunning ? "Pause" : "Play"}
          keys="P"
          onClick={togglePreview}
        />
        <IconButton icon={StepForward} label="Step" onClick={stepPreview} />
        <IconButton icon={RotateCcw} label="Restart" keys="R" onClick={() => ask("restart")} />
        <select
          aria-label="Speed of the preview"
          value={speed}
          onChange={({ target }) => usePreview.setState({ speed: Number(target.value) })}
        >
          {SPEEDS.map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
        </select>
        <span className="aside">
          {frame ? `${frame.seconds.toFixed(2)} s` : "It plays once it has no errors."}
          {frame?.isBehind && " · The last version without errors plays on."}
        </span>
        <IconButton
          icon={isOpen ? ChevronDown : ChevronUp}
          label={isOpen ? "Hide the preview" : "Show the preview"}
          onClick={() => setOpen(!isOpen)}
        />
      </div>
      {/* It has its height from the start, so that the canvas is fitted to what is left. */}
      {!frame && isOpen && <div className="preview-body" />}
      {frame && isOpen && (
        <div className="preview-body">
          <div className="controls" role="group" aria-label="Preview parameters">
            {frame.parameters.map((parameter) => (
              <Control key={parameter.name} {...parameter} />
            ))}
            {!frame.parameters.length && <p className="help">It has no parameters.</p>}
          </div>
          <div role="group" aria-label="What plays" tabIndex={0}>
            <AnimatorLayers layers={frame.layers} />
            <ul className="feedback" aria-label="Latest feedback">
              {frame.feedback.toReversed().map((each, index) => (
                <li key={index} className="aside">
                  {each.seconds.toFixed(2)} s: {feedbackText(each)}
                </li>
              ))}
            </ul>
          </div>
          {sheet && <Sprite sheet={sheet} pieces={frame.sprite} />}
        </div>
      )}
    </section>
  );
}
