"""From a transition's target, through exits and entries, to the state that will play."""

from tickwise.animation.tables import EXIT, StateRow, TransitionRow, Transitions
from tickwise.animation.work import Numbers, Work


def match(way: TransitionRow, values: Numbers) -> int:
    """The place of the first alternative that holds, or -1."""
    place = 0
    for tests in way.alternatives:
        for test in tests:
            if (test.low <= values[test.parameter] <= test.high) != test.is_inside:
                break
        else:
            return place
        place += 1  # noqa: SIM113 (native tables cannot be enumerated)
    return -1


def passes(work: Work, way: TransitionRow) -> bool:
    """Whether its condition holds. If so, the triggers that it needs are added to `passed`."""
    place = match(way, work.values)
    if place < 0:
        return False
    for test in way.alternatives[place]:
        if test.is_trigger:
            work.passed.append(test.parameter)
    return True


def route(work: Work, target: int, inside: int) -> StateRow:
    """The state that `target` leads to, where EXIT leaves the machine `inside`.

    This ends, because exits only lead outward and entries only inward.
    """
    states, machines = work.layer.states, work.layer.machines
    root = len(states)
    while target == EXIT:
        if inside == root:
            target = root
        else:
            machine = machines[inside - root]
            inside = machine.parent
            target = _first_open(work, machine.transitions, inside)
    while target >= root:
        machine = machines[target - root]
        target = _first_open(work, machine.entry, machine.initial)
    return states[target]


def first_state(work: Work) -> StateRow:
    """The state that the layer's entry leads to now. The layer must have states."""
    root = len(work.layer.states)
    work.passed.clear()
    return route(work, root, root)


def consume(work: Work) -> None:
    """Use up the triggers in `passed`."""
    for trigger in work.passed:
        work.values[trigger] = 0.0
        work.consumed.append(trigger)


def _first_open(work: Work, ways: Transitions, otherwise: int) -> int:
    for way in ways:
        if passes(work, way):
            return way.target
    return otherwise
