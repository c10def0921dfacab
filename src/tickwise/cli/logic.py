"""Finds and imports the logic that a command is to use."""

import importlib
import importlib.machinery
import importlib.util
import sys
import tomllib
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from tickwise.asset.source import Source
from tickwise.catalog.problems import Place
from tickwise.cli.options import usage_error
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import TickwiseError, suggestion


def load_logic(given: Sequence[str] | None, asset: Path) -> list[ModuleType]:
    """Import what `--logic` names, or else what the project of `asset` lists.

    Raises CompileError, at the user's line, if importing fails.
    """
    if given:
        try:
            return [_import(name, Path.cwd()) for name in given]
        except _NotFoundError as error:
            raise usage_error(error, "--logic") from None
    project, names = configured_logic(asset)
    try:
        return [_import(name, project.parent) for name in names]
    except _NotFoundError as error:
        raise TickwiseError(f"{project}: [tool.tickwise] logic: {error}") from None


def configured_logic(asset: Path) -> tuple[Path, list[str]]:
    """The nearest pyproject.toml with `[tool.tickwise]`, and the logic that it lists.

    It is looked for above the asset, and then above the current folder.
    """
    for folder in (*asset.absolute().parents, Path.cwd(), *Path.cwd().parents):
        project = folder / "pyproject.toml"
        settings = _settings(project) if project.is_file() else None
        if settings is None:
            continue
        for key in sorted(settings.keys() - {"logic"}):
            hint = suggestion(key, ["logic"])
            raise TickwiseError(f'{project}: [tool.tickwise] has no key "{key}": {hint}')
        listed = settings.get("logic", [])
        names = listed if isinstance(listed, list) else [listed]
        if not all(isinstance(name, str) for name in names):
            raise TickwiseError(f"{project}: [tool.tickwise] logic must list files or modules")
        return project, [str(name) for name in names]
    return Path(), []


class _NotFoundError(Exception):
    pass


def _settings(project: Path) -> dict[str, object] | None:
    text = Source.open(project).text
    if "tickwise" not in text:
        return None
    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise TickwiseError(f"{project} is not valid TOML: {error}") from None
    settings = tools.get("tickwise") if isinstance(tools, dict) else None
    return settings if isinstance(settings, dict) else None


def _import(name: str, folder: Path) -> ModuleType:
    is_file = name.endswith(".py") or not all(part.isidentifier() for part in name.split("."))
    path = (folder / name).resolve()
    if is_file and path.is_dir():
        path /= "__init__.py"
    if is_file and not path.is_file():
        others = [each.name for each in sorted(path.parent.glob("*.py"))]
        hint = f": {suggestion(path.name, others)}" if others else ""
        raise _NotFoundError(f"there is no file {name}{hint}")
    try:
        if is_file:
            return _import_file(path)
        for root in (folder / "src", folder):
            _search_first(root)
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if not is_file and f"{name}.".startswith(f"{missing}."):
            raise _NotFoundError(f"there is no module {name}") from None
        raise _failure(name, error) from error


def _import_file(path: Path) -> ModuleType:
    """Import a file under the name that its neighbours know it by, so that it loads only once."""
    parts = [] if path.stem == "__init__" else [path.stem]
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        parts.insert(0, root.name)
        root = root.parent
    _search_first(root)
    name = ".".join(parts)
    if all(part.isidentifier() for part in parts):
        known = sys.modules.get(name)
        spec = known.__spec__ if known else importlib.util.find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() == path:
            return importlib.import_module(name)
    # Its own name is taken, or is not one that Python can import.
    name = "_".join(filter(str.isalnum, path.with_suffix("").parts)) + f"_{len(sys.modules)}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    loader.exec_module(module)
    return module


def _search_first(folder: Path) -> None:
    if folder.is_dir() and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _failure(name: str, error: BaseException) -> CompileError:
    if isinstance(error, SyntaxError) and error.filename:
        place = Place(error.filename, error.lineno or 0, column=error.offset or 0)
        reason = error.msg
    else:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((each for each in reversed(frames) if each.name == "<module>"), None)
        place = Place(last.filename, last.lineno or 0) if last else Place(name)
        reason = str(error)
    message = f"importing {name} raised {type(error).__name__}: {reason}"
    return place.error("import-failed", message)
