"""Lets a package import each of its public names when it is first used."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module


def on_first_use(
    package: str, modules: Mapping[str, Sequence[str]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of `package`. `modules` lists the names by relative module.

    The package also imports the same names under `TYPE_CHECKING`, which is how type checkers,
    editors and PyInstaller find them.
    """
    namespace = vars(sys.modules[package])
    homes = {name: module for module, names in modules.items() for name in names}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(f"{package}.{homes[name]}"), name)
        return namespace[name]

    def listed() -> list[str]:
        return sorted({*namespace, *homes})

    return find, listed
