"""What came and went inside one tick. No row keeps it, so the tick is run again to see it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tickwise.codegen.library import stands_still
from tickwise.compiler.charts.triggers import known_as
from tickwise.inspect.past import Past
from tickwise.inspect.rerun import rerun
from tickwise.layout.layer import NO_STATE
from tickwise.layout.messages import KIND, SENDER, TARGET, TO_EVERYONE
from tickwise.layout.row import Layout


class Transients(NamedTuple):
    # The value that events gave each field.
    fed: Mapping[str, Any]
    # The row as each state exited, by its layer's index and its own.
    exits: Mapping[tuple[int | None, int], Any]


def may_switch_tasks(layout: Layout, began: bytes, committed: bytes) -> bool:
    """Whether a tree may have entered or exited a state, in a tick with these rows."""
    trees = [layer for layer in layout.layers if layer.table.kind == "tree"]
    if not trees:
        return False
    before, after = np.frombuffer(began + committed, layout.dtype)
    for tree in trees:
        leaf = int(before[tree.state.name])
        if before[tree.entering.name] or leaf == NO_STATE or leaf != after[tree.state.name]:
            return True
        # A leaf that was left and selected again shows only in its timer.
        timer = tree.cell(leaf, "seconds")
        if timer and after[timer.name] <= before[timer.name]:
            return True
    return False


def events_for(past: Past, tick: int) -> tuple[str, ...]:
    """The events that reached the actor in a tick, in order, by the names that its graph has."""
    mail = past.record(tick).tick_state.mail
    if not len(mail) or stands_still(past.flags(tick)):
        return ()
    targets, senders = mail.table[:, TARGET], mail.table[:, SENDER]
    is_for_it = (targets == past.actor) | ((targets == TO_EVERYONE) & (senders != past.actor))
    sent = (mail.events[kind].name for kind in mail.table[is_for_it, KIND].tolist())
    return tuple(filter(None, (known_as(name, past.layout.messages.kinds) for name in sent)))


def transients_of(past: Past, tick: int) -> Transients:
    """Of an actor that was in the world. A tick that committed nothing shows nothing."""
    if not past.has_committed(tick):
        return Transients({}, {})
    reports = rerun(past, tick).reports
    return Transients(
        {route.target: each.value for each in reports if (route := each.site.route)},
        {(e.site.layer, e.site.state): e.row for e in reports if e.site.kind == "exit"},
    )
