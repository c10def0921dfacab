"""The few functions that each engine supplies in its own way. These are CPython's."""

from typing import Any, NoReturn

from tickwise.data.errors import RuleError
from tickwise.data.services import Result
from tickwise.layout.others import ID
from tickwise.layout.spawns import spawn_problem


def fail(template: str, *values: object) -> NoReturn:
    raise RuleError(template.format(*values))


def fail_in_loop(labels: str, limit: int, steps: Any, first: int, count: int) -> NoReturn:
    """`labels` has a line for a layer and one for each transition. `steps` has the last taken."""
    layer, *names = labels.split("\n")
    loop = "; ".join(names[index] for index in sorted(set(steps[first : first + count])))
    raise RuleError(
        f"layer {layer} took more than {limit:,} steps without coming to rest, in the loop "
        f'{loop}: give one of these an "on", or a "when" that stops holding'
    )


def empty_journal(journal: Any) -> None:
    """Hand what is in the journal over to the worker."""
    journal.empty()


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


def received(has_mail: bool, events: Any, lists: Any, row: int) -> Any:
    """One row's share of a table of events, as a sequence."""
    return events[lists[2 * row] : lists[2 * row] + lists[2 * row + 1]] if has_mail else ()


def id_of(other: Any) -> Any:
    """For an item of `tw.Others`, or for what is an id already."""
    return getattr(other, ID, other)


def spawn(journal: Any, population: str, /, **fields: Any) -> None:
    """Write a spawn into the journal through the function generated for its form."""
    spawner = isinstance(population, str) and journal.spawners.get((population, *fields))
    if not spawner:
        fail_to_spawn(journal, population, *fields)
    spawner(journal, *fields.values())


def fail_to_spawn(journal: Any, population: str, *keywords: str) -> NoReturn:
    problem = spawn_problem(population, keywords, journal.spawnable)
    hint = "write the call out as outbox.spawn(name, field=value, ...), with no * or **"
    fail("cannot spawn {}: {}", population, problem or hint)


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
