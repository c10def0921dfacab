"""A controller that is open for editing. It shares its undo steps and its saves with a graph's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tickwise.animation.loading import check_source
from tickwise.asset.history import History
from tickwise.asset.nodes import parse, to_data
from tickwise.asset.revision import Revision
from tickwise.asset.source import Source
from tickwise.asset.tree import clone
from tickwise.data.diagnostics import Diagnostic
from tickwise.editor.controllers.parts import Parts


class _ControllerRevision(Revision):
    @staticmethod
    def faults(source: Source) -> list[Diagnostic]:
        """A wrong value is left for the page to show. Only what has no outline is refused."""
        root = parse(source)
        if source.diagnostics:
            return source.diagnostics
        if root is not None and _is_outlined(to_data(root)):
            return []
        return list(check_source(source).errors)


class ControllerDocument(History):
    _revision = _ControllerRevision

    def __init__(self, source: Source, path: Path | None = None) -> None:
        super().__init__(source, path)
        # A controller stores no ids, so those that edits have carried over are kept for each text.
        self._ids: dict[int, dict[str, str]] = {}

    def parts(self) -> Parts:
        """A copy of what it says now."""
        ids = self._ids.get(hash(self.text), {})
        return Parts(clone(self._now.tree), ids)

    @contextmanager
    def editing(self) -> Iterator[Parts]:
        """What is done to the parts becomes one undo step."""
        with self.step():
            parts = self.parts()
            yield parts
            ids = parts.write_back()
            self._now = self._revision(self.text, self._now.file, parts.top.data)
            self._ids[hash(self.text)] = ids


def _is_outlined(top: Any) -> bool:
    if not isinstance(top, dict) or top.get("tickwise") != 1 or top.get("animator") is None:
        return False
    return (
        isinstance(top.get("parameters"), dict | None)
        and _all_named(top.get("clips"), lambda clip: True)
        and _all_named(top.get("layers"), _is_machine)
    )


def _all_named(members: Any, fits: Callable[[dict[str, Any]], bool]) -> bool:
    if not isinstance(members, dict):
        return members is None
    return all(each is None or (isinstance(each, dict) and fits(each)) for each in members.values())


def _is_machine(keys: dict[str, Any]) -> bool:
    arrows = [*_items(keys.get("transitions")), *_items(keys.get("entry"))]
    if not all(isinstance(arrow, dict) for arrow in arrows):
        return False
    names = [keys.get("initial"), keys.get("sync")]
    names += [name for arrow in arrows for name in (*_items(arrow.get("from")), arrow.get("to"))]
    return (
        not any(isinstance(name, dict | list) for name in names)
        and _all_named(keys.get("motions"), lambda motion: True)
        and _all_named(keys.get("states"), _is_machine)
    )


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
