"""Tells an asset from whatever else a project keeps as YAML and JSON.

Text is searched, not parsed, so that an asset with broken syntax is still found.
"""

import re

_VERSION = re.compile(r"""(?:^|[\r{,]) *["']?tickwise["']? *: *["']?\d+(?:\.0)?(?![\w.])""", re.M)
_STATES = re.compile(r"^layers:.*?\bstates:", re.M | re.S)


def gives_version(text: str) -> bool:
    """Whether it has the key `tickwise`, without which it cannot be loaded."""
    return bool(_VERSION.search(text))


def is_meant_as_asset(text: str) -> bool:
    return gives_version(text) or bool(_STATES.search(text))
