"""Config as CPython logic sees it: frozen objects of the user's own classes."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from tickwise.codegen.primitives import fail
from tickwise.compiler.terms import Use


def builder(cls: type, fields: tuple[str, ...]) -> Callable[[Iterable[object]], Any]:
    """Makes objects of `cls` from values for `fields`, without running any code of the class."""
    if "_frozen" not in vars(cls):
        namespace = {"__setattr__": _refuse, "__module__": cls.__module__}
        type.__setattr__(cls, "_frozen", type(cls.__name__, (cls,), namespace))
    frozen = vars(cls)["_frozen"]

    def make(values: Iterable[object]) -> Any:
        made = object.__new__(frozen)
        for name, value in zip(fields, values, strict=True):
            object.__setattr__(made, name, value)
        return made

    return make


def build(use: Use, prefix: str, cls: type) -> Any:
    """The object that holds those of `use`'s config values whose names begin with `prefix`."""
    values = config_values(use, prefix)
    return builder(cls, tuple(values))(values.values())


def config_values(use: Use, prefix: str = "") -> dict[str, Any]:
    """Constant config by attribute or parameter name, with nested dataclasses put together."""
    groups = dict(use.logic.config_groups)
    values = {}
    for path, value in use.config:
        if path.startswith(prefix):
            name, nested, _ = path.removeprefix(prefix).partition(".")
            values[name] = (
                build(use, f"{prefix}{name}.", groups[prefix + name]) if nested else value
            )
    return values


def _refuse(self: object, name: str, value: object) -> NoReturn:
    fail("cannot set self.{}: config is frozen, so keep what changes in a tw.Memory block", name)
