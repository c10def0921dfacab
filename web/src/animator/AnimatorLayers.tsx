/** What each layer of an animator shows: its state, its fade, and its clips with their markers. */

import type { AnimatorLayer, Feedback, SampleView } from "./protocol";
import "./animator.css";

const percent = (share: number) => `${Math.round(share * 100)}%`;

export function feedbackText({ kind, state, marker }: Feedback): string {
  return kind === "marker" ? `marker ${marker} in ${state}` : `${kind} ${state}`;
}

function Sample({ sample }: { sample: SampleView }) {
  const { clip, weight, phase, seconds, length, markers } = sample;
  const named = markers.map(({ name, at }) => `${name} at ${(at * length).toFixed(2)} s`);
  return (
    <li className="sample" aria-label={`Clip ${clip}`}>
      <span className="text">{clip}</span>
      <span className="share">{percent(weight)}</span>
      <span className="aside">
        {seconds.toFixed(2)} / {length.toFixed(2)} s
      </span>
      <span
        className="clip-track"
        role="img"
        aria-label={[`${percent(phase)} through`, ...named].join(", ")}
      >
        <span className="played" style={{ width: percent(phase), opacity: 0.3 + 0.7 * weight }} />
        {markers.map(({ name, at }, index) => (
          <span key={index} className="marker" style={{ left: percent(at) }} title={named[index]}>
            {markers.length <= 4 && name}
          </span>
        ))}
      </span>
    </li>
  );
}

export function AnimatorLayers({ layers }: { layers: AnimatorLayer[] }) {
  return layers.map(({ name, weight, isAdditive, state, time, fade, leaving, samples }) => (
    <div key={name} className="animator-layer" role="group" aria-label={`Animator layer ${name}`}>
      <p className="playing-state">
        <span className="aside">{name}</span>
        <strong className="text">{state ?? "no states"}</strong>
        <span className="aside">
          {state !== null && `time ${time.toFixed(2)}`}
          {weight !== 1 && ` · weight ${percent(weight)}`}
          {isAdditive && " · additive"}
        </span>
      </p>
      {fade !== null && (
        <p className="fade">
          <span className="text">
            Fading from {leaving}: {percent(fade)}
          </span>
          <progress aria-label={`Fade of ${name}`} value={fade} />
        </p>
      )}
      <ul>
        {samples.map((sample, index) => (
          <Sample key={index} sample={sample} />
        ))}
      </ul>
    </div>
  ));
}
