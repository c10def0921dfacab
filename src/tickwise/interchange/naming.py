"""Legal names for foreign ids, and how a statement spells a name."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Container, Iterable

from tickwise.asset.names import MAX_NAME_LENGTH, field_name_problem, name_problem


def state_names(ids: Iterable[str]) -> dict[str, str]:
    return _distinct(ids, name_problem, _word)


def field_names(ids: Iterable[str]) -> dict[str, str]:
    return _distinct(ids, field_name_problem, identifier)


def identifier(text: str) -> str:
    word = _word(text).lstrip("_")
    word = word if word.isidentifier() else f"v{word}"
    return f"{word}_" if field_name_problem(word) else word


def unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def spelt(name: str) -> str:
    """An event or a state in a statement: in quotes unless Python reads it as it stands."""
    parts = name.split(".")
    is_plain = name.isascii() and all(p.isidentifier() and not keyword.iskeyword(p) for p in parts)
    return name if is_plain else repr(name)


def descriptor(event: str) -> str:
    """An event in `on`, where a bare "completed" would be the completion of the source."""
    return "completed.*" if event == "completed" else event


def _word(text: str) -> str:
    """Its letters and digits, with `_` for the rest."""
    normal = unicodedata.normalize("NFKC", text)[: MAX_NAME_LENGTH // 2]
    word = re.sub(r"(?s).", lambda it: it[0] if f"_{it[0]}".isidentifier() else "_", normal)
    return f"{word}_" if name_problem(word) else word


def _distinct(
    ids: Iterable[str], problem: Callable[[str], str | None], mended: Callable[[str], str]
) -> dict[str, str]:
    """A legal id keeps its name, whatever the others become."""
    listed = list(ids)
    names = {each: each for each in listed if not problem(each)}
    taken = set(names)
    for each in listed:
        if each not in names:
            names[each] = unused(mended(each), taken)
            taken.add(names[each])
    return names
