/** A tree layer with a row for each state and transition. It takes the canvas's marks and selection. */

import { useEffect, useId, useMemo, useRef, useState } from "react";
import type { DragEvent, KeyboardEvent, MouseEvent } from "react";
import type { CanvasProps, Editing } from "../canvas/contract";
import { captionText, transitionCaption, transitionTitle } from "../graph/describe";
import type { Mark, Marks, TransitionView } from "../graph/types";
import { ORIGIN } from "../layout/geometry";
import { arrowKey } from "../layout/figure";
import { classes } from "../ui/classes";
import { keysOf } from "../ui/keys";
import { NameInput } from "../ui/NameInput";
import { rowsOf, type Reading } from "./rows";
import { TreeRow } from "./TreeRow";
import "./tree.css";

export type Place = "before" | "inside" | "after";

interface TreeEditing extends Pick<Editing, "renaming" | "startRenaming" | "finishRenaming"> {
  place: (state: string, where: Place, other: string) => unknown;
}

interface TreeProps extends Omit<CanvasProps, "editing" | "ref" | "viewport" | "onViewport"> {
  readings: ReadonlyMap<string, Reading>;
  /** A state to keep in view. */
  followed?: string | undefined;
  editing?: TreeEditing;
}

function markOf(transition: TransitionView, marks: Marks): Mark | undefined {
  const arrows = transition.sources.flatMap((_, n) => marks.get(arrowKey(transition, n)) ?? []);
  return marks.get(transition.id) ?? arrows.find(({ tone }) => tone === "taken") ?? arrows[0];
}

/** Dragging a row puts its state before, inside or after another. */
function useDragging(place: TreeEditing["place"] | undefined) {
  const dragged = useRef<string>(undefined);
  const [over, setOver] = useState<{ id: string; where: Place }>();
  return (id: string) =>
    place && {
      draggable: true,
      "data-drop": over?.id === id ? over.where : undefined,
      onDragStart: ({ dataTransfer }: DragEvent) => {
        dataTransfer.setData("application/x-tickwise-state", id);
        dragged.current = id;
      },
      onDragOver: (event: DragEvent) => {
        if (!dragged.current || dragged.current === id) return;
        event.preventDefault();
        const { top, height } = event.currentTarget.getBoundingClientRect();
        const share = (event.clientY - top) / height;
        setOver({ id, where: share < 0.3 ? "before" : share > 0.7 ? "after" : "inside" });
      },
      onDrop: () => dragged.current && over && place(dragged.current, over.where, over.id),
      onDragEnd: () => setOver((dragged.current = undefined)),
    };
}

export function TreeView(props: TreeProps) {
  const { layer, marks, readings, selection, onSelect, folded, onFold, followed, editing } = props;
  const rows = useMemo(() => rowsOf(layer, folded), [layer, folded]);
  const ids = [...rows.map(({ state }) => state.id), ...layer.transitions.map(({ id }) => id)];
  const current = ids.findLast((id) => selection.has(id));
  const prefix = useId();
  const list = useRef<HTMLUListElement>(null);
  const dragging = useDragging(editing?.place);
  useEffect(() => {
    document.getElementById(`${prefix}${followed}`)?.scrollIntoView({ block: "nearest" });
  }, [prefix, followed]);
  useEffect(() => {
    document.getElementById(`${prefix}${current}`)?.scrollIntoView({ block: "nearest" });
  }, [prefix, current]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const [keys, at] = [keysOf(event.nativeEvent), ids.indexOf(current ?? "")];
    const next = keys.endsWith("ArrowDown") ? ids[at + 1] : ids[Math.max(at - 1, 0)];
    if (/^(Shift\+)?Arrow(Up|Down)$/u.test(keys)) {
      if (next) onSelect(event.shiftKey && editing ? [...new Set([...selection, next])] : [next]);
    } else if (keys === "E" && current && rows[at]?.state.children.length) onFold(current);
    else return;
    event.preventDefault();
  };
  const item = (id: string, mark: Mark | undefined) => ({
    id: `${prefix}${id}`,
    role: "treeitem",
    "aria-selected": selection.has(id),
    title: mark?.note,
    onClick: (event: MouseEvent) => {
      event.stopPropagation();
      const others = [...selection].filter((other) => other !== id);
      if (!(event.shiftKey || event.metaKey || event.ctrlKey)) onSelect([id]);
      else onSelect(selection.has(id) ? others : [...others, id]);
    },
    onContextMenu: (event: MouseEvent) => {
      event.preventDefault();
      const state = rows.some((row) => row.state.id === id) ? id : null;
      props.onMenu?.({ x: event.clientX, y: event.clientY }, id, { point: ORIGIN, state });
    },
  });
  const rename = (id: string) => async (name: string | null) => {
    await editing?.finishRenaming(id, name);
    // The input is gone, and the keyboard goes on from its row.
    const { activeElement: focused, body } = document;
    if (focused === body || list.current?.contains(focused)) list.current?.focus();
  };

  return (
    <div className="canvas tree-view">
      {props.children}
      <ul
        ref={list}
        role="tree"
        aria-label={`Tree ${layer.name}`}
        aria-activedescendant={current && `${prefix}${current}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={() => onSelect([])}
      >
        {rows.map(({ state, continues }) => {
          const { id, name, path, children, enabled } = state;
          const mark = marks.get(id);
          return (
            <li
              key={id}
              {...item(id, mark)}
              {...(editing?.renaming === id ? undefined : dragging(id))}
              className={classes("node", mark && `tone-${mark.tone}`, !enabled && "off")}
              data-id={id}
              data-state={path}
              aria-level={continues.length + 1}
              aria-expanded={children.length ? !folded.has(id) : undefined}
              onDoubleClick={() => editing?.startRenaming(id)}
            >
              <TreeRow
                {...{ state, continues, mark, onFold }}
                reading={readings.get(id)}
                isFolded={folded.has(id)}
                input={
                  editing?.renaming === id ? (
                    <NameInput label="State name" name={name} onDone={rename(id)} />
                  ) : null
                }
              />
            </li>
          );
        })}
        {layer.transitions.map((transition) => {
          const { id, enabled } = transition;
          const mark = markOf(transition, marks);
          return (
            <li
              key={id}
              {...item(id, mark)}
              className={classes("way", mark && `tone-${mark.tone}`, !enabled && "off")}
              data-transition={id}
              aria-level={1}
            >
              <span className="dot" />
              <span className="name">{transitionTitle(transition)}</span>
              <span className="captions">{captionText(transitionCaption(transition))}</span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
