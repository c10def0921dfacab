"""Checks a callback's use of what it finds by name: Tickwise, enums, events and `math`."""

import inspect
import time
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from tickwise.catalog.blocks import is_block
from tickwise.catalog.decorators import mark_of
from tickwise.catalog.flow import Call, Known
from tickwise.catalog.problems import Problem
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Logic
from tickwise.data import waits
from tickwise.data.blocks import Event, Lease, field_names
from tickwise.data.errors import suggestion
from tickwise.data.services import Others, Outbox, Random

# The functions of NumPy's that compute nothing.
ARRAY_MAKERS = (np.array, np.zeros, np.ones, np.empty)
SAME_ON_BOTH = "keep to numbers, tuples, loops and math, or call an @njit function of your own"
# Those of the parameters that have methods. An engine supplies objects with the same signatures.
_METHODS = frozenset(
    member
    for cls in (Outbox, Random, Lease, Others)
    for name, member in vars(cls).items()
    if isinstance(member, FunctionType) and not name.startswith("_")
)


def is_tickwise(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__ == "tickwise"


def attribute_problem(holder: Known, name: str) -> Problem | None:
    """Only Tickwise and enums are judged: anything else may gain the attribute later."""
    value = holder.value
    if is_tickwise(value):
        known = value.__all__
    elif isinstance(value, type) and issubclass(value, Enum):
        known = value.__members__
    else:
        return None
    if hasattr(value, name):
        return None
    is_running = is_tickwise(value) and name == "RUNNING"
    hint = "a task returns nothing while it runs" if is_running else suggestion(name, known)
    return Problem("unknown-attribute", f"uses {holder.name}.{name}, which does not exist", hint)


def call_problem(callee: Known, call: Call) -> Problem | None:
    """What is wrong with the arguments of an event, or of a parameter's method."""
    if _is_event(callee.value) and callee.value.__init__ is Event.__init__:
        return _event_problem(callee.value, call)
    if isinstance(callee.value, FunctionType) and callee.value in _METHODS:
        return _method_problem(callee, call)
    return None


def engine_problem(callee: Known) -> Problem | None:
    """The native engine replaces NumPy's functions with Numba's."""
    module = getattr(callee.value, "__module__", None) or type(callee.value).__module__
    is_numpys = str(module).partition(".")[0] == "numpy" and "random" not in module
    if not is_numpys or any(callee.value is maker for maker in ARRAY_MAKERS):
        return None
    finding = f"calls {callee.name}, whose result may differ between the engines"
    return Problem("engines-differ", finding, SAME_ON_BOTH)


def needs_await(function: Any, logic: Logic) -> bool:
    """Whether it is an `async def` that can only be meant as a part of a script."""
    if not inspect.iscoroutinefunction(function):
        return False
    reached = (step.value for step in Reach([function], with_data=False).found)
    return bool(logic.script) or any(
        isinstance(each, FunctionType) and each.__module__ == waits.__name__ for each in reached
    )


def waiting_problem(callee: Known, logic: Logic) -> Problem | None:
    """Compiling a script takes out every call that is awaited, so one that is left was not."""
    name = callee.name
    if callee.value is time.sleep and logic.script:
        finding = f"calls {name}, which would stop the whole game"
        return Problem("bad-async", finding, "write await tw.wait(seconds)")
    if callee.value is waits.move_on_after:
        word, written = "with", f"with {name}(...):"
    elif isinstance(callee.value, FunctionType) and callee.value in waits.LOOPS:
        word, written = "async for", f"async for {waits.LOOPS[callee.value]} in {name}(...):"
    elif needs_await(callee.value, logic):
        word, written = "await", f"await {name}(...)"
    else:
        return None
    hint = f"write {written} in an `async def`"
    return Problem("missing-await", f"calls {name} without `{word}`, so it does nothing", hint)


def _is_event(value: type) -> bool:
    return is_block(value) and issubclass(value, Event)


def _event_problem(event: type[Event], call: Call) -> Problem | None:
    names = field_names(event)
    for name in call.keywords:
        if name not in names:
            finding = f'uses "{name}", which {event.__name__} does not declare'
            return Problem("undeclared-field", finding, suggestion(name, names))
    if len(call.arguments) <= len(names):
        return None
    finding = f"gives {event.__name__} more values than it has fields"
    return Problem("bad-call", finding, f"it is {event.__name__}({', '.join(names)})")


def _method_problem(method: Known, call: Call) -> Problem | None:
    signature = inspect.signature(method.value)
    try:
        given = signature.bind(None, *call.arguments, **call.keywords).arguments
    except TypeError as error:
        hint = f"it is {method.name}({', '.join(list(signature.parameters)[1:])})"
        if method.value is Outbox.despawn:
            hint += ", which removes this actor: to remove another, send it an event"
        return Problem("bad-call", f"calls {method.name} wrongly: {error}", hint)
    population = given.get("population")
    if isinstance(population, Known) and (mark := mark_of(population.value)):
        finding = f"gives {method.name} logic, not the name of a population"
        return Problem("bad-call", finding, f'write "{mark.name}", in quotes')
    event = given.get("event")
    if isinstance(event, Known) and _is_event(event.value):
        finding = f"gives {method.name} a class, not an event"
        return Problem("bad-call", finding, f"write {event.name}()")
    if isinstance(event, Known) and isinstance(event.value, str):
        hint = "declare a subclass of tw.Event, and pass an instance of it"
        return Problem("bad-call", f"gives {method.name} a name, not an event", hint)
    return None
