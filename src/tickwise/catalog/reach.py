"""One walk over everything that a function can reach, read from its bytecode.

It errs on the side of finding too much. No function that it finds is called.
"""

import dis
import functools
import inspect
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import (
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, Literal

from tickwise.catalog.specs import Logic
from tickwise.data.blocks import Block, Event
from tickwise.data.packed import RecordType, types_in

GAME_ENGINES = frozenset(
    {
        "arcade", "bpy", "direct", "glfw", "godot", "kivy", "moderngl", "OpenGL", "panda3d",
        "pybullet", "pygame", "pyglet", "pymunk", "pyray", "pyxel", "raylib", "sdl2", "ursina",
    }
)  # fmt: skip
# pytest rewrites an `assert` to call into itself, and from there the walk would take minutes.
_LIBRARIES = GAME_ENGINES | {"numpy", "numba", "llvmlite", "pytest", "_pytest"}
_OWN_MACHINERY = (
    "tickwise.data",
    "tickwise.catalog",
    "tickwise.layout",
    "tickwise.codegen",
    "tickwise.backends",
    "tickwise.storage",
    "tickwise.sim",
    "tickwise.inspect",
    "tickwise.api",
)
_STANDARD_FOLDERS = (str(Path(os.__file__).parent), str(Path(sys.base_exec_prefix, "DLLs")))
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_IMPLICIT_METHODS = frozenset({"__init__", "__post_init__", "__call__", "__getitem__"})
PLAIN_TYPES = (bool, int, float, complex, str, bytes, type(None), type(Ellipsis))
CONTAINERS = (tuple, list, deque, set, frozenset, dict, MappingProxyType)
# The value of a name that nothing defines yet.
UNBOUND = "<unbound>"

How = Literal["root", "variable", "assigned", "import", "attribute", "part"]


@dataclass(frozen=True, slots=True, eq=False)
class Reached:
    """A value, and the step by which it was found."""

    # As the code spells it: "settings.SPEED".
    name: str
    value: Any
    how: How
    parent: "Reached | None" = None
    # For a name in code: where it stands, the module that it was taken from, and the attributes
    # that follow it.
    code: CodeType | None = None
    position: dis.Positions | None = None
    module: str = ""
    attributes: tuple[str, ...] = ()

    @property
    def chain(self) -> list["Reached"]:
        """The steps from the callback to here."""
        steps: list[Reached] = []
        step: Reached | None = self
        while step:
            steps.append(step)
            step = step.parent
        return steps[::-1]


class Reach:
    """What `functions` reach, in a stable order. `owner` is the class of their `self`.

    The standard library, NumPy and game engines are found but not entered. Of a module, class or
    instance, the attributes count whose names any reached code mentions. Without `with_data`,
    containers are searched only for code, since they may hold a whole game.
    """

    def __init__(
        self,
        functions: Iterable[Callable[..., Any]],
        owner: type | None = None,
        *,
        with_data: bool = True,
    ) -> None:
        self.found: list[Reached] = []
        self.names: set[str] = set()
        self._with_data = with_data
        self._entered: set[int] = set()
        self._namespaces: list[tuple[Reached, set[str]]] = []
        self._waiting = deque(Reached(each.__qualname__, each, "root") for each in functions)
        if owner is not None:
            self._entered.add(id(owner))
            self._namespaces.append((Reached("self", owner, "root"), set(_IMPLICIT_METHODS)))
        while self._waiting:
            self._drain()
            for holder, done in self._namespaces:
                fresh = (self.names | _IMPLICIT_METHODS) - done
                done |= fresh
                self._waiting.extend(_attributes(holder, sorted(fresh)))

    @classmethod
    def of(cls, logic: Logic, *, with_data: bool = False) -> "Reach":
        """What all the callbacks of `logic` reach."""
        functions = [callback.function for callback in logic.callbacks]
        return cls([*functions, *_records(logic)], owner_of(logic.target), with_data=with_data)

    def _drain(self) -> None:
        while self._waiting:
            step = self._waiting.popleft()
            self.found.append(step)
            value = step.value
            if type(value) in PLAIN_TYPES or id(value) in self._entered:
                continue
            # Whether equal tuples are one object is an accident, which must not show.
            if type(value) not in (tuple, frozenset):
                self._entered.add(id(value))
            self._waiting.extend(self._enter(step))

    def _enter(self, step: Reached) -> Iterator[Reached]:
        value = step.value
        if isinstance(value, FunctionType):
            if not is_library(value.__globals__.get("__name__")):
                yield from self._enter_function(step)
            elif "__wrapped__" in vars(value):
                yield Reached(step.name, vars(value)["__wrapped__"], "part", step)
        elif isinstance(value, ModuleType):
            if not is_library(value.__name__):
                self._namespaces.append((step, set()))
        elif isinstance(value, type):
            if issubclass(value, Event):
                yield from _methods(step)
            elif not is_library(value.__module__) and not issubclass(value, Block):
                self._namespaces.append((step, set()))
                if issubclass(value, tuple):
                    yield from _operators(step)
        else:
            for name, part in _parts(value):
                if self._with_data or callable(part) or isinstance(part, (*CONTAINERS, Block)):
                    yield Reached(name, part, "part", step)
            is_users = not is_library(type(value).__module__)
            if is_users or isinstance(value, Enum):
                yield Reached(type(value).__name__, type(value), "part", step)
            has_attributes = is_users or type(value).__name__.endswith("Namespace")
            if has_attributes and not isinstance(value, Enum):
                self._namespaces.append((step, set()))

    def _enter_function(self, step: Reached) -> Iterator[Reached]:
        function = step.value
        for index, default in enumerate(function.__defaults__ or ()):
            yield Reached(f"default {index}", default, "part", step)
        for name, default in (function.__kwdefaults__ or {}).items():
            yield Reached(f"default {name}", default, "part", step)
        if vars(function).keys() - {"__tickwise__", "__wrapped__"}:
            self._namespaces.append((step, set()))
        for code, cells in _codes(function.__code__, closure_of(function)):
            self.names.update(code.co_names)
            self.names.update(c for c in code.co_consts if isinstance(c, str) and c.isidentifier())
            yield from _names_in(code, cells, step)


def is_library(module: object) -> bool:
    """Whether the module of this name is one whose insides are not looked at."""
    if not isinstance(module, str):
        return False
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        # The user's own module may have the name of a standard one that was never imported.
        file = getattr(sys.modules.get(top), "__file__", None)
        return not file or file.startswith(_STANDARD_FOLDERS)
    return top in _LIBRARIES or module.startswith(_OWN_MACHINERY)


def owner_of(target: object) -> type | None:
    """The class whose methods are the callbacks of `target`, unless it is a function."""
    if isinstance(target, FunctionType):
        return None
    return target if isinstance(target, type) else type(target)


def unwrap_static(member: Any) -> Any:
    return member.__func__ if isinstance(member, staticmethod) else member


def closure_of(function: FunctionType) -> dict[str, Any]:
    cells = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            cells[name] = cell.cell_contents
        except ValueError:
            cells[name] = UNBOUND
    return cells


def global_of(function: Any, name: str) -> Any:
    return function.__globals__.get(name, function.__builtins__.get(name, UNBOUND))


def _codes(code: CodeType, cells: dict[str, Any]) -> Iterator[tuple[CodeType, dict[str, Any]]]:
    """`code` and the code nested in it, each with the closure's variables that it can see."""
    yield code, cells
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            seen = {name: cells[name] for name in constant.co_freevars if name in cells}
            yield from _codes(constant, seen)


@functools.lru_cache(maxsize=2048)
def _listing(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]


def _names_in(code: CodeType, cells: dict[str, Any], step: Reached) -> Iterator[Reached]:
    listing = _listing(code)
    for index, instruction in enumerate(listing):
        operation, name = instruction.opname, instruction.argval
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = global_of(step.value, name)
        elif operation.endswith("DEREF") and operation.startswith("LOAD") and name in cells:
            value = cells[name]
        elif operation == "STORE_GLOBAL" or (operation == "STORE_DEREF" and name in cells):
            yield Reached(name, None, "assigned", step, code, instruction.positions)
            continue
        elif operation == "IMPORT_NAME":
            value = None if is_library(name) else sys.modules.get(name)
            yield Reached(name, value, "import", step, code, instruction.positions, name)
            continue
        else:
            continue
        attributes: list[str] = []
        while listing[index + len(attributes) + 1].opname in _ATTRIBUTE_LOADS:
            attributes.append(listing[index + len(attributes) + 1].argval)
        module = ""
        while attributes and isinstance(value, ModuleType):
            module, name = value.__name__, f"{name}.{attributes[0]}"
            value = getattr(value, attributes.pop(0), UNBOUND)
        position = instruction.positions
        yield Reached(name, value, "variable", step, code, position, module, tuple(attributes))


def _attributes(holder: Reached, names: list[str]) -> Iterator[Reached]:
    value = holder.value
    if isinstance(value, type):
        # Every base counts, for `super()`.
        spaces = [vars(base) for base in value.__mro__ if not is_library(base.__module__)]
    else:
        slots = {
            name: getattr(value, name, UNBOUND)
            for name in names
            if isinstance(inspect.getattr_static(type(value), name, None), MemberDescriptorType)
            and not name.startswith("__")
        }
        spaces = [_own_attributes(value), slots]  # type: ignore[list-item]
    for space in spaces:
        for name in names:
            if name in space and name not in ("__doc__", "__dict__", "__tickwise__"):
                yield Reached(f"{holder.name}.{name}", space[name], "attribute", holder)


def _methods(holder: Reached) -> Iterator[Reached]:
    """Logic builds events as real objects, so unlike other blocks', their methods can run."""
    names = [name for name in dir(holder.value) if not name.startswith("__")]
    kinds = (FunctionType, property, staticmethod)
    return (step for step in _attributes(holder, names) if isinstance(step.value, kinds))


def _operators(record: Reached) -> Iterator[Reached]:
    """The methods of a NamedTuple that logic calls without naming them."""
    names = [name for name in dir(record.value) if name.startswith("__")]
    methods = (step for step in _attributes(record, names) if isinstance(step.value, FunctionType))
    return (step for step in methods if step.name.rpartition(".")[2] not in ("__repr__", "__str__"))


def _records(logic: Logic) -> list[type]:
    """The NamedTuples of the user's that it can read from its blocks and its config."""
    wanted = (each for callback in logic.callbacks for each in callback.requirements)
    kinds = [field.type for each in wanted if each.block for field in each.block.fields]
    kinds += [field.type for field in logic.config if field.type]
    within = (each for kind in kinds if kind.is_packed for each in types_in(kind))
    return [*dict.fromkeys(k.cls for k in within if isinstance(k, RecordType) and not k.is_vector)]


def _own_attributes(value: object) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    """What a container holds, or what a wrapper wraps."""
    if isinstance(value, dict | MappingProxyType):
        for index, (key, item) in enumerate(list(value.items())):
            yield from ((f"key {index}", key), (f"item {index}", item))
    elif isinstance(value, CONTAINERS):
        is_set = isinstance(value, set | frozenset)
        items = sorted(value, key=stable_key) if is_set else list(value)
        yield from ((f"item {index}", item) for index, item in enumerate(items))
    elif isinstance(value, MethodType):
        yield from (("function", value.__func__), ("self", value.__self__))
    elif isinstance(value, staticmethod | classmethod):
        yield "function", value.__func__
    elif isinstance(value, property):
        yield "getter", value.fget
    elif isinstance(value, functools.partial):
        yield from (("function", value.func), ("args", value.args), ("keywords", value.keywords))
    elif isinstance(value, Enum):
        yield "value", value._value_
    else:
        # Numba's dispatchers, and the wrappers of functools.
        own = _own_attributes(value)
        for name in ("py_func", "__wrapped__", "func"):
            if isinstance(own.get(name), FunctionType):
                yield "function", own[name]
                return


def stable_key(value: object) -> str:
    """Orders the members of a set the same way in every process."""
    if isinstance(value, tuple | frozenset):
        keys = [stable_key(item) for item in value]
        return repr(keys if isinstance(value, tuple) else sorted(keys))
    # From Python 3.14 the `1:3` of a subscript is one of the code's constants.
    if isinstance(value, slice):
        return f"slice{stable_key((value.start, value.stop, value.step))}"
    if type(value) in PLAIN_TYPES or isinstance(value, Enum):
        return repr(value)
    return str(getattr(value, "__qualname__", type(value).__qualname__))
