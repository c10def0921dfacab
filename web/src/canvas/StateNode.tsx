import type { Node, NodeProps } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, Plus } from "lucide-react";
import { createContext, memo, use, type PointerEvent } from "react";
import type { Mark } from "../graph/types";
import type { Card } from "../layout/figure";
import { NameInput } from "../ui/NameInput";
import { StateShape } from "./shapes";

export type StateNodeType = Node<{ card: Card; mark: Mark | undefined; isRenaming: boolean }>;

export interface NodeActions {
  fold: (state: string) => void;
  finishRenaming: (state: string, name: string | null) => Promise<unknown>;
  startWire: ((event: PointerEvent, state: string) => void) | undefined;
}

export const NodeActionsContext = createContext<NodeActions | null>(null);

export const StateNode = memo(function StateNode(props: NodeProps<StateNodeType>) {
  const { id, width = 0, height = 0, data } = props;
  const { card, mark, isRenaming } = data;
  const actions = use(NodeActionsContext);
  const isFolded = card.children.length === 0;
  return (
    <div className="state-node" data-state={card.state.path} data-id={id}>
      <svg width={width} height={height}>
        <StateShape card={card} width={width} height={height} mark={mark} />
      </svg>
      {card.state.children.length > 0 && (
        <button
          className="fold nodrag nopan"
          tabIndex={-1}
          aria-label={
            isFolded
              ? `Unfold ${card.state.children.length} in ${card.state.name}`
              : `Fold ${card.state.name}`
          }
          onDoubleClick={(event) => event.stopPropagation()}
          onClick={(event) => {
            event.stopPropagation();
            actions?.fold(id);
          }}
        >
          {isFolded && card.state.children.length}
          {isFolded ? <ChevronsUpDown size={13} /> : <ChevronsDownUp size={13} />}
        </button>
      )}
      {actions?.startWire && (
        <div
          className="port nodrag nopan"
          title="Drag to connect"
          onPointerDown={(event) => actions.startWire?.(event, id)}
        >
          <Plus size={12} strokeWidth={3} />
        </div>
      )}
      {isRenaming && (
        <NameInput
          className="nodrag nopan"
          label="State name"
          name={card.state.name}
          onDone={async (name) => actions?.finishRenaming(id, name)}
        />
      )}
    </div>
  );
});
