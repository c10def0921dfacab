"""Picks, out of the logic that a reader gives, the part that each recorded graph was loaded with.

What a graph's catalog holds decides its fields and derived functions, so more is as wrong as less.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice, zip_longest
from types import ModuleType
from typing import TypeVar

from tickwise.catalog import Catalog
from tickwise.catalog.catalog import label_of
from tickwise.catalog.specs import Logic
from tickwise.compiler.variables import ROLES
from tickwise.persist.documents import Document

_Item = TypeVar("_Item")
# Each guess costs a compile.
_MOST_GUESSES = 100


class PlaybackLogic:
    """A reader's `logic=`, with the modules and operators that `playback_logic()` adds to it.

    Those operators are in `operators` alone, since in a graph's catalog they would add fields.
    For the recipes of 0.1.0, a module that has changed since gives way to its `__logic_0_1__`.
    """

    def __init__(self, logic: object, recipes: Iterable[Document]) -> None:
        self._is_for_0_1 = any(map(_is_from_0_1, recipes))
        self._sources: list[object] = []
        self._added: list[object] = []
        self._gather(logic, self._sources)
        self.whole = Catalog(self._sources)
        self.operators = Catalog(self.whole, self._added)

    def likely_catalogs(self, recipe: Document) -> Iterable[Catalog]:
        """What a graph may have been loaded with, the likeliest first."""
        if _is_from_0_1(recipe):
            return islice(_guesses(recipe, self._sources), _MOST_GUESSES)
        namesakes = defaultdict(list)
        for member in self.whole.members:
            namesakes[label_of(member)[:2]].append(member)
        chosen = [
            max(namesakes[kind, name], key=partial(likeness, (kind, name, *rest)), default=None)
            for kind, name, *rest in recipe["logic"]
        ]
        return [Catalog(chosen)]

    def _gather(self, source: object, into: list[object]) -> None:
        if self._is_for_0_1 and isinstance(source, ModuleType):
            source = vars(source).get("__logic_0_1__", source)
        more = getattr(source, "playback_logic", None)
        if isinstance(source, list | tuple):
            for each in source:
                self._gather(each, into)
        elif not isinstance(source, ModuleType):
            self._gather(more(), self._added) if more else into.append(source)
        elif not any(source is each for each in self._sources):
            self._sources.append(source)
            self._gather(more() if more else (), self._added)


def likeness(label: Iterable[object], member: object) -> list[bool]:
    """A key by which the member that is most like the labelled one is the greatest."""
    return [own == other for own, other in zip(label_of(member), label, strict=False)]


def _is_from_0_1(recipe: Document) -> bool:
    return "logic" not in recipe


def _guesses(recipe: Document, sources: list[object]) -> Iterator[Catalog]:
    """0.1.0 listed only some of a graph's modules, so its fingerprint has to tell the rest."""
    modules = [each for each in sources if isinstance(each, ModuleType)]
    others = [each for each in sources if not isinstance(each, ModuleType)]
    listed = tuple(m for m in modules if m.__name__.rpartition(".")[2] in recipe["modules"])
    choices = dict.fromkeys(islice(chain([listed], _subsets(modules)), _MOST_GUESSES // 4))
    catalogs = []
    for chosen in choices:
        catalogs.append(Catalog(chosen, others))
        yield catalogs[-1]
    texts = [recipe["text"], *(link["text"] for link in recipe["links"])]
    words = set(re.findall(r"\w+", " ".join(texts)))
    for guesses in zip_longest(*(_parts_of(catalog, words) for catalog in catalogs)):
        yield from (guess for guess in guesses if guess is not None)


def _parts_of(catalog: Catalog, words: set[str]) -> Iterator[Catalog]:
    """`catalog` without some of what joins a graph although the asset does not name it."""
    named = [
        block
        for block in catalog.blocks
        if block.kind not in ROLES or any(field.name in words for field in block.fields)
    ]
    operators = catalog.of_kind("operator")
    logic: list[Logic] = [each for each in catalog if each.kind not in ("derived", "operator")]
    for derived in _subsets(catalog.of_kind("derived")):
        for blocks in dict.fromkeys((catalog.blocks, tuple(named))):
            for consumers in dict.fromkeys((operators, ())):
                yield Catalog(logic, derived, consumers, blocks, catalog.enums)


def _subsets(items: Sequence[_Item]) -> Iterator[tuple[_Item, ...]]:
    """All, none, all but one, only one, and so on towards the middle."""
    count = len(items)
    for size in sorted(range(count + 1), key=lambda size: (min(size, count - size), -size)):
        yield from combinations(items, size)
