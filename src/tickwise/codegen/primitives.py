"""The few functions that each engine supplies in its own way. These are CPython's."""

from typing import Any, NoReturn

from tickwise.data.errors import TickwiseError
from tickwise.data.services import Result


class RuleError(TickwiseError):
    """Logic broke a rule of the tick, such as letting progress fall."""


def fail(template: str, *values: object) -> NoReturn:
    raise RuleError(template.format(*values))


def multiply_add(value: Any, factor: int, term: int) -> Any:
    """`value * factor + term`, whose low 64 bits are right on either engine if it overflows."""
    return value * factor + term


def result_code(returned: object) -> int:
    """What a task returned, as a number."""
    if returned is None:
        return 0
    if not isinstance(returned, Result):
        fail("a task returns tw.SUCCEEDED, tw.FAILED or nothing, not {!r}", returned)
    return returned


def post(event: Any, journal: Any, to: int) -> None:
    """Write `event` into the journal through the function generated for its class."""
    poster = journal.posters.get(type(event))
    if poster is None:
        fail(
            "cannot emit {!r}: build an event by the name of its tw.Event class, in the callback "
            "or in a helper that it calls",
            event,
        )
    poster(event, journal, to)
