"""The message of a failed assertion."""

from collections.abc import Iterable

from tickwise.data.diagnostics import printable


def failure(headline: str, details: Iterable[str] = ()) -> AssertionError:
    return AssertionError("\n".join([printable(headline), *quoted(details)]))


def quoted(texts: Iterable[object]) -> list[str]:
    """The lines of each of `texts`, indented."""
    return [f"  {printable(line)}" for text in texts for line in str(text).split("\n")]
