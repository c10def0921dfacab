"""Why a save or a recording was refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from tickwise.data.diagnostics import printable
from tickwise.data.errors import TickwiseError


class SaveError(TickwiseError, ValueError):
    """A save or a recording is damaged, foreign or too new. The world is as it was."""

    def __str__(self) -> str:
        return "\n".join(map(printable, super().__str__().split("\n")))


class MigrationError(SaveError):
    """Some of a world's state has no place in the new graphs. The world is as it was."""


@contextmanager
def well_formed(where: str) -> Iterator[None]:
    """Report what goes wrong in taking a document apart as damage to it."""
    try:
        yield
    except TickwiseError:
        raise
    except KeyError as error:
        raise SaveError(f"{where} is malformed: {error} is missing or unknown") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise SaveError(f"{where} is malformed: {error}") from error
