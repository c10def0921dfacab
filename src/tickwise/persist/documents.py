"""Plain data from a file, and its values read with the limits that a world puts on them.

Each function raises TypeError or ValueError, naming the key, for `well_formed` to report.
"""

from typing import Any

from tickwise.data.blocks import MAX_SLOT
from tickwise.data.time import MAX_TIME_SCALE
from tickwise.storage.inputs import Key

Document = dict[str, Any]

# Half of what 64 bits hold, so that a counter has room to count on.
MAX_COUNT = 1 << 62


def whole(document: Document, key: str, least: int = 0, most: int = MAX_COUNT) -> int:
    value = document[key]
    if type(value) is not int:
        raise TypeError(f'"{key}" must be a whole number, not {value!r}')
    _require_within(key, value, least, most)
    return value


def real(document: Document, key: str, most: float) -> float:
    value = document[key]
    if type(value) not in (int, float):
        raise TypeError(f'"{key}" must be a number, not {value!r}')
    _require_within(key, value, 0, most)
    return float(value)


def text(document: Document, key: str) -> str:
    value = document[key]
    if not isinstance(value, str):
        raise TypeError(f'"{key}" must be text, not {value!r}')
    return value


def time_scale(document: Document, key: str) -> float:
    return real(document, key, MAX_TIME_SCALE)


def slot_count(document: Document, key: str) -> int | None:
    return None if document[key] is None else whole(document, key, 0, MAX_SLOT)


def actor_key(value: object) -> Key:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise TypeError(f"a key is text or a whole number, not {value!r}")
    return value


def _require_within(key: str, value: float, least: float, most: float) -> None:
    if least == 0 and value < 0:
        raise ValueError(f'"{key}" cannot be negative')
    if not least <= value <= most:
        raise ValueError(f'"{key}" must be from {least:,.0f} to {most:,.0f}')
