"""A Unity layer's state machine, as a controller asset writes it."""

from collections.abc import Iterator
from typing import Any

from tickwise.animation.importing.draft import Inline, state_name
from tickwise.animation.importing.unity_files import MACHINE, STATE, Fields, Reference, UnityObject
from tickwise.animation.importing.unity_motions import Motions
from tickwise.animation.layers import INTERRUPTIONS
from tickwise.animation.names import paths_ending, unused_name
from tickwise.animation.protocol import AnimationError
from tickwise.animation.reading.conditions import spell

_COMPARISONS = {3: ">", 4: "<", 6: "==", 7: "!="}
_IS_TRUE, _IS_FALSE = 1, 2
_MAX_DEPTH = 50
_PSEUDO_STATES = {"any": "m_AnyStatePosition", "entry": "m_EntryPosition", "exit": "m_ExitPosition"}
_STATE_EXTRAS = {
    "m_Mirror": "mirroring",
    "m_MirrorParameterActive": "mirror parameter",
    "m_CycleOffsetParameterActive": "cycle offset parameter",
    "m_IKOnFeet": "foot IK",
}


class LayerMachine:
    """`keys` are the layer's states and transitions; `paths` says where each object went."""

    def __init__(self, layer: str, root: UnityObject, motions: Motions) -> None:
        self.layer = layer
        self.motions = motions
        self.draft = motions.draft
        self.file = root.file
        self.paths: dict[UnityObject, str] = {root: ""}
        self.positions: dict[str, tuple[float, float]] = {}
        self._machines: dict[UnityObject, dict[str, Any]] = {}
        self.keys = self._machine(root)
        for machine, keys in self._machines.items():
            self._add_entry(machine, keys)
        if transitions := list(self._transitions()):
            self.keys["transitions"] = transitions

    def find(self, reference: Reference) -> UnityObject | None:
        return None if reference.guid else self.file.objects.get(reference.id)

    def _lose(self, message: str, source: UnityObject) -> None:
        self.draft.lose(f'layer "{self.layer}": {message}', at=source.location)

    def _machine(self, machine: UnityObject) -> dict[str, Any]:
        own = self.paths[machine]
        prefix = f"{own}." if own else ""
        if prefix.count(".") > _MAX_DEPTH:
            raise AnimationError(f"{machine.where}: sub-machines nest over {_MAX_DEPTH} deep")
        states: dict[str, Any] = {}
        keys = self._machines[machine] = {"states": states}
        for child, position in self._children(machine):
            name = unused_name(state_name(child.name), states)
            if name != child.name:
                self._lose(f'"{child.name}" is now called "{name}"', child)
            self.paths[child] = prefix + name
            written = self._state(child) if child.class_id == STATE else self._machine(child)
            if child.class_id == MACHINE and not written["states"]:
                self._lose(f'the empty sub-machine "{child.name}" is left out', child)
                del self.paths[child], self._machines[child]
                continue
            states[name], self.positions[prefix + name] = written, position
        for word, key in _PSEUDO_STATES.items():
            if machine.get(key):
                self.positions.setdefault(prefix + word, machine.point(key))
        self._note_behaviours(machine)
        return keys

    def _children(self, machine: UnityObject) -> Iterator[tuple[UnityObject, tuple[float, float]]]:
        lists = (
            ("m_ChildStates", "m_State", STATE),
            ("m_ChildStateMachines", "m_StateMachine", MACHINE),
        )
        for listed, key, class_id in lists:
            for entry in machine.children(listed):
                child = self.find(entry.reference(key))
                if child is None or child.class_id != class_id or child in self.paths:
                    self._lose(f'a child of "{machine.name}" is missing or repeated', machine)
                else:
                    yield child, entry.point("m_Position")

    def _state(self, state: UnityObject) -> dict[str, Any]:
        keys = self.motions.read(state.reference("m_Motion"), state, state.name)
        if state.flag("m_TimeParameterActive"):
            keys["time_by"] = self.motions.number_parameter(state, "m_TimeParameter")
        else:
            if (speed := state.number("m_Speed", 1)) != 1:
                keys["speed"] = speed
            if state.flag("m_SpeedParameterActive"):
                keys["speed_by"] = self.motions.number_parameter(state, "m_SpeedParameter")
        if offset := state.number("m_CycleOffset"):
            keys["offset"] = offset
        extras = [label for key, label in _STATE_EXTRAS.items() if state.flag(key)]
        extras += [f'tag "{state.text("m_Tag")}"'] if state.text("m_Tag") else []
        extras += [] if state.flag("m_WriteDefaultValues", True) else ["Write Defaults off"]
        if extras:
            self._lose(f'state "{state.name}" loses its {", ".join(extras)}', state)
        self._note_behaviours(state)
        return keys if "blend" in keys else Inline(keys)

    def _note_behaviours(self, holder: UnityObject) -> None:
        for entry in holder.children("m_StateMachineBehaviours"):
            behaviour = self.find(entry.reference())
            guid = behaviour.reference("m_Script").guid if behaviour else ""
            script = self.motions.project.path(guid)
            name = script.name if script else guid or "(missing)"
            self._lose(f'the behaviour script {name} on "{holder.name}" is left out', holder)

    def _add_entry(self, machine: UnityObject, keys: dict[str, Any]) -> None:
        states = keys.pop("states")
        initial = self._inside(machine, self.find(machine.reference("m_DefaultState")))
        if initial is None and states:
            self._lose(
                f'"{machine.name}" has no default state of its own: it is the first', machine
            )
        elif initial is not None and initial != next(iter(states)):
            keys["initial"] = initial
        entry = []
        for way, is_enabled in self._listed(machine.children("m_EntryTransitions"), machine):
            target = self._inside(machine, self._target(way))
            if target is None:
                self._lose(f'an entry transition that leaves "{machine.name}" is left out', way)
            else:
                entry.append(self._finish(Inline(to=target), way, is_enabled, is_timed=False))
        keys |= {"entry": entry, "states": states} if entry else {"states": states}

    def _inside(self, machine: UnityObject, target: UnityObject | None) -> str | None:
        """The path from `machine` down to `target`, if there is one."""
        prefix = f"{self.paths[machine]}." if self.paths[machine] else ""
        path = self.paths.get(target, "") if target else ""
        return path.removeprefix(prefix) if path and path.startswith(prefix) else None

    def _transitions(self) -> Iterator[Inline]:
        for machine in self._machines:
            yield from self._leaving("any", machine.children("m_AnyStateTransitions"), machine)
        for state, path in self.paths.items():
            if state.class_id == STATE:
                yield from self._leaving(path, state.children("m_Transitions"), state)
        for machine in self._machines:
            for pair in machine.children("m_StateMachineTransitions"):
                child = self.find(pair.reference("first"))
                if child in self._machines and child and self.paths[child]:
                    yield from self._leaving(self.paths[child], pair.children("second"), child)

    def _leaving(self, source: str, listed: list[Fields], holder: UnityObject) -> Iterator[Inline]:
        for way, is_enabled in self._listed(listed, holder):
            target = self._target(way)
            path = self.paths.get(target) if target else None
            if way.flag("m_IsExit"):
                path = None if source == "any" else "exit"
            elif path == "":
                path = "entry"
                if paths_ending(path, self.paths.values()):
                    self._lose('a transition to the layer goes to "entry": rename that state', way)
            if path is None:
                self._lose(f'a transition from "{source}" leads nowhere and is left out', way)
                continue
            is_timed = source == "any" or holder.class_id == STATE
            keys = Inline({"from": source, "to": path})
            yield self._finish(keys, way, is_enabled, is_timed)

    def _listed(self, listed: list[Fields], holder: UnityObject) -> list[tuple[UnityObject, bool]]:
        """Each transition, and whether mute and solo let it run."""
        ways = [way for entry in listed if (way := self.find(entry.reference()))]
        if len(ways) < len(listed):
            self._lose(f'a transition of "{holder.name}" is missing from the file', holder)
        has_solo = any(way.flag("m_Solo") for way in ways)
        return [(w, not w.flag("m_Mute") and (w.flag("m_Solo") or not has_solo)) for w in ways]

    def _target(self, way: UnityObject) -> UnityObject | None:
        return self.find(way.reference("m_DstState") or way.reference("m_DstStateMachine"))

    def _finish(self, keys: Inline, way: UnityObject, is_enabled: bool, is_timed: bool) -> Inline:
        tests = [self._test(condition, way) for condition in way.children("m_Conditions")]
        if any(tests):
            keys["when"] = " and ".join(test for test in tests if test)
        if is_timed:
            keys |= _timing(way, keys["from"] == "any")
            if is_enabled and not tests and "exit_time" not in keys:
                message = f'"{keys["from"]}" to "{keys["to"]}" has no condition and no exit time'
                self._lose(f"{message}, so it is disabled", way)
                is_enabled = False
        if not is_enabled or not all(tests):
            keys["enabled"] = False
        return keys

    def _test(self, condition: Fields, way: UnityObject) -> str | None:
        name, mode = condition.text("m_ConditionEvent"), condition.number("m_ConditionMode")
        default = self.draft.parameters.get(name)
        if type(default) in (float, int) and mode in _COMPARISONS:
            return f"{spell(name)} {_COMPARISONS[int(mode)]} {condition.number('m_EventTreshold')}"
        if type(default) is bool and mode in (_IS_TRUE, _IS_FALSE):
            return spell(name) if mode == _IS_TRUE else f"not {spell(name)}"
        if isinstance(default, str | Inline) and mode == _IS_TRUE:
            return spell(name)
        problem = "does not exist" if default is None else f"cannot be tested in mode {mode}"
        self._lose(f'parameter "{name}" {problem}, so a transition is disabled', way)
        return None


def _timing(way: UnityObject, from_any: bool) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    if way.flag("m_HasExitTime"):
        keys["exit_time"] = max(way.number("m_ExitTime"), 0)
    if (fade := way.number("m_TransitionDuration")) > 0:
        keys["fade"] = f"{fade:.9g}s" if way.flag("m_HasFixedDuration") else f"{fade * 100:.9g}%"
    if (offset := way.number("m_TransitionOffset")) > 0:
        keys["offset"] = offset
    if (source := way.number("m_InterruptionSource")) in range(1, len(INTERRUPTIONS)):
        keys["interrupt"] = INTERRUPTIONS[int(source)]
    if not way.flag("m_OrderedInterruption", True):
        keys["ordered"] = False
    if from_any and way.flag("m_CanTransitionToSelf", True):
        keys["to_self"] = True
    return keys
