"""The JSON Schema of an asset, for completion and checking in text editors."""

import json
from importlib.resources import files
from typing import Any


def json_schema() -> dict[str, Any]:
    """A new copy of the schema. It checks keys and shapes; only the compiler checks meaning."""
    schema: dict[str, Any] = json.loads((files(__package__) / "tickwise.schema.json").read_bytes())
    return schema
