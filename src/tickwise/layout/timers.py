"""The cells in which a layer keeps time for `cooldown`, `buffer`, `for` and `carry`."""

from collections.abc import Callable

from tickwise.compiler.tables import LayerTable
from tickwise.compiler.terms import Duration
from tickwise.layout.cells import Cell

COOLDOWN, BUFFER, HELD = "cooldown ", "buffer ", "held "


class Timers:
    """They outlast the states that they are about. `add` gives the cell for a key."""

    def __init__(self, table: LayerTable, add: Callable[[str], Cell]) -> None:
        rows = [row for row in table.transitions if row.enabled]
        # By state: the flicks until it may be entered again.
        self.cooldowns = {
            state.index: add(COOLDOWN + state.id)
            for state in table.states
            if state.cooldown is not None and state.enabled
        }
        # By signal: each different length of its buffers.
        self.buffer_lengths: dict[str, dict[Duration, None]] = {}
        for row in rows:
            for name in row.on if row.buffer is not None else ():
                self.buffer_lengths.setdefault(name, {})[row.buffer or 0] = None
        # By signal: 0 if none is kept, and else 1 + the flicks since it was last up.
        self.buffers = {name: add(BUFFER + name) for name in sorted(self.buffer_lengths)}
        # By transition's id: 0 if its condition does not hold, and else 1 + the flicks that it has.
        held = dict.fromkeys(row.id for row in rows if row.held_for is not None)
        self.holds = {identity: add(HELD + identity) for identity in held}
        # The flicks that `carry` gives to the states that are waiting to be entered.
        targets = {row.target for row in rows if row.carry}
        self.left_over = add("left over") if targets else None
        above = {index for target in targets for index in table.states[target].chain}
        self.carried_into = above | {s.index for s in table.states if targets.intersection(s.chain)}
        if targets and table.kind == "chart":
            self.carried_into = {state.index for state in table.states}
