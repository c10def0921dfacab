import { memo, useMemo, type PointerEvent } from "react";
import type { Marks } from "../graph/types";
import { centre } from "../layout/geometry";
import { dragWire, type Scene, type Wire } from "../layout/scene";
import { hueOf, Line, WireShape } from "./shapes";
import type { Moving } from "./useMoving";
import { useNearby } from "./useNearby";
import type { Grip, Wiring } from "./useWiring";

interface WireListProps {
  wires: readonly Wire[];
  marks: Marks;
  selection: ReadonlySet<string>;
}

export const WireList = memo(function WireList({ wires, marks, selection }: WireListProps) {
  const ordered = wires.toSorted((a, b) => Number(b.isFaint ?? false) - Number(a.isFaint ?? false));
  const emphasis = (wire: Wire) => {
    if (selection.has(wire.of.transition.id)) return "selected";
    return wire.ends.some((id) => selection.has(id)) ? "related" : undefined;
  };
  const markOf = ({ of }: Wire) =>
    [...of.arrows, of.transition.id].map((key) => marks.get(key)).find(Boolean);
  return (["line", "label"] as const).map((part) =>
    ordered.map((wire) => (
      <WireShape
        key={wire.of.key}
        wire={wire}
        part={part}
        mark={markOf(wire)}
        emphasis={emphasis(wire)}
      />
    )),
  );
});

/** The names of the top groups, large, for when the camera is too far away to read any other. */
const FarNames = memo(function FarNames({ scene }: { scene: Scene }) {
  const groups = [...scene.placed.values()].filter(
    ({ card }) => card.children.length && !card.parent,
  );
  return groups.map(({ card, box }) => (
    <text
      key={card.id}
      className={`far-name ${hueOf(card)}`}
      {...centre(box)}
      fontSize={Math.min(box.height / 3, (1.4 * box.width) / card.name.length, 150)}
    >
      {card.name}
    </text>
  ));
});

interface WiresProps extends Omit<WireListProps, "wires"> {
  scene: Scene;
  moving: Moving | null;
  wiring: Wiring | null;
  startWire: ((event: PointerEvent, anchor: string, grip: Grip) => void) | undefined;
}

function Grips({ wire, startWire }: { wire: Wire } & Pick<WiresProps, "startWire">) {
  const { id, sources, other_targets: others } = wire.of.transition;
  const to = others.length && "branch" in wire.of ? (`to.${wire.of.branch}` as const) : "to";
  const ends = [
    { end: to, at: wire.points.at(-1), anchor: wire.ends[0] },
    { end: "from", at: sources.length === 1 ? wire.points[0] : undefined, anchor: wire.ends[1] },
  ] as const;
  return ends.map(
    ({ end, at, anchor }) =>
      at && (
        <circle
          key={end}
          className="grip nopan"
          data-end={end}
          cx={at.x}
          cy={at.y}
          r={5}
          onPointerDown={(event) => startWire?.(event, anchor, { transition: id, end })}
        />
      ),
  );
}

/** What moves is in a picture of its own, so that a drag does not repaint the rest. */
export function Wires({ scene, moving, wiring, startWire, marks, selection }: WiresProps) {
  const all = moving?.all;
  const nearby = useNearby(scene);
  const [still, dragged] = useMemo(() => {
    const isDragged = (wire: Wire) => wire.ends.some((id) => all?.has(id));
    return [nearby.filter((wire) => !isDragged(wire)), scene.wires.filter(isDragged)];
  }, [scene, nearby, all]);
  const gripped =
    startWire && selection.size === 1
      ? still.filter(({ of }) => "source" in of && selection.has(of.transition.id))
      : [];
  return (
    <>
      <svg className="wires">
        <WireList wires={still} marks={marks} selection={selection} />
      </svg>
      <svg className="wires front">
        <FarNames scene={scene} />
        {gripped.map((wire) => (
          <Grips key={wire.of.key} wire={wire} startWire={startWire} />
        ))}
      </svg>
      {(moving ?? wiring) && (
        <svg className="wires live">
          {moving && (
            <WireList
              wires={dragged.map((wire) => dragWire(scene, wire, moving.all, moving.by))}
              marks={marks}
              selection={selection}
            />
          )}
          <g className="wire selected">{wiring && <Line points={wiring.points} />}</g>
        </svg>
      )}
    </>
  );
}
