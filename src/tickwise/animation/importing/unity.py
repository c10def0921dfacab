"""Imports a Unity AnimatorController, or an override of one: its parameters and layers."""

from pathlib import Path
from typing import Any

from tickwise.animation.importing.draft import Draft, Imported, Inline
from tickwise.animation.importing.unity_files import (
    CONTROLLER,
    MACHINE,
    OVERRIDE_CONTROLLER,
    STATE,
    Fields,
    UnityFile,
    UnityObject,
)
from tickwise.animation.importing.unity_machines import LayerMachine
from tickwise.animation.importing.unity_motions import Motions
from tickwise.animation.importing.unity_project import MissingAssetError, Project
from tickwise.animation.names import unused_name
from tickwise.animation.protocol import AnimationError

_FLOAT, _INT, _BOOL, _TRIGGER = 1, 3, 4, 9
_UNITY_4_CLASSES = ("State", "StateMachine", "Transition")


def from_unity(data: bytes, path: Path, clips: Path | None, fps: float | None) -> Imported:
    if fps is not None and not 0 < fps < 1e6:
        raise AnimationError(f"a frame rate must be above 0 and below a million, not {fps}")
    project = Project(path, clips)
    *overrides, controller = chain = _down_to_base(UnityFile(data, path), project)
    draft = Draft(chain[0].name or path.stem, path)
    motions = Motions(draft, project, fps)
    for each in reversed(overrides):
        motions.override(each)
    for parameter in controller.children("m_AnimatorParameters"):
        _add_parameter(draft, parameter)
    _Layers(controller, motions).add_all()
    return draft.finish()


def _down_to_base(file: UnityFile, project: Project) -> list[UnityObject]:
    """The file's controller and, while that only overrides clips, the one that it is based on."""
    found = file.first(CONTROLLER) or file.first(OVERRIDE_CONTROLLER)
    if found is None:
        raise AnimationError(f"{file.path} holds no AnimatorController: import a .controller file")
    chain = [found]
    while found.class_id == OVERRIDE_CONTROLLER:
        base = found.reference("m_Controller")
        try:
            found = project.resolve(base, found.file) if base else found
        except MissingAssetError as error:
            raise AnimationError(
                f"{file.path} only overrides clips, and its controller cannot be read ({error}): "
                "point --clips at the project that holds it"
            ) from None
        if found in chain:
            raise AnimationError(f"{file.path} only overrides clips: give it a Controller in Unity")
        chain.append(found)
    file = found.file
    if any(each.kind in _UNITY_4_CLASSES for each in file.objects.values()):
        raise AnimationError(
            f"{file.path} was saved by Unity 4. Open the project in Unity 5 or later, change "
            "anything in the controller, and re-save it with File > Save Project"
        )
    if not found.children("m_AnimatorLayers"):
        raise AnimationError(f"{file.path} has no layers: add one in Unity")
    return chain


def _add_parameter(draft: Draft, parameter: Fields) -> None:
    name, kind = parameter.text("m_Name"), parameter.number("m_Type")
    is_set = parameter.flag("m_DefaultBool")
    defaults: dict[float, object] = {
        _FLOAT: float(parameter.number("m_DefaultFloat")),
        _INT: int(parameter.number("m_DefaultInt")),
        _BOOL: is_set,
        _TRIGGER: Inline(type="trigger", default=True) if is_set else "trigger",
    }
    if kind not in defaults or not name or name in draft.parameters:
        draft.lose(f'parameter "{name}" is left out: it is unnamed, repeated or of unknown type')
    else:
        draft.parameters[name] = defaults[kind]


class _Layers:
    def __init__(self, controller: UnityObject, motions: Motions) -> None:
        self.controller = controller
        self.motions = motions
        self.draft = motions.draft
        self.machines: dict[float, LayerMachine] = {}

    def add_all(self) -> None:
        synced = []
        for index, layer in enumerate(self.controller.children("m_AnimatorLayers")):
            name = unused_name(layer.text("m_Name") or "Layer", self.draft.layers)
            if name != layer.text("m_Name"):
                self.draft.lose(f'layer "{layer.text("m_Name")}" is now called "{name}"')
            self.draft.layers[name] = self._blending(name, layer, is_first=index == 0)
            if layer.number("m_SyncedLayerIndex", -1) >= 0:
                synced.append((name, layer))
            else:
                self._add_machine(index, name, layer)
        for name, layer in synced:
            self._add_synced(name, layer)
        self._warn_of_orphans()

    def _warn_of_orphans(self) -> None:
        """Unity can leave states in the file that no layer holds. Their clips are kept."""
        placed = {each for machine in self.machines.values() for each in machine.paths}
        for state in self.controller.file.objects.values():
            if state.class_id == STATE and state not in placed:
                self.draft.lose(
                    f'state "{state.name}" is in no layer, and is left out', at=state.location
                )
                if self.motions.project.path(state.reference("m_Motion").guid):
                    self.motions.read(state.reference("m_Motion"), state, state.name)

    def _blending(self, name: str, layer: Fields, is_first: bool) -> dict[str, Any]:
        keys: dict[str, Any] = {}
        # The first layer stores a weight of 0, and always plays at 1.
        if not is_first and (weight := layer.number("m_DefaultWeight")) < 1:
            keys["weight"] = max(weight, 0)
        if layer.flag("m_BlendingMode"):
            keys["mode"] = "additive"
        if layer.reference("m_Mask") and (mask := self._mask(name, layer)):
            keys["mask"] = mask
        if layer.flag("m_IKPass"):
            self.draft.lose(f'the IK pass of layer "{name}" is left out')
        return keys

    def _mask(self, name: str, layer: Fields) -> dict[str, float]:
        hint = 'list its joints under "mask"'
        try:
            mask = self.motions.project.resolve(layer.reference("m_Mask"), self.controller.file)
        except MissingAssetError as error:
            self.draft.lose(f'the mask of layer "{name}" is left out: {error}', hint)
            return {}
        if "00000000" in mask.text("m_Mask"):
            self.draft.lose(f'the humanoid parts in the mask of layer "{name}" are left out', hint)
        return {
            element.text("m_Path").rpartition("/")[2]: min(max(element.number("m_Weight"), 0), 1)
            for element in mask.children("m_Elements")
            if element.text("m_Path")
        }

    def _add_machine(self, index: int, name: str, layer: Fields) -> None:
        root = self.controller.file.objects.get(layer.reference("m_StateMachine").id)
        if root is None or root.class_id != MACHINE:
            raise AnimationError(
                f'{self.controller.where}: the state machine of layer "{name}" is not in the '
                "file, which may be cut short: re-save it in Unity"
            )
        machine = self.machines[index] = LayerMachine(name, root, self.motions)
        self.draft.layers[name] |= machine.keys
        self.draft.positions[name] = machine.positions

    def _add_synced(self, name: str, layer: Fields) -> None:
        leader = self.machines.get(layer.number("m_SyncedLayerIndex"))
        if leader is None:
            self.draft.lose(f'layer "{name}" is left empty: it is synced to one with no machine')
            return
        motions: dict[str, Any] = {}
        for entry in layer.children("m_Motions"):
            state = leader.find(entry.reference("m_State"))
            if state and state in leader.paths:
                keys = self.motions.read(entry.reference("m_Motion"), state, f"{name} {state.name}")
                motions[leader.paths[state]] = keys if "blend" in keys else Inline(keys)
        self.draft.layers[name] |= {"sync": leader.layer, "motions": motions}
        if layer.flag("m_SyncedLayerAffectsTiming"):
            self.draft.lose(f'layer "{name}" no longer affects the timing of "{leader.layer}"')
        if layer.children("m_Behaviours"):
            self.draft.lose(f'the behaviour scripts of layer "{name}" are left out')
