"""The values that every part of a controller is made of."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from tickwise.animation.layers import Parameter
from tickwise.animation.motions import Clip
from tickwise.animation.protocol import LARGEST_FLOAT, ParameterKind
from tickwise.asset.hints import Hints
from tickwise.asset.nodes import Mapping, Node, Scalar, is_null
from tickwise.asset.shapes import Shapes
from tickwise.asset.source import Source
from tickwise.data.time import to_flicks

Keys: TypeAlias = dict[str, Node]


class Reader(Shapes):
    """Reports what is wrong and gives a stand-in, so that one pass finds every fault."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.parameters: list[Parameter] = []
        self.indices: dict[str, int] = {}
        self.clips: dict[str, Clip] = {}
        self.hints = Hints()

    def error(self, code: str, message: str, node: Node, hint: str = "") -> None:
        self.source.error(code, message, node.mark, hint)

    def warn(self, code: str, message: str, node: Node, hint: str = "") -> None:
        self.error(code, message, node, hint)
        found = self.source.diagnostics
        found[-1] = replace(found[-1], severity="warning")

    def unknown(self, what: str, name: str, node: Node, known: Collection[str]) -> None:
        hint = self.hints.suggest(name, known)
        self.error("animator-unknown-name", f'no {what} "{name}"', node, hint)

    def keys(self, node: Node, known: Collection[str], what: str) -> Keys:
        """The values of a mapping. An empty value is a key left out."""
        entries = self.known_entries(node, (), known, what)
        return {key.text: value for key, value in entries if not is_null(value)}

    def named(self, keys: Keys, key: str) -> Collection[tuple[Scalar, Node]]:
        return self.entries(keys[key], (key,)) if key in keys else ()

    def listed(self, keys: Keys, key: str) -> list[Node]:
        return self.items(keys[key]) if key in keys else []

    def require(self, keys: Keys, key: str, node: Node, what: str) -> Node | None:
        if key not in keys and (isinstance(node, Mapping) or is_null(node)):
            self.error("missing-key", f'{what} needs "{key}"', node, f'add "{key}: ..."')
        return keys.get(key)

    def refuse(self, keys: Keys, unwanted: Iterable[str], reason: str) -> None:
        for key in unwanted:
            if key in keys:
                self.error("animator-bad-value", f'"{key}" {reason}', keys[key], "remove it")

    def bounded(
        self, node: Node, key: str, low: float = -LARGEST_FLOAT, high: float = LARGEST_FLOAT
    ) -> float | None:
        value = self.number(node, (key,))
        if value is None or low <= value <= high:
            return value
        limits = f"from {low:g} to {high:g}"
        if high == LARGEST_FLOAT:
            limits = "finite" if low == -LARGEST_FLOAT else f"finite and at least {low:g}"
        self.error("animator-bad-value", f'"{key}" must be {limits}', node)
        return None

    def real(self, keys: Keys, key: str, default: float, *limits: float) -> float:
        value = self.bounded(keys[key], key, *limits) if key in keys else None
        return default if value is None else value

    def switch(self, keys: Keys, key: str, default: bool) -> bool:
        value = self.flag(keys[key], (key,)) if key in keys else None
        return default if value is None else value

    def choice(self, keys: Keys, key: str, options: Sequence[str]) -> str:
        """One of `options`; the first if it is left out or wrong."""
        text = self.text(keys[key], (key,)) if key in keys else None
        if text is not None and text not in options:
            hint = f"choose from {', '.join(options)}"
            self.error("animator-bad-value", f'"{key}" cannot be "{text}"', keys[key], hint)
        return text if text and text in options else options[0]

    def duration(self, node: Node, key: str) -> int | None:
        """In flicks."""
        text = self.text(node, (key,), "a duration")
        try:
            return None if text is None else to_flicks(text)
        except ValueError as error:
            self.error("animator-bad-value", str(error), node)
            return None

    def number_parameter(self, node: Node | None, key: str) -> int | None:
        """The index of the numeric parameter that `node` names."""
        name = None if node is None else self.text(node, (key,), "the name of a parameter")
        if node is None or name is None:
            return None
        if name not in self.indices:
            self.unknown("parameter", name, node, self.indices)
            return None
        kind = self.parameters[self.indices[name]].kind
        if kind not in (ParameterKind.FLOAT, ParameterKind.INT):
            message = f'"{key}" needs a float or an int, and "{name}" is a {kind}'
            self.error("animator-wrong-type", message, node)
        return self.indices[name]
