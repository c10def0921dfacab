"""JSON that other tools wrote, in whichever encoding they chose."""

import json
from pathlib import Path
from typing import Any

from tickwise.animation.protocol import AnimationError


def read_json(data: bytes, file: Path) -> Any:
    try:
        return json.loads(data, parse_float=_number)
    except json.JSONDecodeError as error:
        place = f"{file}:{error.lineno}:{error.colno}"
        raise AnimationError(f"{place}: this is not JSON ({error.msg}): export it again") from None
    except UnicodeDecodeError:
        raise AnimationError(f"{file} is not text in UTF-8: export it again as JSON") from None
    except (RecursionError, ValueError):
        raise AnimationError(f"{file} is nested too deeply, or has too long a number") from None


def _number(text: str) -> float:
    """JSON has one kind of number, so an index or a count may be written as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() else value
