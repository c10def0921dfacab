"""A controller as it is being imported, and the finished asset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tickwise.animation.controller import Controller
from tickwise.animation.loading import check_source
from tickwise.animation.protocol import AnimationError
from tickwise.asset.model import SCHEMA_VERSION
from tickwise.asset.source import Source
from tickwise.data.diagnostics import Diagnostic, Location


class Inline(dict[str, Any]):
    """A mapping that is written on one line."""


@dataclass(frozen=True, slots=True)
class Imported:
    """The `text` of a controller asset, and a warning for all that could not be carried over."""

    text: str
    controller: Controller
    diagnostics: tuple[Diagnostic, ...]


class Draft:
    def __init__(self, name: str, file: Path) -> None:
        self.name = name
        self.file = file
        self.parameters: dict[str, Any] = {}
        self.clips: dict[str, Inline] = {}
        self.layers: dict[str, dict[str, Any]] = {}
        self.positions: dict[str, dict[str, tuple[float, float]]] = {}
        self._warnings: dict[Diagnostic, None] = {}

    def lose(self, message: str, hint: str = "", at: Location | None = None) -> None:
        self._warn("not-imported", message, hint, at)

    def warn_of_length(self, clip: str, reason: str, hint: str) -> None:
        message = f'the length of clip "{clip}" is unknown, so it counts as 1s: {reason}'
        self._warn("unknown-clip-length", message, hint, None)

    def finish(self) -> Imported:
        sections = {
            "parameters": self.parameters,
            "clips": self.clips,
            "layers": self.layers,
            "layout": {"version": 1, "layers": self.positions} if self.positions else None,
        }
        parts = [{"tickwise": SCHEMA_VERSION, "animator": self.name}]
        parts += [{key: section} for key, section in sections.items() if section]
        text = "\n".join(_dump(part) for part in parts)
        report = check_source(Source(text))
        if report.controller is None:
            first = next(each for each in report.diagnostics if each.severity == "error")
            raise AnimationError(
                f"{self.file} cannot be imported: {first.message}, in {first.excerpt.strip()!r}. "
                "Correct that in the program that made it, and save it again"
            )
        return Imported(text, report.controller, tuple(self._warnings))

    def _warn(self, code: str, message: str, hint: str, at: Location | None) -> None:
        location = at or Location(str(self.file), 0)
        self._warnings[Diagnostic("warning", code, message, location, hint)] = None


def state_name(name: str) -> str:
    """The nearest thing to `name` that a state may be called."""
    allowed = name.replace(".", "_") or "State"
    return allowed.capitalize() if allowed in ("any", "exit") else allowed


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    Inline, lambda dumper, value: dumper.represent_mapping("tag:yaml.org,2002:map", value, True)
)
_Dumper.add_representer(
    tuple, lambda dumper, value: dumper.represent_sequence("tag:yaml.org,2002:seq", value, True)
)


def _dump(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)
