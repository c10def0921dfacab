"""The global names of a generated module, and what each stands for."""

import keyword
import re
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass
from typing import Any

from tickwise.backends.emitter import Tabulator
from tickwise.catalog.specs import BlockSpec, Logic


class Namer:
    """Makes unique identifiers from the names of Python classes and functions."""

    def __init__(self, reserved: set[str]) -> None:
        self._used = reserved

    def fresh(self, wanted: str, taken: Container[str] = ()) -> str:
        stem = re.sub("^[^A-Za-z]+|[^A-Za-z0-9_]", "", wanted) or "logic"
        name, count = stem, 1
        while name in self._used or name in taken or keyword.iskeyword(name):
            count += 1
            name = f"{stem}_{count}"
        self._used.add(name)
        return name


@dataclass(frozen=True)
class Bundle:
    """Builds a frozen object that has these attributes and the methods of `cls`."""

    cls: type
    fields: tuple[str, ...]


class Symbols:
    def __init__(self) -> None:
        self.tabulator = Tabulator()
        self.callbacks: dict[str, Callable[..., Any]] = {}
        self.logic: dict[Logic, None] = {}
        self.constants: dict[str, Any] = {}
        self.bundles: dict[str, Bundle] = {}
        # The generated function that writes each class of event into the journal.
        self.posters: dict[BlockSpec, str] = {}
        self._names: dict[Hashable, str] = {}
        self._namer = Namer(set())

    def callback(self, logic: Logic, function: Callable[..., Any]) -> str:
        label = function.__qualname__.rpartition(">.")[2].replace(".", "_")
        name = self._name(function, f"call_{label}")
        self.logic[logic] = None
        self.callbacks[name] = function
        return name

    def constant(self, key: Hashable, label: str, value: object) -> str:
        """The name of `value`, or of the value that was first given with this key."""
        name = self._name(("constant", key), label)
        self.constants.setdefault(name, value)
        return name

    def bundle(self, cls: type, fields: tuple[str, ...]) -> str:
        bundle = Bundle(cls, fields)
        name = self._name(bundle, f"{cls.__name__}_with")
        self.bundles[name] = bundle
        return name

    def _name(self, key: Hashable, label: str) -> str:
        if key not in self._names:
            self._names[key] = self._namer.fresh(label)
        return self._names[key]
