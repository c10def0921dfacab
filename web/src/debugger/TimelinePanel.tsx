import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { History, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useState, type PointerEvent } from "react";
import { IconButton } from "../ui/IconButton";
import { jump, nextSwitch, rewindHere, scrubTo, showTake } from "./actions";
import { AnimatorLanes } from "./Animator";
import { request } from "./following";
import { LayerLanes, percent, Plot, Ruler, type Axis } from "./Lanes";
import type { Chart, Look, Timeline } from "./protocol";
import { cursorOf, useDebugger, want } from "./store";
import { countText } from "./text";

const FEWEST_TICKS = 16;

/** A zoomed view stays where it is until the cursor leaves it. */
function axisOf({ first, last }: Timeline, zoomed: Axis | null, cursor: number): Axis {
  const all = last - first + 1;
  if (!zoomed || zoomed.count >= all) return { first, count: all };
  const { count } = zoomed;
  const isInside = cursor >= zoomed.first && cursor < zoomed.first + count;
  const start = isInside ? zoomed.first : cursor - Math.floor(count / 2);
  return { first: Math.min(Math.max(start, first), last + 1 - count), count };
}

function TickInput({ cursor }: { cursor: number }) {
  const [draft, setDraft] = useState<string | null>(null);
  return (
    <input
      className="code tick"
      aria-label="Tick"
      inputMode="numeric"
      value={draft ?? cursor}
      onFocus={({ target }) => {
        setDraft(target.value);
        target.select();
      }}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={() => setDraft(null)}
      onKeyDown={({ key, currentTarget: input }) => {
        const tick = Number.parseInt(input.value.replaceAll(",", ""));
        if (key === "Enter" && Number.isFinite(tick)) scrubTo(tick);
        if (key === "Enter" || key === "Escape") input.blur();
      }}
    />
  );
}

/** A recording has another take wherever the game rewound or restored. */
function Takes({ take, count }: { take: number; count: number }) {
  const [takes, setTakes] = useState<[first: number, last: number][]>([]);
  useEffect(() => void request<typeof takes>("takes").then(setTakes, () => undefined), []);
  return (
    <select aria-label="Take" value={take} onChange={(e) => showTake(Number(e.target.value))}>
      {takes.map(([first, last], place) => (
        <option key={place} value={place}>
          {`Take ${countText(place + 1)} of ${countText(count)}: ticks ${countText(first)} to ${countText(last)}`}
        </option>
      ))}
    </select>
  );
}

/** The lanes do not reach across a reload, nor over more than a window of ticks. */
function Beyond({
  look: { status },
  timeline: { first, last },
}: {
  look: Look;
  timeline: Timeline;
}) {
  if (first <= status.oldest && last >= status.newest) return null;
  return (
    <p className="beyond aside">
      <span>
        The lanes show ticks {countText(first)} to {countText(last)}.
      </span>
      {first > status.oldest && (
        <button className="quiet" onClick={() => scrubTo(first - 1)}>
          Earlier ticks
        </button>
      )}
      {last < status.newest && (
        <button className="quiet" onClick={() => scrubTo(last + 1)}>
          Later ticks
        </button>
      )}
    </p>
  );
}

function Transport({ look: { status }, cursor }: { look: Look; cursor: number }) {
  const { take = 0, takes = 1 } = status;
  const behind = status.newest - cursor;
  return (
    <>
      <IconButton
        icon={ChevronFirst}
        label="Previous transition"
        keys="Shift+ArrowLeft"
        disabled={nextSwitch(-1) === undefined}
        onClick={() => jump(-1)}
      />
      <IconButton
        icon={ChevronLeft}
        label="Previous tick"
        keys="ArrowLeft"
        disabled={cursor <= status.oldest}
        onClick={() => scrubTo(cursor - 1)}
      />
      <TickInput cursor={cursor} />
      <IconButton
        icon={ChevronRight}
        label="Next tick"
        keys="ArrowRight"
        disabled={behind <= 0}
        onClick={() => scrubTo(cursor + 1)}
      />
      <IconButton
        icon={ChevronLast}
        label="Next transition"
        keys="Shift+ArrowRight"
        disabled={nextSwitch(1) === undefined}
        onClick={() => jump(1)}
      />
      <span className="aside">
        {status.mode === "live" && behind > 0 ? (
          `${countText(behind)} ${behind === 1 ? "tick" : "ticks"} ago`
        ) : takes > 1 ? (
          <Takes take={take} count={takes} />
        ) : (
          `Ticks ${countText(status.oldest)} to ${countText(status.newest)}`
        )}
      </span>
      {status.mode === "live" && behind > 0 && (
        <>
          <button className="quiet" title="End" onClick={() => want({ tick: null })}>
            Back to now
          </button>
          <button title="Put the game back to this tick" onClick={() => void rewindHere()}>
            <History size={14} />
            Rewind to here
          </button>
        </>
      )}
    </>
  );
}

export function TimelinePanel(props: { look: Look; chart: Chart; timeline: Timeline }) {
  const { look, chart, timeline } = props;
  const cursor = useDebugger(cursorOf);
  const plotted = useDebugger((state) => state.wanted.plotted);
  const [zoomed, setZoomed] = useState<Axis | null>(null);
  const axis = axisOf(timeline, zoomed, cursor);
  const all = timeline.last - timeline.first + 1;
  const zoom = (factor: number) => {
    const count = Math.max(FEWEST_TICKS, Math.round(axis.count * factor));
    setZoomed(count < all ? { first: cursor - Math.floor(count / 2), count } : null);
  };
  const scrub = ({ currentTarget, clientX }: PointerEvent) => {
    const track = currentTarget.querySelector(".lane-track")?.getBoundingClientRect();
    if (!track) return;
    const tick = Math.floor(((clientX - track.left) / track.width) * axis.count);
    if (zoomed) setZoomed(axis);
    scrubTo(axis.first + Math.min(Math.max(tick, 0), axis.count - 1));
  };
  const grab = (event: PointerEvent) => {
    if (event.button || !(event.target instanceof Element && event.target.closest(".lane-track")))
      return;
    event.currentTarget.setPointerCapture(event.pointerId);
    scrub(event);
  };
  return (
    <section className="timeline" aria-label="Timeline">
      <header>
        <Transport look={look} cursor={cursor} />
        <IconButton
          icon={ZoomOut}
          label="Show more ticks"
          disabled={axis.count >= all}
          onClick={() => zoom(3)}
        />
        <IconButton
          icon={ZoomIn}
          label="Show fewer ticks"
          disabled={axis.count <= FEWEST_TICKS}
          onClick={() => zoom(1 / 3)}
        />
      </header>
      <Beyond look={look} timeline={timeline} />
      <div className="lanes-window">
        <div
          className="lanes"
          onPointerDown={grab}
          onPointerMove={(e) => e.currentTarget.hasPointerCapture(e.pointerId) && scrub(e)}
        >
          <Ruler axis={axis} faults={timeline.faults} />
          {plotted.map((name) => (
            <Plot key={name} {...{ axis, name, timeline, cursor }} />
          ))}
          {chart.layers.map((layer) => (
            <LayerLanes key={layer.id} {...{ axis, layer, timeline }} />
          ))}
          <AnimatorLanes axis={axis} timeline={timeline} />
          <div className="cursor-room">
            <div className="cursor" style={{ left: percent(axis, cursor + 0.5) }} />
          </div>
        </div>
      </div>
    </section>
  );
}
