import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, useEffect, useRef, type KeyboardEvent } from "react";
import type { Mark, StateView } from "../graph/types";
import { classes } from "../ui/classes";
import type { CanvasProps } from "./contract";

type OutlineProps = Pick<
  CanvasProps,
  "layer" | "marks" | "selection" | "onSelect" | "folded" | "onFold"
>;

interface RowProps extends Pick<OutlineProps, "onFold"> {
  state: StateView;
  depth: number;
  mark: Mark | undefined;
  isSelected: boolean;
  isFolded: boolean;
}

const ROW_ID = "outline-";

const Row = memo(function Row({ state, depth, mark, isSelected, isFolded, onFold }: RowProps) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isSelected) row.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected]);
  const isParent = state.children.length > 0;
  return (
    <li
      ref={row}
      role="treeitem"
      data-id={state.id}
      id={`${ROW_ID}${state.id}`}
      aria-label={state.isInitial ? `${state.path} initial` : state.path}
      aria-level={depth + 1}
      aria-selected={isSelected}
      aria-expanded={isParent ? !isFolded : undefined}
      className={classes(isParent && "parent", mark && `tone-${mark.tone}`)}
      style={{ paddingLeft: 6 + 16 * depth }}
      title={mark?.note}
    >
      {isParent ? (
        <span
          className="twisty"
          onClick={(event) => {
            event.stopPropagation();
            onFold(state.id);
          }}
        >
          {isFolded ? <ChevronRight size={14} /> : <ChevronDown size={14} />}
        </span>
      ) : (
        <span className="twisty leaf" />
      )}
      <span className="text">{state.name}</span>
      {state.isInitial && <span className="aside"> initial</span>}
      {mark && <span className="dot" />}
    </li>
  );
});

/** A layer's states as a tree. It takes the same marks, selection and folds as the canvas. */
export function Outline({ layer, marks, selection, onSelect, folded, onFold }: OutlineProps) {
  const depths = new Map<string | null, number>([[null, -1]]);
  const shown = layer.states.filter(({ id, parent }) => {
    const depth = depths.get(parent);
    if (depth === undefined || (parent && folded.has(parent))) return false;
    depths.set(id, depth + 1);
    return true;
  });

  const selected = shown.find(({ id }) => selection.has(id));

  const onKeyDown = (event: KeyboardEvent) => {
    const at = shown.findIndex(({ id }) => selection.has(id));
    const current = shown[at];
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    const next = { ArrowDown: shown[at + 1], ArrowUp: shown[at - 1] }[event.key];
    if (next) onSelect([next.id]);
    else if (current?.children.length) {
      if (event.key === (folded.has(current.id) ? "ArrowRight" : "ArrowLeft")) onFold(current.id);
    }
  };

  return (
    <ul
      className="outline"
      role="tree"
      aria-label="States"
      aria-activedescendant={selected && `${ROW_ID}${selected.id}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={({ target, shiftKey, ctrlKey, metaKey }) => {
        const id = target instanceof Element && target.closest("li")?.dataset.id;
        if (id) onSelect(shiftKey || ctrlKey || metaKey ? [...selection, id] : [id]);
      }}
    >
      {shown.map((state) => (
        <Row
          key={state.id}
          state={state}
          depth={depths.get(state.id) ?? 0}
          mark={marks.get(state.id)}
          isSelected={selection.has(state.id)}
          isFolded={folded.has(state.id)}
          onFold={onFold}
        />
      ))}
    </ul>
  );
}
