/** Everything that has a shortcut or a place in a menu, in one table. */

import * as icons from "lucide-react";
import { useEffect } from "react";
import { ask, isController, togglePreview } from "../animator/previewing";
import type { Spot } from "../canvas/contract";
import { sceneToPng, sceneToSvg } from "../canvas/picture";
import { breakItems } from "../debugger/Stage";
import { CELL, type Point } from "../layout/geometry";
import { Search, parents, targets, everything } from "../panels/Search";
import { Shortcuts } from "../panels/Shortcuts";
import { CAN_PLAY, isPlaying, restart, togglePlay } from "../play/playing";
import { iconOfKind } from "../tree/rows";
import { isTree, showsRows, toggleView } from "../tree/ViewButton";
import { download } from "../ui/download";
import { isTyping, keysOf } from "../ui/keys";
import { hasOverlay, openDialog, openMenu, type MenuItem } from "../ui/overlays";
import * as branches from "./branches";
import { redo, save, undo } from "./document";
import * as gestures from "./gestures";
import { copy, cut, duplicate, paste, remove } from "./selection";
import { editor, goTo, layerOf, select, selectedStates, toggleFold, update } from "./store";

interface Command extends Omit<MenuItem, "disabled" | "keys"> {
  icon: icons.LucideIcon;
  /** The first is the one that is shown. */
  keys: string[];
  can?: () => boolean;
}

const hasLayer = () => layerOf(editor()) !== undefined;
const hasSelection = () => editor().selection.length > 0;
const hasStates = () => selectedStates().length > 0;
const hasOneState = () => selectedStates().length === 1;
const current = () => selectedStates()[0]?.id ?? "";

const hasTree = () => isTree(layerOf(editor()));
const hasNode = () => hasTree() && hasOneState();
const hasRows = () => showsRows(layerOf(editor()));
const hasDiagram = () => hasLayer() && !hasRows();

function addState(parent: string | null): void {
  if (hasRows()) void branches.addInside(parent);
  else gestures.draftInside(parent);
}

async function exportPicture(kind: "svg" | "png"): Promise<void> {
  const { canvas, snapshot } = editor();
  if (!canvas) return;
  const picture = kind === "svg" ? sceneToSvg(canvas.scene) : await sceneToPng(canvas.scene);
  download(picture, `${snapshot?.graph.name ?? ""}-${layerOf(editor())?.name ?? ""}.${kind}`);
}

function command(
  label: string,
  icon: icons.LucideIcon,
  keys: string,
  run: () => unknown,
  can?: () => boolean,
): Command {
  return { label, icon, keys: keys.split(" ").filter(Boolean), run, can };
}

function nodeCommand(kind: string, keys: string): Command {
  const add = () => branches.addNode(kind === "task" ? null : kind);
  return command(`Add ${kind} node`, iconOfKind(kind), keys, add, hasTree);
}

function decoratorCommand(key: branches.Decorator, icon: icons.LucideIcon, keys: string): Command {
  return command(`Add or remove ${key}`, icon, keys, () => branches.toggleDecorator(key), hasNode);
}

// prettier-ignore
export const COMMANDS = {
  save: command("Save", icons.Save, "Mod+S", () => save()),
  undo: command("Undo", icons.Undo2, "Mod+Z", undo),
  redo: command("Redo", icons.Redo2, "Mod+Shift+Z Mod+Y", redo),
  search: command("Search", icons.Search, "Mod+K Mod+F /", openSearch),
  play: command("Play or stop", icons.Play, "P",
    () => (isController() ? togglePreview() : togglePlay()), () => CAN_PLAY),
  restart: command("Restart the actor", icons.RotateCcw, "R",
    () => (isController() ? ask("restart") : restart()), () => isController() || isPlaying()),
  addState: command("Add state", icons.SquarePlus, "N", () => addState(null), hasLayer),
  addChild: command("Add child state", icons.CornerDownRight, "Shift+N",
    () => addState(current()), hasOneState),
  connect: command("Add transition", icons.MoveRight, "T", chooseTarget, hasOneState),
  connectAny: command("Add transition from any state", icons.Asterisk, "Shift+T",
    () => gestures.connect("any", current()), hasOneState),
  sequence: nodeCommand("sequence", "1"),
  fallback: nodeCommand("fallback", "2"),
  utility: nodeCommand("utility", "3"),
  task: nodeCommand("task", "4"),
  repeat: decoratorCommand("repeat", icons.Repeat, "5"),
  retry: decoratorCommand("retry", icons.RefreshCcw, "6"),
  cooldown: decoratorCommand("cooldown", icons.Hourglass, "7"),
  earlier: command("Move node up", icons.ArrowUp, "Alt+ArrowUp",
    () => branches.shift("earlier"), hasNode),
  later: command("Move node down", icons.ArrowDown, "Alt+ArrowDown",
    () => branches.shift("later"), hasNode),
  indent: command("Move node inward", icons.IndentIncrease, "Alt+ArrowRight",
    () => branches.shift("in"), hasNode),
  outdent: command("Move node outward", icons.IndentDecrease, "Alt+ArrowLeft",
    () => branches.shift("out"), hasNode),
  view: command("Switch between tree and diagram", icons.ListTree, "V", toggleView, hasTree),
  rename: command("Rename", icons.Pencil, "F2 Enter",
    () => update({ renaming: current() }), hasOneState),
  initial: command("Make initial", icons.Play, "I", gestures.makeInitial, hasOneState),
  group: command("Group", icons.Group, "Mod+G", 
    () => (hasRows() ? branches.wrap() : gestures.draftGroup()), hasStates),
  moveInto: command("Move into…", icons.FolderInput, "Shift+M", chooseParent, hasStates),
  fold: command("Fold or unfold", icons.ChevronsDownUp, "E", () => toggleFold(current()),
    () => hasOneState() && selectedStates().some(({ children }) => children.length)),
  cut: command("Cut", icons.Scissors, "Mod+X", cut, hasStates),
  copy: command("Copy", icons.Copy, "Mod+C", copy, hasStates),
  paste: command("Paste", icons.ClipboardPaste, "Mod+V", () => paste(), hasLayer),
  duplicate: command("Duplicate", icons.CopyPlus, "Mod+D", duplicate, hasSelection),
  remove: command("Delete", icons.Trash2, "Delete Backspace",
    () => remove(editor().selection), hasSelection),
  selectAll: command("Select all", icons.SquareDashed, "Mod+A",
    () => select(layerOf(editor())?.states.map(({ id }) => id) ?? [])),
  deselect: command("Select nothing", icons.X, "Escape",
    () => update({ selection: [], renaming: null, draft: null, draftLayer: null })),
  arrange: command("Arrange", icons.WandSparkles, "L", gestures.arrangeLayer, hasDiagram),
  fit: command("Fit to window", icons.Maximize, "F", () => editor().canvas?.fit()),
  find: command("Go to the selection", icons.Focus, "Shift+F",
    () => goTo(editor().selection[0] ?? ""), () => editor().selection.length === 1),
  zoomIn: command("Zoom in", icons.ZoomIn, "+ =", () => editor().canvas?.zoom(1)),
  zoomOut: command("Zoom out", icons.ZoomOut, "-", () => editor().canvas?.zoom(-1)),
  svg: command("Export SVG", icons.FileCode, "", () => exportPicture("svg"), hasDiagram),
  png: command("Export PNG", icons.FileImage, "", () => exportPicture("png"), hasDiagram),
  help: command("Shortcuts", icons.Keyboard, "?", openShortcuts),
};

export function itemOf({ keys, can, ...rest }: Command): MenuItem & Pick<Command, "icon"> {
  return { ...rest, keys: keys[0], disabled: can ? !can() : false };
}

function allItems(): MenuItem[] {
  return Object.values(COMMANDS).map(itemOf);
}

function openSearch(): void {
  const commands = allItems().filter(({ disabled }) => !disabled);
  const entries = [...everything(), ...commands.map((item) => ({ ...item, detail: "command" }))];
  openDialog("Search", <Search entries={entries} placeholder="States, transitions and commands" />);
}

function chooseTarget(): void {
  const source = current();
  const entries = targets((target) => gestures.connect(source, target));
  openDialog("Add a transition to", <Search entries={entries} placeholder="Target state" />);
}

function chooseParent(): void {
  const entries = parents(gestures.moveInto);
  openDialog("Move into", <Search entries={entries} placeholder="New parent" />);
}

function openShortcuts(): void {
  openDialog("Shortcuts", <Shortcuts items={allItems()} />);
}

export function openCanvasMenu(screen: Point, id: string | null, spot: Spot): void {
  if (!id || !editor().selection.includes(id)) select(id ? [id] : []);
  const all = COMMANDS;
  const pasteHere = { ...all.paste, run: () => paste("", spot.state) };
  const addHere = { ...all.addState, run: () => gestures.startDraft(spot) };
  const forStates = [
    ...[all.rename, all.initial, null, all.addChild, all.connect, all.connectAny, all.group],
    ...[all.moveInto, null],
    ...[all.cut, all.copy, pasteHere, all.duplicate, null, all.remove],
  ];
  const forNothing = [addHere, pasteHere, null, all.selectAll, all.arrange, all.fit];
  const commands = hasStates() ? forStates : id ? [all.duplicate, all.remove] : forNothing;
  const layer = layerOf(editor());
  const breaks = layer && !layer.isSubtree ? breakItems(layer, id) : [];
  const items = commands.map((one) => one && itemOf(one));
  openMenu(screen, breaks.length ? [...breaks, null, ...items] : items);
}

const NUDGES: Record<string, Point> = {
  ArrowLeft: { x: -CELL, y: 0 },
  ArrowRight: { x: CELL, y: 0 },
  ArrowUp: { x: 0, y: -CELL },
  ArrowDown: { x: 0, y: CELL },
};

function onKeyDown(event: KeyboardEvent): void {
  const keys = keysOf(event);
  const found = Object.values(COMMANDS).find((one) => one.keys.includes(keys));
  // An input in which nothing has been typed has nothing of its own to undo.
  const isUntouched =
    event.target instanceof Element && event.target.matches("[data-untouched=true]");
  const isHistory = found === COMMANDS.undo || found === COMMANDS.redo;
  const worksInInputs = found === COMMANDS.save || (isHistory && isUntouched);
  if (event.defaultPrevented || hasOverlay() || (isTyping(event) && !worksInInputs)) return;
  // These are the browser's: the paste event, a button's Enter, and copying selected text.
  const isPress =
    keys === "Enter" && event.target instanceof Element && event.target.matches("button, summary");
  const isTextCopy = found === COMMANDS.copy && !getSelection()?.isCollapsed;
  if (found === COMMANDS.paste || isPress || isTextCopy) return;
  const nudge = NUDGES[keys];
  if (nudge && hasStates() && !hasRows()) gestures.nudge(nudge);
  else if (found && (found.can?.() ?? true)) found.run();
  else return;
  event.preventDefault();
}

function onPaste(event: ClipboardEvent): void {
  if (!isTyping(event) && !hasOverlay()) void paste(event.clipboardData?.getData("text/plain"));
}

export function useShortcuts(): void {
  useEffect(() => {
    const listening = new AbortController();
    window.addEventListener("keydown", onKeyDown, { signal: listening.signal });
    window.addEventListener("paste", onPaste, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}
