"""The guard in other state-machine libraries.

Each gets two flat machines, its cheapest form, and only has to choose and take transitions.
Timers and movement are plain Python, the same for all.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from operator import or_
from typing import Any

from tickwise.bench.guard.by_hand import DT, STEPS

_WALKING = ("Idle", "Patrol", "Investigate", "Search", "Chase", "Attack")
_SPEEDS = {"Investigate": 2.0, "Search": 1.0, "Chase": 4.0}
_STEPS = {f"Step{number}": STEPS[number] for number in range(1, 5)}
# Source, target and the `Layer` method that is its condition, best first. The first source is
# the initial state.
Rules = tuple[tuple[str, str, str], ...]
_LOCOMOTION: Rules = (
    *((source, "Stunned", "is_signalled") for source in _WALKING),
    ("Idle", "Investigate", "sees"),
    ("Patrol", "Investigate", "sees"),
    ("Idle", "Patrol", "has_rested"),
    ("Patrol", "Idle", "has_patrolled"),
    ("Investigate", "Chase", "is_near"),
    ("Search", "Chase", "is_near"),
    ("Investigate", "Search", "has_looked"),
    ("Search", "Patrol", "gives_up"),
    ("Chase", "Attack", "is_in_reach"),
    ("Chase", "Search", "is_outrun"),
    ("Attack", "Chase", "is_out_of_reach"),
    ("Stunned", "Search", "has_recovered"),
)
_WEAPON: Rules = (
    ("Ready", "Step1", "is_signalled"),
    *((f"Step{number}", f"Step{number + 1}", "chains") for number in range(1, 4)),
    *((step, "Ready", "has_swung") for step in _STEPS),
)


class Layer:
    """The data of one machine. Its library supplies `advance`, and keeps `state` up to date."""

    advance: Callable[[], object]

    def __init__(self, state: str) -> None:
        self.state = state
        self.distance, self.signal = 0.0, False
        self.restart()

    def restart(self) -> None:
        self.timer, self.sign, self.walked = 0, 1.0, 0.0

    def is_signalled(self) -> bool:
        return self.signal

    def sees(self) -> bool:
        return self.distance < 20

    def is_near(self) -> bool:
        return self.distance < 10

    def is_in_reach(self) -> bool:
        return self.distance < 2

    def is_out_of_reach(self) -> bool:
        return self.distance >= 2

    def is_outrun(self) -> bool:
        return self.distance > 15

    def has_rested(self) -> bool:
        return self.timer >= 60

    def has_patrolled(self) -> bool:
        return self.timer >= 180

    def has_looked(self) -> bool:
        return self.timer >= 120

    def has_recovered(self) -> bool:
        return self.timer >= 30

    def gives_up(self) -> bool:
        return self.timer >= 60 and self.distance >= 20

    def chains(self) -> bool:
        _, opens, closes = _STEPS[self.state]
        return self.signal and opens <= self.timer <= closes

    def has_swung(self) -> bool:
        return self.timer >= _STEPS[self.state][0]


class PeerGuard:
    def __init__(self, legs: Layer, weapon: Layer) -> None:
        self.legs, self.weapon, self.x = legs, weapon, 0.0


Library = Callable[[Rules, list[Layer]], None]


def guards_of(library: Library, count: int) -> list[PeerGuard]:
    layers = []
    for rules in (_LOCOMOTION, _WEAPON):
        layers.append([Layer(rules[0][0]) for _ in range(count)])
        library(rules, layers[-1])
    return [PeerGuard(*pair) for pair in zip(*layers, strict=True)]


def tick_peers(work: Iterable[tuple[PeerGuard, float, bool, bool]]) -> None:
    for guard, distance, hit, attack in work:
        legs, weapon = guard.legs, guard.weapon
        speed = _SPEEDS.get(legs.state, 0.0)
        if legs.state == "Patrol":
            legs.walked += 1.5 * DT
            if legs.walked >= 2.0:
                legs.walked, legs.sign = 0.0, -legs.sign
            speed = 1.5 * legs.sign
        guard.x += speed * (1.0 if weapon.state == "Ready" else 0.25) * DT
        legs.distance, legs.signal, weapon.signal = distance, hit, attack
        legs.timer += 1
        weapon.timer += 1
        legs.advance()
        weapon.advance()


def with_transitions(rules: Rules, layers: list[Layer]) -> None:
    from transitions import Machine

    machine = Machine(layers, _states(rules), rules[0][0], auto_transitions=False)
    for source, target, condition in rules:
        machine.add_transition("advance", source, target, conditions=condition, after="restart")


def with_sismic(rules: Rules, layers: list[Layer]) -> None:
    from sismic.interpreter import Interpreter
    from sismic.model import BasicState, CompoundState, Statechart, Transition

    chart = Statechart("guard")
    chart.add_state(CompoundState("top", initial=rules[0][0]), None)
    for state in _states(rules):
        chart.add_state(BasicState(state), "top")
    for rank, (source, target, condition) in enumerate(rules):
        guard, action = f"layer.{condition}()", f"layer.state = {target!r}; layer.restart()"
        chart.add_transition(Transition(source, target, None, guard, action, priority=-rank))
    for layer in layers:
        interpreter = Interpreter(chart, initial_context={"layer": layer}, ignore_contract=True)
        interpreter.execute_once()
        layer.advance = interpreter.execute_once


def with_statemachine(rules: Rules, layers: list[Layer]) -> None:
    from statemachine import State, StateMachine

    states = {name: State(initial=name == rules[0][0]) for name in _states(rules)}
    moves = [
        states[source].to(states[target], cond=condition, after="restart")
        for source, target, condition in rules
    ]
    members = {**states, "go": reduce(or_, moves), "allow_event_without_transition": True}
    metaclass: Any = type(StateMachine)
    machine = metaclass("Guard", (StateMachine,), members)
    for layer in layers:
        layer.advance = partial(machine(layer).send, "go")


def _states(rules: Rules) -> list[str]:
    return list(dict.fromkeys(source for source, _, _ in rules))


LIBRARIES: tuple[tuple[str, Library], ...] = (
    ("transitions", with_transitions),
    ("sismic", with_sismic),
    ("python-statemachine", with_statemachine),
)
