"""The root of every error that Tickwise raises, and the hint for a misspelt name."""

import difflib
from collections.abc import Iterable


class TickwiseError(Exception):
    """Something that Tickwise refused. The message says where, what, and the way out."""


class UnknownNameError(TickwiseError, KeyError, AttributeError, ValueError):
    """No state, field, signal, layer or actor has this name.

    Names arrive as keys, attributes and arguments, so each of the usual handlers catches it.
    """

    def __str__(self) -> str:
        return str(self.args[0])


class MissingExtraError(TickwiseError, ImportError):
    """A feature needs an optional dependency that is not installed."""

    @classmethod
    def of(cls, feature: str, extra: str) -> "MissingExtraError":
        return cls(
            f'{feature} needs the extra "tickwise[{extra}]": in a clone of Tickwise, '
            f'run pip install ".[{extra}]"'
        )


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells, if any is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A hint for an unknown name: the nearest one, or else the first few that exist."""
    names = list(known)
    match = nearest(name, names)
    if match is not None:
        return f'did you mean "{match}"?'
    if not names:
        return "there are none"
    return "choose from " + ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")


def unknown_name(what: str, name: object, where: str, known: Iterable[str]) -> UnknownNameError:
    """The error for a `what` called `name` that is not in `where`."""
    return UnknownNameError(f'no {what} "{name}" in {where}: {suggestion(str(name), known)}')
