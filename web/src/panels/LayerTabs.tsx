import { ArrowLeft, ArrowRight, ChevronDown, CopyPlus, Link2, ListTree } from "lucide-react";
import { Columns2, Pencil, Plus, Trash2, Workflow } from "lucide-react";
import { edit, submit } from "../editor/document";
import { finishRenaming } from "../editor/gestures";
import { layerOf, showLayer, update, useEditor, useProblems, useSnapshot } from "../editor/store";
import type { LayerView } from "../graph/types";
import { classes } from "../ui/classes";
import { IconButton } from "../ui/IconButton";
import { NameInput } from "../ui/NameInput";
import { openMenu, type MenuItems } from "../ui/overlays";
import { showPresets } from "./Presets";

const DRAG_TYPE = "application/x-tickwise-layer";

const tabId = ({ id }: LayerView) => `tab-${id}`;

export function iconOf(layer: LayerView) {
  if (layer.kind === "chart") return Columns2;
  return layer.isSubtree ? Link2 : layer.kind === "tree" ? ListTree : Workflow;
}

async function duplicate(id: string): Promise<void> {
  const made = await edit(["duplicate", [id]]);
  if (made?.[0]) showLayer(made[0]);
}

/** `peers` are the layers, or the subtrees, that it is ordered among. */
function menuOf(layer: LayerView, peers: LayerView[]): MenuItems {
  const { id } = layer;
  const index = peers.indexOf(layer);
  const moveTo = (to: number) => ({ disabled: !peers[to], run: () => edit(["reorder", id, to]) });
  return [
    { label: "Rename", icon: Pencil, run: () => update({ renaming: id }) },
    { label: "Duplicate", icon: CopyPlus, run: () => duplicate(id) },
    { label: "Move left", icon: ArrowLeft, ...moveTo(index - 1) },
    { label: "Move right", icon: ArrowRight, ...moveTo(index + 1) },
    null,
    { label: "Delete", icon: Trash2, run: () => edit(["delete", [id], [], false]) },
  ];
}

function Tab({ layer, peers }: { layer: LayerView; peers: LayerView[] }) {
  const isCurrent = useEditor((state) => layerOf(state)?.id === layer.id);
  const isRenaming = useEditor((state) => state.renaming === layer.id);
  const hasErrors = useProblems().some((one) => one.layer === layer.id && one.severity === "error");
  const Icon = iconOf(layer);
  const rename = (name: string | null) => finishRenaming(layer.id, name);
  if (isRenaming) return <NameInput label="Layer name" name={layer.name} onDone={rename} />;
  return (
    <div
      className={classes("tab", isCurrent && "current", hasErrors && "tone-error")}
      draggable
      onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAG_TYPE, layer.id)}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAG_TYPE) && event.preventDefault()}
      onDrop={({ dataTransfer }) => {
        const dragged = peers.find(({ id }) => id === dataTransfer.getData(DRAG_TYPE));
        if (dragged && dragged !== layer) void edit(["reorder", dragged.id, peers.indexOf(layer)]);
      }}
      onContextMenu={(event) => {
        event.preventDefault();
        openMenu(event.currentTarget, menuOf(layer, peers));
      }}
    >
      <button
        role="tab"
        id={tabId(layer)}
        aria-selected={isCurrent}
        onClick={() => showLayer(layer.id)}
        onDoubleClick={() => update({ renaming: layer.id })}
      >
        <Icon size={14} />
        <span className="text">{layer.name}</span>
        {hasErrors && <span className="dot" />}
      </button>
      {isCurrent && (
        <IconButton
          icon={ChevronDown}
          label="Layer menu"
          onClick={({ currentTarget }) => openMenu(currentTarget, menuOf(layer, peers))}
        />
      )}
    </div>
  );
}

const ADDITIONS: MenuItems = [
  { label: "Machine layer", icon: Workflow, run: () => update({ draftLayer: "machine" }) },
  { label: "Tree layer", icon: ListTree, run: () => update({ draftLayer: "tree" }) },
  { label: "Chart layer", icon: Columns2, run: () => update({ draftLayer: "chart" }) },
  { label: "Subtree", icon: Link2, run: () => update({ draftLayer: "subtree" }) },
  null,
  { label: "Start from a preset…", run: () => showPresets() },
];

export function LayerTabs() {
  const { graph, controller } = useSnapshot();
  const { layers } = graph;
  const kind = useEditor((state) => state.draftLayer);
  const add = async (name: string | null) => {
    const [made] = kind && name !== null ? await submit(["add_layer", name, kind]) : [];
    update({ draftLayer: null });
    if (made) showLayer(made);
  };
  return (
    <nav className="tabs" aria-label="Layers">
      {/* It owns the tabs from aside, since a tab list may not hold the buttons among them. */}
      {layers.length > 0 && (
        <div className="unseen" role="tablist" aria-owns={layers.map(tabId).join(" ")} />
      )}
      {layers.map((layer) => (
        <Tab
          key={layer.id}
          layer={layer}
          peers={layers.filter((one) => one.isSubtree === layer.isSubtree)}
        />
      ))}
      {kind && <NameInput label="Name of the new layer" name="" onDone={add} />}
      <IconButton
        icon={Plus}
        label="Add layer"
        onClick={({ currentTarget }) =>
          controller ? update({ draftLayer: "machine" }) : openMenu(currentTarget, ADDITIONS)
        }
      />
    </nav>
  );
}
