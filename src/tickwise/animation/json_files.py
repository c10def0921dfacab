"""JSON that other tools wrote, in whichever encoding they chose."""

import json
from pathlib import Path
from typing import Any

from tickwise.animation.protocol import AnimationError


class RepeatedKeys(dict[str, Any]):
    """An object that has a key more than once. `pairs` has lost none of its values."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_json(data: bytes, file: Path) -> Any:
    try:
        # Aseprite does not escape the tabs and line breaks in a user's text.
        return json.loads(data, parse_float=_number, object_pairs_hook=_object, strict=False)
    except json.JSONDecodeError as error:
        place = f"{file}:{error.lineno}:{error.colno}"
        raise AnimationError(f"{place}: this is not JSON ({error.msg}): export it again") from None
    except UnicodeDecodeError:
        raise AnimationError(f"{file} is not text in UTF-8: export it again as JSON") from None
    except (RecursionError, ValueError):
        raise AnimationError(f"{file} is nested too deeply, or has too long a number") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else RepeatedKeys(pairs)


def _number(text: str) -> float:
    """JSON has one kind of number, so an index or a count may be written as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() else value
