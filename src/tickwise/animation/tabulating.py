"""Turns the parts of a controller into its tables."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf, nextafter

from tickwise.animation.layers import Layer, Machine, Node, Parameter, State, Test, Transition
from tickwise.animation.motions import BLEND_TYPES, BlendTree, Mix, Motion, trees
from tickwise.animation.tables import (
    EXIT,
    UNKNOWN,
    LayerRow,
    LeafRow,
    MachineRow,
    MarkerRow,
    MixRow,
    StateRow,
    Tables,
    TestRow,
    TransitionRow,
    Transitions,
    TreeRow,
    bit_of,
)


def tabulate(
    layout: int, parameters: Sequence[Parameter], layers: Sequence[Layer], markers: Sequence[str]
) -> Tables:
    numbers = {name: number for number, name in enumerate(markers)}
    leaders = {each.name: _LayerRows(each, numbers).row() for each in layers if not each.source}
    rows = []
    for number, layer in enumerate(layers):
        row = replace(leaders[layer.source or layer.name], number=number, weight=layer.weight)
        if layer.source:
            shown = map(layer.motions.get, layer.states)
            row.is_silent = True
            row.mixes = tuple(_mix(mix, {}) if mix else MixRow() for mix in shown)
        rows.append(row)
    sizes = [sum(tree.size for tree in mix.trees) for row in rows for mix in row.mixes]
    sizes += [len(state.choices) for row in rows for state in row.states]
    kinds = tuple(int(each.kind) for each in parameters)
    defaults = tuple(float(each.default) for each in parameters)
    # A cross-fade has two of each.
    return Tables(layout, kinds, defaults, tuple(rows), 2 * max(sizes, default=0))


class _LayerRows:
    def __init__(self, layer: Layer, markers: dict[str, int]) -> None:
        self.layer, self.markers = layer, markers
        self.machines = list(_machines(layer.root))
        nodes: list[Node] = [*layer.states.values(), *self.machines]
        self.numbers: dict[Node | None, int] = {node: n for n, node in enumerate(nodes)}
        self.numbers[None] = EXIT
        self.any_state = self._transitions(layer.any_state)

    def row(self) -> LayerRow:
        states = tuple(map(self._state, self.layer.states.values()))
        ways = [TransitionRow(), *self.any_state, *(w for s in states for w in s.transitions)]
        return LayerRow(
            number=0,
            weight=self.layer.weight,
            is_silent=False,
            states=states,
            machines=tuple(map(self._machine, self.machines)),
            any_state=self.any_state,
            has_timed_any_state=any(way.is_timed for way in self.any_state),
            mixes=tuple(state.mix for state in states),
            state_with={state.key: state for state in states},
            transition_with={way.key: way for way in ways},
        )

    def _machine(self, machine: Machine) -> MachineRow:
        return MachineRow(
            self.numbers[machine.parent],
            self.numbers[machine.initial],
            self._transitions(machine.entry),
            self._transitions(machine.transitions),
        )

    def _state(self, state: State) -> StateRow:
        own = self._transitions(state.transitions)
        choices = self.any_state + own
        tested = (test.parameter for way in choices for each in way.alternatives for test in each)
        paced_by = _bits([*state.mix.inputs, state.speed_parameter])
        return StateRow(
            path=state.path,
            number=self.numbers[state],
            key=state.key,
            parent=self.numbers[state.parent],
            mix=_mix(state.mix, self.markers),
            loop=state.mix.loop,
            speed=float(state.speed) if state.time_parameter is None else 0.0,
            speed_parameter=-1 if state.speed_parameter is None else state.speed_parameter,
            time_parameter=-1 if state.time_parameter is None else state.time_parameter,
            transitions=own,
            choices=choices,
            timed=tuple(way for way in choices if way.is_timed),
            watches=UNKNOWN | _bits([*tested, state.time_parameter]),
            paced_by=paced_by,
            is_steered=paced_by != 0 or state.time_parameter is not None,
        )

    def _transitions(self, ways: Iterable[Transition]) -> Transitions:
        return tuple(map(self._transition, ways))

    def _transition(self, way: Transition) -> TransitionRow:
        sides = [] if way.interrupt == "none" else way.interrupt.split("_then_")
        return TransitionRow(
            key=float(way.key),
            target=self.numbers[way.target],
            alternatives=tuple(tuple(map(_test, tests)) for tests in way.alternatives),
            has_condition=bool(way.when),
            from_any=way.from_any,
            to_self=way.to_self,
            is_timed=way.exit_time is not None,
            exit_time=float(way.exit_time or 0.0),
            fade=float(way.fade),
            fade_share=way.fade_share,
            offset=float(way.offset),
            ordered=way.ordered,
            sides=tuple(side == "next" for side in sides),
        )


def _machines(machine: Machine) -> Iterator[Machine]:
    yield machine
    for child in machine.children:
        if isinstance(child, Machine):
            yield from _machines(child)


def _bits(parameters: Iterable[int | None]) -> int:
    return sum({bit_of(index) for index in parameters if index is not None})


def _test(test: Test) -> TestRow:
    at = float(test.operand)
    ranges: dict[object, tuple[float, float]] = {
        operator.lt: (-inf, nextafter(at, -inf)),
        operator.le: (-inf, at),
        operator.gt: (nextafter(at, inf), inf),
        operator.ge: (at, inf),
    }
    low, high = ranges.get(test.compare, (at, at))
    return TestRow(test.parameter, low, high, test.compare is not operator.ne, test.is_trigger)


def _mix(mix: Mix, markers: dict[str, int]) -> MixRow:
    found: list[TreeRow] = []
    # In the order of the leaves.
    branches = list(_branches(mix.motion, (), found))
    leaves = tuple(
        LeafRow(
            float(leaf.clip.key) if leaf.clip else 0.0,
            leaf.length,
            bool(leaf.clip and leaf.clip.loop),
            leaf.reverse,
            float(leaf.offset),
            tuple(
                MarkerRow(float(each.at), each.repeats, markers.get(each.name, 0), each.name)
                for each in leaf.markers
            ),
            path,
        )
        for leaf, path in zip(mix.leaves, branches, strict=True)
    )
    every = list(trees(mix.motion))
    return MixRow(leaves, tuple(found), len(every) == 1 and bool(every[0].thresholds))


def _branches(
    motion: Motion, above: tuple[int, ...], found: list[TreeRow]
) -> Iterator[tuple[int, ...]]:
    """For each leaf, the children that lead to it. It adds the trees on the way to `found`."""
    if not isinstance(motion, BlendTree) or not motion.children:
        yield above
        return
    first, kind = sum(tree.size for tree in found), BLEND_TYPES.index(motion.type)
    shape = motion.inputs, motion.thresholds, motion.points, motion.normalize
    found.append(TreeRow(kind, len(motion.children), *shape))
    for place, child in enumerate(motion.children, first):
        yield from _branches(child.motion, (place, *above), found)
