"""Values as the text in an input. They travel as YAML, since JSON cannot tell `2.0` from `2`."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

from tickwise.asset.nodes import parse, to_data
from tickwise.asset.source import Source
from tickwise.asset.spelling import spell
from tickwise.asset.tree import from_python


def to_text(value: object, *, flow: bool = False) -> str:
    """Empty for None."""
    match value:
        case None:
            return "null" if flow else ""
        case Enum():
            return value.name
        case bool() | float():
            return str(from_python(value))
        case str():
            return spell(value, flow=flow)
        case list() | tuple():
            return f"[{', '.join(to_text(item, flow=True) for item in value)}]"
        case Mapping():
            pairs = (f"{key}: {to_text(item, flow=True)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
    return str(value)


def from_text(text: str) -> Any:
    """None for no text. Text that only looks like YAML's syntax, such as `a: b`, stays text."""
    if not text:
        return None
    node = parse(Source(text, ""))
    value = text if node is None else to_data(node)
    is_bare = not text.startswith(("[", "{", '"', "'"))
    return text if is_bare and isinstance(value, str | list | dict) else value


def config_texts(config: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Config by the dotted names that the catalog gives the fields of nested dataclasses."""
    texts: dict[str, str] = {}
    for name, value in config.items():
        if isinstance(value, Mapping) and value and not {"all", "any"} >= set(value):
            texts |= config_texts(value, f"{prefix}{name}.")
        else:
            texts[f"{prefix}{name}"] = to_text(value)
    return texts
