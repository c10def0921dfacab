"""The purity check: what logic does with its parameters, and what else it reaches."""

import builtins
import io
import platform
import warnings
from collections import deque
from collections.abc import Iterator
from enum import Enum
from types import FunctionType, ModuleType, SimpleNamespace

from tickwise.catalog.access import access_diagnostics
from tickwise.catalog.annotations import our_vector
from tickwise.catalog.flow import knows_this_python
from tickwise.catalog.problems import Place
from tickwise.catalog.reach import GAME_ENGINES, Reach, Reached, is_library, owner_of
from tickwise.catalog.returns import lacks_answer
from tickwise.catalog.rules import ROLES
from tickwise.catalog.scripts.outline import PREFIX
from tickwise.catalog.signatures import place_of_function
from tickwise.catalog.specs import Logic
from tickwise.data.blocks import Block
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.errors import nearest

_IO_MODULES = (
    "os", "posix", "nt", "posixpath", "ntpath", "genericpath", "io", "_io", "pathlib", "shutil",
    "tempfile", "glob", "socket", "_socket", "ssl", "http", "urllib", "subprocess", "sqlite3",
    "_sqlite3", "shelve", "logging", "threading", "multiprocessing", "asyncio", "requests", "httpx",
)  # fmt: skip
_CODE_OF_MODULE = {
    **dict.fromkeys(GAME_ENGINES, "reaches-engine"),
    **dict.fromkeys(_IO_MODULES, "reaches-io"),
    **dict.fromkeys(("time", "timeit"), "reaches-clock"),
    **dict.fromkeys(("random", "_random", "secrets", "uuid", "numpy.random"), "reaches-random"),
}
_READS_THE_CLOCK = frozenset({"now", "utcnow", "today"})
_MUTABLE = (list, dict, set, bytearray, deque, SimpleNamespace)
_WORDING = {
    "reaches-engine": ("a game engine", "write an operation, for an operator to carry out"),
    "reaches-io": ("I/O", "a replay would do it again: leave it to an operator or a listener"),
    "reaches-clock": ("the wall clock", "a replay would differ: take tw.Tick for the time"),
    "reaches-random": ("unseeded randomness", "a replay would differ: take tw.Random"),
    "mutable-global": (
        "a variable that can change",
        "it is not rewound or saved: make it a constant or a tuple, or keep it in a block",
    ),
}


def purity_diagnostics(logic: Logic) -> tuple[Diagnostic, ...]:
    """The errors and warnings in the bodies of a logic's callbacks and helpers. None is called.

    Per-actor and batch operators may reach the world, so only their use of blocks is checked.
    """
    if not knows_this_python():
        return (_checks_are_off(),)
    found = [each for callback in logic.callbacks for each in access_diagnostics(logic, callback)]
    reach = Reach.of(logic)
    if logic.is_fused:
        found += _impurities(logic, reach)
    found += _misspelt_callbacks(logic, reach)
    found += _missing_returns(logic)
    return tuple(dict.fromkeys(found))


def _checks_are_off() -> Diagnostic:
    """Also a Python warning: these checks raise errors, and a game may never read `warnings`."""
    python = f"{platform.python_implementation()} {platform.python_version()}"
    message = f"the checks of logic are off, because Tickwise cannot read the bytecode of {python}"
    hint = "upgrade Tickwise, or run `tickwise check` with an older CPython"
    warnings.warn(f"{message}: {hint}", RuntimeWarning, stacklevel=1)
    return Place("<python>").diagnostic("checks-off", message, hint)


def _impurities(logic: Logic, reach: Reach) -> Iterator[Diagnostic]:
    reported: set[tuple[str, str]] = set()
    blamed: set[Reached] = set()
    for step in reach.found:
        code = _impurity(step)
        if not code or blamed.intersection(step.chain):
            continue
        blamed.add(step)
        if (code, step.name) not in reported:
            reported.add((code, step.name))
            what, hint = _WORDING[code]
            if vector := our_vector(step.value) or our_vector(type(step.value)):
                hint = f"use {vector}, which both engines run and the game can take as it is"
            chain = [each for each in step.chain if each.how != "part" and each.name != "self"]
            path = " -> ".join(".".join((_name(each), *each.attributes[:1])) for each in chain)
            message = f"{logic.kind} {logic.name} reaches {what}: {path}"
            yield _place(logic, step).diagnostic(code, message, hint)


def _name(step: Reached) -> str:
    """A compiled script reaches its helpers by names that the user never wrote."""
    return getattr(step.value, "__name__", "") if step.name.startswith(PREFIX) else step.name


def _place(logic: Logic, step: Reached) -> Place:
    for each in reversed(step.chain):
        if each.code and each.position:
            return Place.at(each.code.co_filename, each.position)
    return Place(logic.file, logic.line)


def _impurity(step: Reached) -> str | None:
    value = step.value
    if step.how == "assigned":
        return "mutable-global"
    # A constant such as pygame.K_UP or os.sep touches nothing.
    if step.how == "root" or isinstance(value, int | float | str | Enum):
        return None
    if value is builtins.input or isinstance(value, io.IOBase):
        return "reaches-io"
    if _module_of(value) == "datetime" and _READS_THE_CLOCK.intersection(step.attributes):
        return "reaches-clock"
    for module in (step.module, _module_of(value)):
        for name in (".".join(module.split(".")[:2]), module.partition(".")[0]):
            if name in _CODE_OF_MODULE and (is_library(name) or name in ("requests", "httpx")):
                return _CODE_OF_MODULE[name]
    is_named = step.how == "variable" or (step.how == "attribute" and _is_on_class_or_module(step))
    return "mutable-global" if is_named and _is_mutable(value) else None


def _module_of(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type | FunctionType):
        return str(value.__module__)
    # Built-in functions and bound methods come from what they are bound to.
    if type(value).__name__ in ("builtin_function_or_method", "method"):
        holder = getattr(value, "__self__", None)
        return _module_of(holder) if holder is not None else str(value.__module__)
    return str(type(value).__module__)


def _is_on_class_or_module(step: Reached) -> bool:
    is_special = step.name.rpartition(".")[2].startswith("_")
    return not is_special and bool(step.parent and isinstance(step.parent.value, type | ModuleType))


def _is_mutable(value: object) -> bool:
    if isinstance(value, _MUTABLE):
        return True
    if callable(value) or isinstance(value, tuple | Block) or is_library(type(value).__module__):
        return False
    return not getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)


def _missing_returns(logic: Logic) -> Iterator[Diagnostic]:
    for callback in logic.callbacks:
        if lacks_answer(logic, callback):
            message = f"{logic.kind} {logic.name} never returns a value"
            place = place_of_function(callback.function)
            yield place.diagnostic("bad-return", message, "add a `return` with the answer")


def _misspelt_callbacks(logic: Logic, reach: Reach) -> Iterator[Diagnostic]:
    owner = owner_of(logic.target)
    missing = [role for role in ROLES.get(logic.kind, ()) if not logic.callback(role)]
    for name, member in vars(owner).items() if owner and logic.is_fused else ():
        is_unused = name not in reach.names and name[0] != "_" and not logic.callback(name)
        role = nearest(name, missing) if is_unused and isinstance(member, FunctionType) else None
        if role:
            message = f'nothing calls the method "{name}" of {logic.kind} {logic.name}'
            hint = f'did you mean "{role}"?'
            yield place_of_function(member).diagnostic("misspelt-callback", message, hint)
