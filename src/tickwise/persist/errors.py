"""Why a save or a recording was refused, or did not play as it should."""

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
    except RecursionError:
        raise SaveError(f"{where} is malformed: it is nested too deep") from None
    except MemoryError as error:
        raise SaveError(f"{where} does not fit in memory: {error}") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise SaveError(f"{where} is malformed: {error}") from error


class DesyncError(TickwiseError, AssertionError):
    """The same input gave two different states, first in `tick`.

    A sync test also knows the `population`, the `actor`'s id, the `field` and both `values`. A
    recording has only checksums to go by, so there they are None.
    """

    def __init__(
        self,
        message: str,
        tick: int,
        population: str | None = None,
        actor: int | None = None,
        field: str | None = None,
        values: tuple[object, object] | None = None,
    ) -> None:
        super().__init__(message, tick, population, actor, field, values)
        self.tick = tick
        self.population = population
        self.actor = actor
        self.field = field
        self.values = values

    def __str__(self) -> str:
        return "\n".join(map(printable, self.args[0].split("\n")))
