"""Collects diagnostics, and works out where in a file each belongs."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from tickwise.asset import identity
from tickwise.asset.hints import Hints
from tickwise.asset.model import KEY, Asset, Element, KeyPath, Mark
from tickwise.asset.source import excerpt, split_lines
from tickwise.catalog.specs import BlockSpec, Logic
from tickwise.data.diagnostics import Diagnostic, Location, Severity

_KEY = re.compile(r"\b(\w{1,200}):")
_TOP_LEVEL_LIST = re.compile(r"^(?:\w+: .*| {0,2}- \w+\s*)$", re.MULTILINE)
_CONDITION_KEYS = frozenset({"when", "require", "rules"})


class AlreadyReportedError(Exception):
    """Abandons the value being compiled. Its diagnostic has been recorded."""


class Names(Collection[str]):
    """Several collections of names as one, for a hint. Making it copies nothing."""

    def __init__(self, *parts: Collection[str]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(chain(*self._parts)))

    def __contains__(self, name: object) -> bool:
        return any(name in part for part in self._parts)


class Problems:
    """The diagnostics of one compile, without repeats."""

    def __init__(self) -> None:
        # Counts repeats too, so that a stage can tell whether it met any error.
        self.errors = 0
        self.codes: set[str] = set()
        self.faulty_layers: set[str | None] = set()
        self._found: dict[object, Diagnostic] = {}
        self.hints = Hints()

    def add(self, diagnostic: Diagnostic) -> None:
        where = diagnostic.location
        if diagnostic.severity == "error":
            self.errors += 1
            self.codes.add(diagnostic.code)
            self.faulty_layers.add(where.layer)
        # A subtree that is mounted twice has its mistakes twice, under different ids.
        place = (where.file, where.line, where.column) if where.line else where
        self._found.setdefault((place, diagnostic.code, diagnostic.message), diagnostic)

    def error_in_code(self, code: str, message: str, hint: str, owner: Logic | BlockSpec) -> None:
        """Report an error at the Python definition of `owner`."""
        self.add(Diagnostic("error", code, message, Location(*owner.origin), hint))

    def in_order(self, first_file: str) -> tuple[Diagnostic, ...]:
        """The diagnostics by file and position."""

        def position(diagnostic: Diagnostic) -> tuple[bool, str, int, int]:
            where = diagnostic.location
            return (where.file != first_file, where.file, where.line, where.column)

        return tuple(sorted(self._found.values(), key=position))


class SourceAsset:
    """An asset that takes part in a compile: the graph's own, or a linked one.

    The reader leaves out what it cannot read. What is missing for that reason is no new mistake.
    """

    def __init__(self, asset: Asset, unread: Iterable[Diagnostic], problems: Problems) -> None:
        self.asset = asset
        self.problems = problems
        self.graph_id = identity.graph_id(asset)
        # The ids of the elements that lost a part, and of the layers that they are in.
        self.damaged: set[str | None] = set()
        self.damaged_layers: set[str | None] = set()
        for diagnostic in unread:
            where = diagnostic.location
            self.damaged.add(where.transition or where.state or where.layer or where.graph)
            self.damaged_layers.add(where.layer)
            problems.add(diagnostic)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.asset.text)

    def site(self) -> "Site":
        return Site(self, self.asset)

    def may_have_lost(self, name: str) -> bool:
        """Whether `name` may be declared in a part of the file that could not be read."""
        return bool(self.damaged) and name in self._declared_in_text

    @cached_property
    def _declared_in_text(self) -> set[str]:
        names = set(_KEY.findall(self.asset.text))
        if self.graph_id in self.damaged:
            for line in _TOP_LEVEL_LIST.findall(self.asset.text):
                names.update(re.findall(r"\w+", line))
        return names


@dataclass(slots=True)
class Site:
    """A value in an asset, to which diagnostics can be pinned."""

    origin: SourceAsset
    element: Element
    layer: str | None = None
    state: str | None = None
    transition: str | None = None
    adapter: int | None = None
    # The keys from the layer, state or transition to `element`, and from there to the value.
    prefix: KeyPath = ()
    path: KeyPath = ()
    # For an expression: its text, and the part of it that is meant.
    span: tuple[str, int, int] | None = None

    def at(self, *keys: str | int) -> "Site":
        return self._moved(self.element, self.prefix, self.path + keys)

    def key(self, *keys: str | int) -> "Site":
        """The last key itself, rather than its value."""
        return self.at(*keys, KEY)

    def within(self, element: Element, *keys: str | int) -> "Site":
        """A part that has marks of its own, such as a task or a rule."""
        return self._moved(element, self.prefix + self.path + keys, ())

    def part(self, text: str, start: int, end: int) -> "Site":
        """The characters `text[start:end]` of this value."""
        site = self.at()
        site.span = (text, start, end)
        return site

    def error(self, code: str, message: str, hint: str = "") -> None:
        self._report("error", code, message, hint)

    def warn(self, code: str, message: str, hint: str = "") -> None:
        self._report("warning", code, message, hint)

    def failure(self, code: str, message: str, hint: str = "") -> AlreadyReportedError:
        """Report an error, and return the exception that abandons the value."""
        self.error(code, message, hint)
        return AlreadyReportedError()

    def consequence(self) -> AlreadyReportedError:
        """Like `failure`, for what only follows from an error that has been reported."""
        self.origin.problems.errors += 1
        return AlreadyReportedError()

    @property
    def is_damaged(self) -> bool:
        """Whether the reader left out a part of this layer, state or transition."""
        return (self.transition or self.state or self.layer) in self.origin.damaged

    def suggest(self, name: str, known: Collection[str]) -> str:
        return self.origin.problems.hints.suggest(name, known)

    def misspelling(self, name: str, known: Collection[str]) -> str:
        """The hint if `name` is close to a known one, and otherwise nothing."""
        hint = self.suggest(name, known)
        return hint if hint.startswith("did you") else ""

    def place(self) -> str:
        """Words for this site in another one's message: " on line 3", or nothing."""
        line = self._mark().line
        return f" on line {line}" if line else ""

    def _moved(self, element: Element, prefix: KeyPath, path: KeyPath) -> "Site":
        ids = (self.layer, self.state, self.transition)
        return Site(self.origin, element, *ids, self.adapter, prefix, path)

    def _mark(self) -> Mark:
        """The value's mark, or that of the nearest thing around it that has one."""
        marks = self.element.marks
        for length in range(len(self.path), -1, -1):
            if mark := marks.get(self.path[:length]):
                if self.span and length == len(self.path):
                    return _narrow(mark, self.origin.lines, *self.span)
                return mark
        return Mark(0, 0)

    def _report(self, severity: Severity, code: str, message: str, hint: str) -> None:
        origin, mark = self.origin, self._mark()
        keys = [str(key) for key in self.prefix + self.path if key != KEY]
        field = ".".join(keys) or None
        location = Location(
            origin.asset.file,
            *mark,
            graph=origin.graph_id,
            layer=self.layer,
            state=self.state,
            transition=self.transition,
            condition=field if keys and keys[0] in _CONDITION_KEYS else None,
            adapter=self.adapter,
            field=field,
        )
        shown = excerpt(origin.lines, mark.line)
        origin.problems.add(Diagnostic(severity, code, message, location, hint, shown))


def _narrow(mark: Mark, lines: list[str], text: str, start: int, end: int) -> Mark:
    """The mark of `text[start:end]`, given that of `text`.

    YAML may have folded lines and undone quoting, so the characters are found one by one.
    """
    wanted = "".join(text[: start + 1].split())
    found = 0
    for number in range(mark.line, min(len(lines), mark.line + len(wanted) + 1) + 1):
        line = lines[number - 1]
        first = mark.column - 1 if number == mark.line else 0
        for column, char in enumerate(islice(line, first, first + 2 * len(text) + 200), first):
            found += wanted.startswith(char, found)
            if found == len(wanted):
                return Mark(number, column + 1, max(1, min(end - start, len(line) - column)))
    return mark
