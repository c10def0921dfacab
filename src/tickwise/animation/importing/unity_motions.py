"""Unity's clips and blend trees, as a controller asset writes them."""

from typing import Any

from tickwise.animation.importing.draft import Draft, Inline
from tickwise.animation.importing.unity_files import (
    BLEND_TREE,
    CLIP,
    Fields,
    Reference,
    UnityFile,
    UnityObject,
)
from tickwise.animation.importing.unity_project import MissingAssetError, Project
from tickwise.animation.names import unused_name
from tickwise.animation.protocol import AnimationError
from tickwise.animation.reading.motions import MAX_TREE_DEPTH, SLOWEST_CHILD

_BLEND_TYPES = ("1d", "simple_directional", "freeform_directional", "freeform_cartesian", "direct")
# What a clip loses, with its keys in an .anim file and in the .meta of a model.
_CLIP_EXTRAS = {
    "cycle offset": ("m_CycleOffset", "cycleOffset"),
    "mirroring": ("m_Mirror", "mirror"),
    "additive reference pose": ("m_HasAdditiveReferencePose", "hasAdditiveReferencePose"),
}
_BLEND_TREE_ASSET = "20600000"
_MAX_CHILDREN = 100_000
_SET_LENGTH = 'give "length" and "loop" under "clips"'


class Motions:
    def __init__(self, draft: Draft, project: Project, fps: float | None) -> None:
        self.draft = draft
        self.project = project
        self.fps = fps
        self._clips: dict[object, str] = {}
        self._overrides: dict[object, tuple[Reference, UnityFile]] = {}
        self._open_trees: list[UnityObject] = []
        self._children = 0

    def override(self, overrides: UnityObject) -> None:
        """Play an override controller's clips from now on. An empty slot keeps its clip."""
        for pair in overrides.children("m_Clips"):
            if clip := pair.reference("m_OverrideClip"):
                original = self.project.identity(pair.reference("m_OriginalClip"), overrides.file)
                self._overrides[original] = clip, overrides.file

    def read(self, reference: Reference, holder: UnityObject, label: str) -> dict[str, Any]:
        """The keys that play a motion. `label` names a clip whose own name cannot be found."""
        if not reference:
            return {}
        original = self.project.identity(reference, holder.file)
        reference, file = self._overrides.get(original, (reference, holder.file))
        key = self.project.identity(reference, file)
        if key not in self._clips:
            try:
                if settings := self.project.model_settings(reference.guid):
                    self._clips[key] = self._model_clip(reference, settings)
                else:
                    found = self.project.resolve(reference, file)
                    if found.class_id == BLEND_TREE:
                        return self._tree(found, label)
                    self._clips[key] = self._clip(found)
            except MissingAssetError as error:
                self._clips[key] = self._missing(reference, label, str(error))
        return {"clip": self._clips[key]}

    def number_parameter(self, user: UnityObject, key: str, part: Fields | None = None) -> str:
        """The number parameter under `key`. Unity reads a missing one as 0, so one is added."""
        name, parameters = (part or user).text(key), self.draft.parameters
        if type(parameters.get(name)) in (float, int):
            return name
        added = unused_name(name or "Blend", parameters)
        parameters[added] = 0.0
        message = f'"{user.name}" uses "{name}", which is not a number parameter: added "{added}"'
        self.draft.lose(message, at=user.location)
        return added

    def _missing(self, reference: Reference, label: str, reason: str) -> str:
        name = self._add(label, Inline())
        if reference.id == _BLEND_TREE_ASSET:
            self.draft.lose(f'the blend tree of "{label}" is now a clip: {reason}')
        self.draft.warn_of_length(name, reason, f"point --clips at the project, or {_SET_LENGTH}")
        return name

    def _add(self, name: str, clip: Inline) -> str:
        name = unused_name(name or "Clip", self.draft.clips)
        self.draft.clips[name] = clip
        return name

    def _clip(self, source: UnityObject) -> str:
        if source.class_id != CLIP:
            raise MissingAssetError(f"{source.where} is a {source.kind}, not a clip")
        settings = source.child("m_AnimationClipSettings")
        start = settings.number("m_StartTime")
        # A clip with one key counts as a second in Unity too.
        length = max(settings.number("m_StopTime") - start, 0) or 1
        clip = Inline(length=length, loop=settings.flag("m_LoopTime"))
        name = self._add(source.name or source.file.path.stem, clip)
        self._add_markers(name, source.children("m_Events"), start, length)
        self._note_settings(name, settings)
        return name

    def _model_clip(self, reference: Reference, model: Fields) -> str:
        path = self.project.path(reference.guid)
        assert path is not None
        name, settings = _clip_in_model(model, reference.id)
        clip = Inline()
        name = self._add(name if name and name != "mixamo.com" else path.stem, clip)
        if settings is None:
            self.draft.warn_of_length(name, f"it is only recorded inside {path.name}", _SET_LENGTH)
            return name
        frames = settings.number("lastFrame") - settings.number("firstFrame")
        if self.fps:
            clip["length"] = round(max(frames, 0) / self.fps, 7) or 1
        else:
            reason = f"it has {frames:g} frames, and the .meta of {path.name} gives no frame rate"
            self.draft.warn_of_length(name, reason, "pass --fps")
        clip["loop"] = settings.flag("loopTime")
        self._add_markers(name, settings.children("events"), 0, 1)
        self._note_settings(name, settings)
        return name

    def _note_settings(self, clip: str, settings: Fields) -> None:
        for label, keys in _CLIP_EXTRAS.items():
            if any(map(settings.flag, keys)):
                self.draft.lose(f'the {label} of clip "{clip}" is left out')

    def _add_markers(self, clip: str, events: list[Fields], start: float, length: float) -> None:
        times: dict[str, list[float]] = {}
        for event in events:
            name = event.text("functionName") or "event"
            at = min(max((event.number("time") - start) / length, 0), 1)
            times.setdefault(name, []).append(round(at, 6))
            numbers = event.number("floatParameter") or event.number("intParameter")
            if numbers or event.text("data") or event.reference("objectReferenceParameter"):
                self.draft.lose(f'the argument of event "{name}" in clip "{clip}" is left out')
        if times:
            markers = {name: at[0] if len(at) == 1 else at for name, at in times.items()}
            self.draft.clips[clip]["markers"] = markers

    def _tree(self, tree: UnityObject, label: str) -> dict[str, Any]:
        number = tree.number("m_BlendType")
        if tree in self._open_trees or len(self._open_trees) == MAX_TREE_DEPTH:
            self.draft.lose(f'blend tree "{tree.name}" is in itself, or too deep', at=tree.location)
            return {}
        if number not in range(len(_BLEND_TYPES)):
            self.draft.lose(
                f'blend tree "{tree.name}" is of unknown type {number}', at=tree.location
            )
            return {}
        kind = _BLEND_TYPES[int(number)]
        keys: dict[str, Any] = {"blend": kind}
        if kind == "direct":
            keys |= {"normalize": True} if tree.flag("m_NormalizedBlendValues") else {}
        else:
            x = self.number_parameter(tree, "m_BlendParameter")
            is_line = kind == "1d"
            keys["by"] = x if is_line else (x, self.number_parameter(tree, "m_BlendParameterY"))
        self._open_trees.append(tree)
        keys["children"] = [
            self._child(child, tree, kind, f"{label} {number}")
            for number, child in enumerate(tree.children("m_Childs"), 1)
        ]
        self._open_trees.pop()
        return keys

    def _child(self, child: Fields, tree: UnityObject, kind: str, label: str) -> dict[str, Any]:
        self._children += 1
        if self._children > _MAX_CHILDREN:
            raise AnimationError(f"{tree.where}: blend trees have over {_MAX_CHILDREN:,} children")
        keys = self.read(child.reference("m_Motion"), tree, label)
        if kind == "direct":
            keys["weight"] = self.number_parameter(tree, "m_DirectBlendParameter", child)
        else:
            keys["at"] = child.number("m_Threshold") if kind == "1d" else child.point("m_Position")
        speed = child.number("m_TimeScale", 1)
        if abs(speed) < SLOWEST_CHILD:
            self.draft.lose(f'"{label}" has a speed of 0, which is now 1', at=tree.location)
        elif speed != 1:
            keys["speed"] = speed
        if offset := child.number("m_CycleOffset"):
            keys["offset"] = offset
        if child.flag("m_Mirror"):
            self.draft.lose(f'the mirroring of "{label}" is left out', at=tree.location)
        return keys if "blend" in keys else Inline(keys)


def _clip_in_model(model: Fields, file_id: str) -> tuple[str, Fields | None]:
    """The name and settings of a model's clip, as far as its .meta tells."""
    name = model.child("fileIDToRecycleName").text(file_id)
    for entry in model.children("internalIDToNameTable"):
        if entry.child("first").text(str(CLIP)) == file_id:
            name = entry.text("second")
    clips = model.child("animations").children("clipAnimations")
    matches = [clip for clip in clips if clip.text("internalID") == file_id]
    matches += [clip for clip in clips if name and clip.text("name") == name]
    if not matches and not name and len(clips) == 1:
        matches = clips
    return (matches[0].text("name"), matches[0]) if matches else (name, None)
