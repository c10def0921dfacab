"""An asset that is open for editing."""

import math
import numbers
import os
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from tickwise.asset import copies, declarations, structure
from tickwise.asset.draft import Draft
from tickwise.asset.errors import EditError
from tickwise.asset.export import asset_text
from tickwise.asset.history import History
from tickwise.asset.identity import Kind
from tickwise.asset.keys import KeyRef, get_key, set_key
from tickwise.asset.model import Asset
from tickwise.asset.outline import LayerInfo, describe
from tickwise.asset.parts import Names, Part
from tickwise.asset.reader import read_asset
from tickwise.asset.remarks import remarks_of
from tickwise.asset.revision import Revision
from tickwise.asset.source import Source
from tickwise.asset.spelling import with_plain_endings
from tickwise.asset.tree import Map, assign, from_python
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import suggestion
from tickwise.data.files import FilePath

PRESETS = ("simple", "combo")

_PARENTS: tuple[Kind, ...] = ("state", "layer", "subtree")
_LAYERS: tuple[Kind, ...] = ("layer", "subtree")


class Document(History):
    """An asset to build, or to open, change and save. Its text changes only where it must.

    A `ref` is an id, "layer", "layer/State", "layer/From -> To", or None for the graph. Each edit
    is one undo step and keeps every id. One that is refused raises EditError and changes nothing.
    """

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Raises CompileError if the file cannot be read. It need not compile."""
        return cls(Source.open(path), Path(path).absolute())

    @classmethod
    def loads(cls, text: str | bytes, file: str = "") -> Self:
        return cls(Source(text, file))

    @classmethod
    def new(cls, name: str = "Graph") -> Self:
        """A graph with no layers."""
        return cls.loads(_new_graph(Revision(asset_text(Asset("Graph")), ""), name))

    @classmethod
    def preset(cls, preset: str, name: str | None = None) -> Self:
        """One of `PRESETS`. They need no logic."""
        if preset not in PRESETS:
            raise EditError(f'no preset "{preset}": {suggestion(str(preset), PRESETS)}')
        text = (files(__package__) / "presets" / f"{preset}.yaml").read_bytes().decode()
        return cls.loads(text if name is None else _new_graph(Revision(text, ""), name))

    @classmethod
    def from_asset(cls, asset: Asset) -> Self:
        """The text of a model that was built in code."""
        return cls.loads(asset_text(asset))

    def duplicate_asset(self, name: str | None = None) -> Self:
        """An unsaved copy in which every id is new."""
        text = _new_graph(self._now, self.name if name is None else name, os.urandom(16).hex())
        return self.loads(self._encoding.encode(text), self._now.file)

    def __repr__(self) -> str:
        return f"<Document {self.name!r}{', unsaved' if self.dirty else ''}>"

    @property
    def id(self) -> str:
        return self._now.view.graph.id

    @property
    def name(self) -> str:
        return self._now.view.graph.name

    @property
    def asset(self) -> Asset:
        """A new model of the present text, for `tw.check` or `tw.load`."""
        asset, _ = read_asset(self.text, self._now.file)
        assert asset
        return asset

    @property
    def layers(self) -> tuple[LayerInfo, ...]:
        return self._describe("layer")

    @property
    def subtrees(self) -> tuple[LayerInfo, ...]:
        return self._describe("subtree")

    @property
    def comments(self) -> dict[str, str]:
        """By id, the comments right above each layer, state or transition, and on its lines."""
        return remarks_of(with_plain_endings(self.text), self._now.view)

    @property
    def moves(self) -> tuple[str, dict[str, tuple[int, int]]]:
        """A text, and the positions by id that make it this one. `place` seldom changes the text,
        so a tool need not check the graph again.
        """
        self._now = now = self._now.written()
        return now.unmoved, now.slots.positions()

    def _describe(self, kind: Kind) -> tuple[LayerInfo, ...]:
        return tuple(describe(part) for part in self._now.view.graph.children if part.kind == kind)

    def id_of(self, ref: str | None) -> str:
        return self._now.find(ref).id

    def find(self, layer: str, name: str) -> str | None:
        """The id of the state that `name` means in a layer, if it means exactly one."""
        state = Names(self._now.view.find(layer, *_LAYERS)).link(name).state
        return state.id if state else None

    def get(self, ref: str | None, key: KeyRef | None = None) -> Any:
        """A copy of the value at `key`, or None. With no key: all but those that hold parts."""
        return get_key(self._now.find(ref), key)

    def set(self, ref: str | None, key: KeyRef, value: Any) -> None:
        """Sets a key, such as "when" or "config.speed", to plain data. None removes it."""
        with self._editing() as draft:
            set_key(draft, draft.find(ref), key, value)

    def update(self, ref: str | None, keys: Mapping[str, Any]) -> None:
        """Sets several keys."""
        with self._editing() as draft:
            part = draft.find(ref)
            for key, value in keys.items():
                set_key(draft, part, key, value)

    def add_layer(self, name: str, index: int | None = None, **keys: Any) -> str:
        """Gives the new layer's id, as the other `add_` methods give theirs."""
        with self._editing() as draft:
            layer = _add(draft, "layer", name, draft.graph, index, keys)
        return layer.id

    def add_subtree(self, name: str, index: int | None = None, **keys: Any) -> str:
        with self._editing() as draft:
            subtree = _add(draft, "subtree", name, draft.graph, index, keys)
        return subtree.id

    def add_state(
        self,
        parent: str,
        name: str,
        index: int | None = None,
        position: Sequence[float] | None = None,
        **keys: Any,
    ) -> str:
        """A machine's leaf that gains its first child hands its transitions down to it."""
        with self._editing() as draft:
            state = _add(draft, "state", name, draft.find(parent, *_PARENTS), index, keys)
            _place(draft, state, position)
        return state.id

    def add_transition(
        self,
        layer: str,
        source: str | Sequence[str],
        target: str | Sequence[str] | None = None,
        index: int | None = None,
        **keys: Any,
    ) -> str:
        """The ends are ids, or names as an asset writes them. With `pop=True` give no target.

        In a chart there may be several targets, or none.
        """
        with self._editing() as draft:
            if target is not None and keys.get("pop"):
                raise EditError("a pop returns to what was paused, so it has no target")
            keys = {"from": source, **({} if keys.get("pop") else {"to": target}), **keys}
            transition = _add(draft, "transition", "", draft.find(layer, *_LAYERS), index, keys)
        return transition.id

    def rename(self, ref: str | None, name: str) -> None:
        with self._editing() as draft:
            structure.rename(draft, draft.find(ref), name)

    def reorder(self, ref: str, index: int) -> None:
        """Moves a part among its siblings. A machine keeps its initial state."""
        with self._editing() as draft:
            structure.reorder(draft.find(ref, *_PARENTS, "transition"), index)

    def move(
        self, state: str, parent: str, index: int | None = None, successor: str | None = None
    ) -> None:
        """Re-parents a state. If it was initial, `successor` or the first sibling takes over."""
        with self._editing() as draft:
            next_initial = None if successor is None else draft.find(successor, "state")
            structure.move(
                draft.find(state, "state"), draft.find(parent, *_PARENTS), index, next_initial
            )

    def delete(
        self, *refs: str, successors: str | Sequence[str] = (), allow_draft: bool = False
    ) -> None:
        """Deletes parts, all inside them, and the transitions left with no source or no target.

        Raises InitialStateError for an initial state, unless a sibling is among `successors`,
        or none is left and `allow_draft` accepts `initial: null`.
        """
        with self._editing() as draft:
            named = [successors] if isinstance(successors, str) else successors
            next_initials = [draft.find(ref, "state") for ref in named]
            structure.delete(draft, [draft.find(ref) for ref in refs], next_initials, allow_draft)

    def duplicate(self, *refs: str) -> tuple[str, ...]:
        """Places a copy after each part, and gives the copies' ids."""
        with self._editing() as draft:
            made = copies.duplicate([draft.find(ref, *_PARENTS, "transition") for ref in refs])
        return tuple(part.id for part in made)

    def copy(self, *states: str) -> str:
        """Text for `paste`: an asset that holds these states and the transitions among them."""
        parts = [self._now.view.find(ref, "state") for ref in states]
        clipboard = Revision(asset_text(Asset("Clipboard")), "")
        draft = clipboard.draft()
        keys = {"kind": "tree"} if any(part.is_tree for part in parts) else {}
        keys = {"kind": "chart"} if any(part.is_chart for part in parts) else keys
        copies.paste(parts, _add(draft, "layer", "copied", draft.graph, None, keys), (0, 0))
        return clipboard.after(draft).written().base

    def paste(self, text: str, parent: str, offset: Sequence[float] = (0, 0)) -> tuple[str, ...]:
        """Adds copied states, under names that are free, and gives the ids of the outermost."""
        try:
            layers = Revision(Document.loads(text).text, "").view.graph.children
        except CompileError as error:
            raise EditError("the text is not a copy of states") from error
        states = [state for layer in layers for state in layer.children]
        if not states:
            raise EditError("the text holds no states")
        x, y, *_ = _coordinates(offset)
        with self._editing() as draft:
            made = copies.paste(states, draft.find(parent, *_PARENTS), (x, y))
        return tuple(part.id for part in made)

    def declare(
        self, section: str, name: str, default: Any = None, layer: str | None = None, **spec: Any
    ) -> None:
        """Adds or changes an entry of "intents", "signals", "context" or "parameters".

        `spec` may give `type`, `up_to`, `reduce` and `capacity`. `layer` is a subtree, for its
        parameters.
        """
        with self._editing() as draft:
            spec = {"type": spec.pop("type", None), "default": default, **spec}
            declarations.declare(draft, draft.find(layer, "graph", "subtree"), section, name, spec)

    def rename_field(self, old: str, new: str, layer: str | None = None) -> None:
        """Renames a declaration and its uses in this asset. Saves follow, and logic does not."""
        with self._editing() as draft:
            declarations.rename_field(draft, draft.find(layer, "graph", "subtree"), old, new)

    def undeclare(self, name: str, layer: str | None = None) -> None:
        """Removes a declaration. The compiler reports any uses that are left."""
        with self._editing() as draft:
            declarations.undeclare(draft, draft.find(layer, "graph", "subtree"), name)

    def place(self, positions: Mapping[str, Sequence[float] | None]) -> None:
        """Stores where an editor draws each state: x, y and any further numbers, or None."""
        if positions and (moved := self._now.moved(positions)):
            with self.step():
                self._now = moved
            return
        with self._editing() as draft:
            by_id = {part.id: part for part in draft.graph.below() if part.kind == "state"}
            for ref, position in positions.items():
                _place(draft, by_id.get(ref) or draft.find(ref, "state"), position)


def _new_graph(revision: Revision, name: str, graph_id: str | None = None) -> str:
    """The text of `revision` under another name, with none of its ids."""
    draft = revision.draft()
    structure.rename(draft, draft.graph, name)
    for part in draft.parts():
        part.id = ""
        part.data.pop("id", None)
    if graph_id:
        draft.graph.put("id", graph_id)
    return revision.after(draft).written().base


def _add(
    draft: Draft, kind: Kind, name: str, parent: Part, index: int | None, keys: dict[str, Any]
) -> Part:
    part = Part(kind, name, Map())
    part.data.block = kind in _LAYERS
    structure.attach(part, parent, index)
    for key, value in keys.items():
        set_key(draft, part, key, value)
    return part


def _place(draft: Draft, state: Part, position: Sequence[float] | None) -> None:
    if position is None:
        state.position = None
    else:
        draft.layout.require_known()
        state.position = assign(state.position, from_python(_coordinates(position)))


def _coordinates(position: Any) -> list[float]:
    values = list(position) if isinstance(position, list | tuple) else []
    if len(values) < 2 or not all(isinstance(n, numbers.Real) and math.isfinite(n) for n in values):
        raise EditError(f"a position is two or more finite numbers, not {position!r}")
    return [int(number) if number == int(number) else number for number in values]
