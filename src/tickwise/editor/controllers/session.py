"""An animation controller that is open in the editor."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from tickwise.animation import Controller, ControllerReport
from tickwise.animation.layers import INTERRUPTIONS
from tickwise.animation.loading import check_source
from tickwise.animation.motions import BLEND_TYPES
from tickwise.animation.reading.conditions import spell
from tickwise.asset.source import Source
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.editor.channel import RefusalError, call
from tickwise.editor.controllers import keys, structure
from tickwise.editor.controllers.document import ControllerDocument
from tickwise.editor.controllers.view import outline_view, problem_views, values_view
from tickwise.editor.file_session import Edits, FileSession
from tickwise.editor.view import Json

_EDITS: Mapping[str, Callable[..., str | Sequence[str] | None]] = MappingProxyType(
    {
        "set": keys.set_key,
        "set_yaml": keys.set_yaml,
        "add_name": keys.add_name,
        "rename_name": keys.rename_name,
        "set_parameter": keys.set_parameter,
        "set_motion": keys.set_motion,
        "add_child": keys.add_child,
        "add_layer": structure.add_layer,
        "add_state": structure.add_state,
        "add_transition": structure.add_transition,
        "add_entry": structure.add_entry,
        "reconnect": structure.reconnect,
        "rename": structure.rename,
        "reorder": structure.reorder,
        "move": structure.move,
        "group": structure.group,
        "delete": structure.delete,
        "duplicate": structure.duplicate,
        "paste": structure.paste,
        "place": structure.place,
    }
)
_CHOICES = {
    "to": ["exit", "entry"],
    "blend": BLEND_TYPES,
    "interrupt": INTERRUPTIONS,
    "type": list(keys.KINDS),
}


class ControllerSession(FileSession[ControllerDocument]):
    def __init__(self, path: FilePath) -> None:
        super().__init__(path, self.copy)
        self._checked: tuple[str, ControllerReport] | None = None
        # What the page was last told, which is never a preview. None while it has errors.
        self.latest: Controller | None = self._check().controller

    def copy(self, states: list[str]) -> str:
        with self._lock:
            return structure.copy(self.document.parts(), states)

    def _load(self) -> ControllerDocument:
        source = Source.open(self.path)
        if source.readable and "animator" not in source.text:
            message = f"{self.path.name} is no animation controller now: start the editor again"
            raise TickwiseError(message)
        return ControllerDocument(source, self.path)

    def _apply(self, edits: Edits) -> Json:
        made: list[str] = []
        with self.document.editing() as parts:
            for edit in edits:
                match edit:
                    case [str(name), *args] if name in _EDITS:
                        result = call(_EDITS[name], name, parts, *args) or ()
                        made += [result] if isinstance(result, str) else result
                    case _:
                        raise RefusalError("a controller has no such edit")
        return {"made": made}

    def _notice_other_files(self, changed: Collection[Path]) -> None:
        """A controller names no other file."""

    def _check(self) -> ControllerReport:
        text = self.document.text
        if self._checked is None or self._checked[0] != text:
            self._checked = text, check_source(Source(text, str(self.path)))
        return self._checked[1]

    def _problems(self) -> list[Json]:
        found = self._check().diagnostics
        return problem_views(found, self.document.parts(), self.document.text) if found else []

    def _content(self) -> Json:
        parts, self.latest = self.document.parts(), self._check().controller
        values = values_view(parts)
        return {
            "graph": outline_view(parts),
            "controller": values,
            "logic": [],
            "terms": [
                {"name": spell(each["name"]), "kind": "parameter", "detail": each["type"]}
                for each in values["parameters"]
            ],
            "choices": _CHOICES,
            "presets": [],
            "compiled": self.latest and {"fingerprint": "", "manifests": []},
        }
