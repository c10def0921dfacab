"""One version of a document, as text and as a tree."""

from collections.abc import Mapping
from functools import cached_property

from tickwise.asset import lone_layer
from tickwise.asset.draft import Draft
from tickwise.asset.errors import EditError
from tickwise.asset.moves import Slots
from tickwise.asset.parts import Part
from tickwise.asset.reader import GRAPH, LONE_KEYS, default_name, read_source
from tickwise.asset.source import Source
from tickwise.asset.spans import read_tree
from tickwise.asset.spelling import with_endings_of, with_plain_endings
from tickwise.asset.tree import Map, clone, same
from tickwise.asset.write_back import write_back
from tickwise.asset.writer import write_tree
from tickwise.data.diagnostics import CompileError, Diagnostic


class Revision:
    """`base` is text that has been checked. `edited`, if given, is a tree made by editing it.

    That tree becomes text only when someone asks, so a run of edits is written once.
    """

    def __init__(self, base: str, file: str, edited: Map | None = None) -> None:
        self.base = base
        self.file = file
        self.edited = edited
        # An earlier text that differs from `base` only in the numbers of positions, or else `base`.
        self.unmoved = base

    @staticmethod
    def faults(source: Source) -> list[Diagnostic]:
        """Whatever an edit of `source` might lose."""
        _, found = read_source(source, all_missing=True)
        return [fault for fault in found if fault.code != "unknown-key"]

    @classmethod
    def require_editable(cls, source: Source) -> None:
        if faults := cls.faults(source):
            raise CompileError(faults)

    @cached_property
    def tree(self) -> Map:
        return read_tree(with_plain_endings(self.base)) if self.edited is None else self.edited

    def draft(self) -> Draft:
        tree = clone(self.tree)
        if lone_layer.is_lone(tree, LONE_KEYS):
            lone_layer.nest(tree, LONE_KEYS)
        return Draft(tree, default_name(self.file))

    def after(self, draft: Draft) -> "Revision":
        """The next revision, which has the edits that were made to `draft`."""
        if "animator" in self.tree:
            raise EditError("this is an animation controller, and a Document edits only graphs")
        write_back(draft)
        if lone_layer.is_lone(self.tree, LONE_KEYS):
            lone_layer.unnest(draft.graph.data, self.tree, GRAPH.keys, LONE_KEYS)
        return Revision(self.base, self.file, draft.graph.data)

    @cached_property
    def view(self) -> Draft:
        """A draft that is only for reading."""
        return self.draft()

    @cached_property
    def slots(self) -> Slots:
        return Slots.of(with_plain_endings(self.base), self.view)

    def moved(self, positions: Mapping[str, object]) -> "Revision | None":
        """The next revision, if these positions can be written straight over the old ones."""
        if self.edited is not None or (slots := self.slots.moved(positions)) is None:
            return None
        result = Revision(with_endings_of(self.base, slots.text), self.file)
        result.slots, result.unmoved = slots, self.unmoved
        return result

    @cached_property
    def _by_id(self) -> dict[str | None, Part]:
        return {part.id: part for part in reversed(list(self.view.parts()))}

    def find(self, ref: str | None) -> Part:
        return self._by_id.get(ref) or self.view.find(ref)

    def written(self) -> "Revision":
        """This revision as text, which is read back to prove that it says what the tree does."""
        if self.edited is None:
            return self
        text = with_endings_of(self.base, write_tree(self.edited, with_plain_endings(self.base)))
        if faults := self.faults(Source(text)):
            raise EditError(f"the edit would leave the file unreadable: {faults[0].message}")
        result = type(self)(text, self.file)
        if not same(result.tree, self.edited, ordered=False):
            raise EditError("the edit cannot be written into this file's YAML: make it by hand")
        return result
