"""Lets a method of a core class hand its work to a tool, which the core must not import.

`tickwise.plugins`, which stands above every package, provides the functions.
"""

from collections.abc import Callable
from typing import Any

PLUGINS: dict[str, Callable[..., Any]] = {}


def plugin(function: Callable[..., Any]) -> None:
    """Provide `function` under its own name."""
    PLUGINS[function.__name__] = function
