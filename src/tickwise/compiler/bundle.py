"""The files that a graph links to, as they were compiled, so that it can be compiled anywhere."""

from typing import NamedTuple, TypeAlias

# The path of the graph's own file.
OWN_FILE = ""


class LinkedFile(NamedTuple):
    """What a link in the file `holder` led to. Both paths are from the project's folder."""

    holder: str
    link: str
    path: str
    text: str


Bundle: TypeAlias = tuple[LinkedFile, ...]
