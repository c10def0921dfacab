"""Reads a script: the input to give a graph's actors, by tick or by time, as YAML or CSV."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from tickwise.asset import nodes
from tickwise.asset.nodes import Mapping, Node, Scalar, Sequence
from tickwise.asset.shapes import Shapes
from tickwise.asset.source import Source
from tickwise.catalog.specs import BlockSpec
from tickwise.cli.options import usage_error
from tickwise.cli.spreadsheet import TIMES, csv_entries
from tickwise.compiler.charts.triggers import known_as
from tickwise.compiler.tables import Role, Variable
from tickwise.data.blocks import Event
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import suggestion
from tickwise.data.fields import FieldType
from tickwise.data.packed import TEXT, has_text, with_leaves
from tickwise.data.time import FLICKS_PER_SECOND, to_flicks

_KEYS = (*TIMES, "actor", "intents", "context", "signals", "events")
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "x", "y"), True),
    **dict.fromkeys(("false", "no", "off", "n"), False),
}
_SEPARATORS = re.compile(r"[\s,;|]+")


@dataclass
class Cue:
    """What to do before one tick, to the actor at index `actor` or else to all."""

    tick: int
    actor: int | None = None
    values: list[tuple[Variable, Any]] = field(default_factory=list)
    events: list[Event | str] = field(default_factory=list)


def read_script(
    path: Path,
    name: str,
    events: Iterable[BlockSpec],
    variables: Iterable[Variable],
    hz: float,
    actors: int,
) -> list[Cue]:
    """The cues in order of tick. Raises CompileError with every mistake in the file.

    `name` is that of the graph or the controller which has these events and fields.
    """
    source = Source.open(path)
    fields = {each.name: each for each in variables if not each.is_internal}
    by_name = {event.name: event for event in events}
    reader = _Reader(source, Shapes(source), name, by_name, fields, hz, actors)
    if not source.readable:
        entries: list[Node] = []
    elif path.suffix.lower() in (".csv", ".tsv"):
        entries = list(csv_entries(source, [*_KEYS, *fields]))
    else:
        entries = list(_yaml_entries(source))
    cues = [cue for entry in entries if (cue := reader.cue(entry))]
    if not entries and not source.diagnostics:
        hint = "leave --script out to give no input"
        source.error("bad-script", "the script is empty", hint=hint)
    if source.diagnostics:
        raise CompileError(dict.fromkeys(source.diagnostics))
    return sorted(cues, key=lambda cue: cue.tick)


def parse_settings(settings: Iterable[str], types: dict[str, FieldType]) -> dict[str, Any]:
    """The values that the NAME=VALUE texts of `--set` give."""
    values = {}
    for setting in settings:
        # The name of a controller's parameter may itself have an equals sign.
        name, has_value, text = setting.rpartition("=")
        if name not in types and setting.partition("=")[0] in types:
            name, has_value, text = setting.partition("=")
        try:
            if not has_value:
                raise ValueError("write NAME=VALUE")
            if name not in types:
                raise ValueError(f"no such field: {suggestion(name, types)}")
            values[name] = parse_value(types[name], text)
        except (TypeError, ValueError) as error:
            raise usage_error(f"{name or text}: {error}", "--set") from None
    return values


def parse_value(kind: FieldType, text: Any) -> Any:
    """A value as a person writes it. Raises TypeError or ValueError if it is not of this type."""
    if kind.is_packed:
        return kind.present(kind.coerce(with_leaves(kind, _nested(kind, text), _leaf)))
    if kind.length is not None:
        items = _SEPARATORS.split(text.strip(" []()")) if isinstance(text, str) else text
        return kind.coerce([parse_value(kind.element, item) for item in items])
    if not isinstance(text, str):
        raise TypeError(f"expected {kind}, got a list")
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    value = nodes.resolve(text)
    if kind.is_bool:
        value = _TRUTHS.get(text.casefold(), value)
    if kind.enum and isinstance(value, str):
        name, members = text.removeprefix(f"{kind.enum.__name__}."), kind.enum.__members__
        if name not in members:
            raise ValueError(f'{kind} has no member "{name}": {suggestion(name, members)}')
        value = members[name]
    if isinstance(value, float) and not kind.is_float and value.is_integer():
        value = int(value)
    return kind.coerce(value)


def _nested(kind: FieldType, text: Any) -> Any:
    """In a cell or an option, a list or a record is written as in YAML, or with no brackets."""
    if not isinstance(text, str) or kind == TEXT:
        return text
    text = text.strip()
    if not text.startswith(("[", "{")):
        is_numeric = not has_text(kind) and not any(mark in text for mark in "[{")
        text = f"[{', '.join(_SEPARATORS.split(text.strip('()'))) if is_numeric else text}]"
    source = Source(text, "")
    node = nodes.parse(source)
    if node is None or source.diagnostics:
        raise ValueError(f"expected {kind}, got {text!r}")
    return _texts(node)


def _texts(node: Node) -> Any:
    """As lists and dicts of the texts that were written, since only the type says what they are."""
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Sequence):
        return list(map(_texts, node.items))
    return {key: _texts(value) for key, (_, value) in node.entries.items()}


def _leaf(kind: FieldType, text: Any) -> Any:
    return text if kind == TEXT else parse_value(kind, text)


@dataclass
class _Reader:
    source: Source
    shapes: Shapes
    name: str
    events: dict[str, BlockSpec]
    variables: dict[str, Variable]
    hz: float
    actors: int

    def cue(self, entry: Node) -> Cue | None:
        pairs = self.shapes.entries(entry, (), "write {tick: 30, distance: 4}")
        times = [(key, node) for key, node in pairs if key.text in TIMES]
        # A graph may have a field called time, which is then set beside a tick.
        if len(times) == 2 and "time" in self.variables:
            times = [each for each in times if each[0].text == "tick"]
        if len(times) != 1:
            if isinstance(entry, Mapping):
                self._error('this needs either a "tick" or a "time"', entry)
            return None
        cue = Cue(self._tick(*times[0]))
        for key, node in pairs:
            if key is not times[0][0]:
                self._add(cue, key, node)
        return cue

    def _tick(self, key: Scalar, node: Node) -> int:
        if key.text == "tick":
            return self._whole(node, "tick", 1, math.inf, "the first tick is number 1")
        try:
            flicks = to_flicks(self.shapes.text(node, ("time",), "a duration") or "0")
        except ValueError as error:
            self._error(str(error), node)
            return 1
        # The first tick that begins at or after that time, give or take the rounding to flicks.
        return math.ceil(Fraction(2 * flicks - 1, 2 * FLICKS_PER_SECOND) * Fraction(self.hz)) + 1

    def _whole(self, node: Node, name: str, least: int, most: float, hint: str) -> int:
        number = self.shapes.integer(node, (name,))
        if number is not None and not least <= number <= most:
            self._error(f"there is no {name} {number}", node, hint)
        return number or 0

    def _add(self, cue: Cue, key: Scalar, node: Node) -> None:
        if key.text in self.variables or key.text not in _KEYS:
            self._set(cue, key, node, None)
        elif key.text == "actor":
            hint = f"actors count from 0, and --actors is {self.actors}"
            cue.actor = self._whole(node, "actor", 0, self.actors - 1, hint)
        elif key.text in ("intents", "context"):
            role = Role.INTENT if key.text == "intents" else Role.CONTEXT
            for name, value in self.shapes.entries(node, (key.text,)):
                self._set(cue, name, value, role)
        else:
            for name, given in self._named(node, key.text):
                if key.text == "events":
                    self._send(cue, name, given)
                else:
                    self._set(cue, name, given or Scalar("true", True, name.mark), Role.SIGNAL)

    def _named(self, node: Node, what: str) -> Iterator[tuple[Scalar, Node | None]]:
        """The names in a list, each with its value if it was written as a key."""
        for item in self.shapes.items(node):
            if isinstance(item, Mapping):
                yield from item.entries.values()
            else:
                words = _SEPARATORS.split(self.shapes.text(item, (what,), "a name") or "")
                yield from ((Scalar(word, True, item.mark), None) for word in words if word)

    def _set(self, cue: Cue, name: Scalar, node: Node, role: Role | None) -> None:
        variable = self.variables.get(name.text)
        if variable is None or role not in (None, variable.role):
            known = [each.name for each in self.variables.values() if role in (None, each.role)]
            hint = suggestion(name.text[:100], known if role else [*known, *_KEYS])
            self._error(f'no {role or "field"} "{name.text}" in {self.name}', name, hint)
        elif variable.role is Role.PARAMETER:
            self._error(f'"{name.text}" is a parameter, which never changes', name, "use --set")
        elif (value := self._value(variable.type, name.text, node)) is not None:
            cue.values.append((variable, value))

    def _send(self, cue: Cue, name: Scalar, payload: Node | None) -> None:
        event = self.events.get(known_as(name.text, self.events) or "")
        if event is None:
            hint = suggestion(name.text[:100], self.events)
            self._error(f'{self.name} receives no event "{name.text}"', name, hint)
            return
        types = {each.name: each.type for each in event.fields}
        given = self.shapes.known_entries(payload, (), types, name.text) if payload else ()
        values = {key.text: self._value(types[key.text], key.text, node) for key, node in given}
        is_class = event.cls is not None and issubclass(event.cls, Event)
        cue.events.append(event.cls(**values) if is_class else event.name)  # type: ignore[misc,arg-type]

    def _value(self, kind: FieldType, name: str, node: Node) -> Any:
        items = node.items if isinstance(node, Sequence) else [node]
        try:
            if kind.is_packed:
                return parse_value(kind, _texts(node))
            texts = [self.shapes.text(item, (name,), str(kind)) for item in items]
            written = [text for text in texts if text is not None]
            if len(written) == len(texts):
                return parse_value(kind, written if isinstance(node, Sequence) else written[0])
        except (TypeError, ValueError) as error:
            self._error(f'bad value for "{name}": {error}', node)
        return None

    def _error(self, message: str, node: Node, hint: str = "") -> None:
        self.source.error("bad-script", message, node.mark, hint)


def _yaml_entries(source: Source) -> Iterator[Node]:
    """A list of entries, or a mapping to them from a tick or a duration."""
    root = nodes.parse(source)
    if isinstance(root, Mapping) and not root.entries.keys() & TIMES:
        for when, node in root.entries.values():
            key = Scalar("time" if isinstance(when.value, str | float) else "tick", True, when.mark)
            entry = Mapping(when.mark)
            entry.entries = {each.text: (each, v) for each, v in Shapes(source).entries(node, ())}
            entry.entries[""] = (key, when)
            yield entry
    elif root is not None:
        yield from Shapes(source).items(root)
