"""The root of every error that Tickwise raises, and the hint for a misspelt name."""

from collections.abc import Iterable


class TickwiseError(Exception):
    """Something that Tickwise refused. The message says where, what, and the way out."""


class RuleError(TickwiseError):
    """Logic broke a rule of the tick, such as letting progress fall."""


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
        """Names the extra's own packages, which is right wherever Tickwise itself came from."""
        packages = " ".join(f'"{package}"' for package in _packages_of(extra))
        way_out = f"run pip install {packages}" if packages else "install Tickwise with it"
        return cls(f'{feature} needs the extra "{extra}": {way_out}')


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells, if any is close."""
    import difflib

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


def _packages_of(extra: str) -> list[str]:
    """Empty for a copy of Tickwise that was not installed, such as one in a frozen game."""
    from importlib import metadata

    try:
        requirements = metadata.requires("tickwise") or []
    except metadata.PackageNotFoundError:
        return []
    parts = (requirement.replace('"', "'").partition(";") for requirement in requirements)
    return [package.strip() for package, _, marker in parts if f"extra == '{extra}'" in marker]
