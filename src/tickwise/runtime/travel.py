"""Going back in time: preview, rewind, and replay with corrected input."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tickwise.data.interrupts import uninterrupted
from tickwise.layout.cells import copy_span
from tickwise.layout.messages import SENDER, TARGET, TO_EVERYONE
from tickwise.runtime import commands, correction
from tickwise.runtime.crowd import Crowd, Outcome
from tickwise.runtime.desk import Desk, Mode
from tickwise.timeline.history import Frame, HistoryError
from tickwise.timeline.inputs import Input, PutBack, Spawn
from tickwise.timeline.mail import Mail
from tickwise.timeline.snapshot import Snapshot, locate, row_of

_Value = TypeVar("_Value")


@contextmanager
def visiting(desk: Desk, snapshot: Snapshot) -> Iterator[None]:
    """Make `snapshot` the present for a while, and then put everything back, input included."""
    simulation = desk.simulation
    desk.shared.take_back()
    present = simulation.snapshot()
    copies = {name: replace(p, rows=p.rows.copy()) for name, p in present.populations.items()}
    pending = simulation.previous, simulation.inputs
    logs = [
        (crowd.roster, crowd.roster.previous, crowd.roster.undo)
        for crowd in simulation.crowds.values()
    ]
    try:
        simulation.install(snapshot)
        yield
    finally:
        simulation.install(replace(present, populations=copies))
        simulation.previous, simulation.inputs = pending
        for roster, previous, undo in logs:
            roster.previous, roster.undo = previous, undo


@contextmanager
def preview(desk: Desk, tick: int) -> Iterator[None]:
    desk.require_idle("preview")
    desk.shared.take_back()
    snapshot = desk.simulation.snapshot_after(tick)
    is_shown = False
    try:
        with visiting(desk, snapshot), desk.inside(Mode.PREVIEWING):
            correction.check(desk, correction.everyone(desk))
            is_shown = True
            correction.raise_first(correction.restore(desk, correction.everyone(desk)))
            yield
    finally:
        if is_shown:
            correction.raise_first(correction.restore(desk, correction.everyone(desk)))


@uninterrupted
def rewind(desk: Desk, tick: int) -> None:
    desk.require_idle("rewind")
    simulation = desk.simulation
    desk.shared.take_back()
    target = simulation.snapshot_after(tick)
    before = {name: crowd.roster.standing.ids for name, crowd in simulation.crowds.items()}
    next_id = simulation.common.next_id
    failures = _go_back(desk, target)
    _ask_again(desk)
    if target.common.next_id < next_id:
        simulation.directory.forget_from(target.common.next_id)
        desk.renumber(target.common.next_id, next_id, ())
    desk.jumped()
    for name, population in desk.populations.items():
        ids = target.populations[name].standing.ids
        if ids is not before[name]:
            population._tell_restored(ids[~locate(before[name], ids)[1]])
    desk.tell(failures)
    desk.raise_problems()


def _ask_again(desk: Desk) -> None:
    """Queue what was waiting after the present tick, and nothing else.

    A spawn that has been served since has lost its handles, so it arrives as after a load.
    """
    asked = desk.past_requests.get(desk.simulation.ticks, [])
    waiting = {id(given) for given, _ in desk.requests}
    desk.drop_requests([each for each in asked if id(each[0]) in waiting])
    desk.requests = [
        (replace(given, is_restored=True), acting)
        if isinstance(given, Spawn) and id(given) not in waiting
        else (given, acting)
        for given, acting in asked
    ]
    desk.note_requests()


@uninterrupted
def rewind_actor(desk: Desk, crowd: Crowd, actor: int, tick: int) -> None:
    desk.require_idle("rewind")
    simulation = desk.simulation
    desk.shared.take_back()
    target = simulation.snapshot_after(tick)
    population = target.populations[crowd.name]
    then = row_of(population.standing.ids, actor)
    if then is None:
        raise HistoryError(f"actor {actor} had not been spawned by tick {tick}")
    if _has_opted_out(crowd) or correction.has_hook([crowd], "check"):
        with visiting(desk, target):
            _reset_opted_out(desk, crowd, range(then, then + 1))
            correction.check(desk, [(crowd, [then])])
            population.rows[then] = crowd.roster.rows[then]
    fault = population.standing.faults.get(actor)
    its_mail = _on_its_way(target.common.mail, actor)
    desk.requests = [r for r in desk.requests if getattr(r[0], "actor", None) != actor]
    commands.apply(
        simulation, PutBack(crowd.name, actor, population.rows[then].tobytes(), fault, its_mail)
    )
    failures = correction.restore(desk, [(crowd, [crowd.roster.find(actor) or 0])])
    correction.latch(failures)
    desk.tell(failures)
    desk.raise_problems()


def _on_its_way(mail: Mail, actor: int) -> Mail:
    """The mail for one actor, with the broadcasts of others addressed to it alone."""
    targets, senders = mail.table[:, TARGET], mail.table[:, SENDER]
    found = mail.where((targets == actor) | ((targets == TO_EVERYONE) & (senders != actor)))
    found.table[:, TARGET] = actor
    return found


@uninterrupted
def resimulate(desk: Desk, after: int, correct: Callable[[int], object] | None) -> None:
    """If `correct` raises, the replay reaches the present without it, and then that is raised."""
    desk.require_idle("resimulate")
    simulation, history = desk.simulation, desk.simulation.history
    desk.shared.take_back()
    crowds = simulation.crowds.values()
    # Unless something looks at the state gone back to, it can have the next tick's input at once.
    is_unseen = not any(map(_has_opted_out, crowds)) and not any(
        correction.has_hook(crowds, role) for role in ("check", "restore")
    )
    target = simulation.snapshot_after(after, next_input=is_unseen)
    records = [history.record(tick) for tick in range(target.ticks + 1, simulation.ticks + 1)]
    pending = simulation.inputs
    present = [c.roster.frame(c.roster.rows.copy()) for c in crowds]
    replay = _Replay(desk, target.common.next_id, fed=list(crowds) if is_unseen else [])
    _go_back(desk, target)
    errors: list[Exception] = []
    with replay.running():
        for record, following in zip(
            records, [*(r.frames for r in records[1:]), present], strict=False
        ):
            replay.give(record.inputs, record.frames)
            if correct and not errors:
                try:
                    with desk.inside(Mode.CORRECTING):
                        correct(simulation.ticks + 1)
                except Exception as error:
                    errors.append(error)
                desk.shared.take_back()
            replay.tick(None if record.is_fixed else record.flicks, following)
        replay.give(pending, present)
    desk.jumped()
    if errors:
        raise errors[0]
    desk.tell(replay.new_faults(present))
    desk.raise_problems()


class _Replay:
    """Gives recorded input again. A correction that spawns moves the ids of later spawns."""

    def __init__(self, desk: Desk, first_new_id: int, fed: list[Crowd]) -> None:
        self._desk = desk
        self._simulation = simulation = desk.simulation
        self._renumbering = commands.Renumbering(simulation)
        self._first = first_new_id
        self._has_spawns = first_new_id < simulation.common.next_id
        # The crowds whose rows already have the next tick's intents and signals.
        self._fed = fed
        self._handles = {}
        self._owners = {}
        if self._has_spawns:
            self._handles = {a: handle for a, handle in desk.handles.items() if a >= first_new_id}
            self._owners = {
                a: o for a, o in simulation.directory.owners.items() if a >= first_new_id
            }

    @contextmanager
    def running(self) -> Iterator[None]:
        desk = self._desk
        if self._has_spawns:
            self._simulation.directory.forget_from(self._first)
            desk.reassign(self._handles, ())
        desk.is_replaying = True
        try:
            yield
        except BaseException:
            # The world stays where the replay had got to, as if it had been rewound there.
            self._renumber_requests()
            if self._simulation.inputs:
                # The next tick's input is in place, and it has what had been asked for.
                desk.drop_requests()
            else:
                _ask_again(desk)
            desk.jumped()
            raise
        finally:
            desk.is_replaying = False
        self._renumber_requests()

    def _renumber_requests(self) -> None:
        for requests in (self._desk.requests, *self._desk.past_requests.values()):
            requests[:] = [(self._renumbering.current(given), acting) for given, acting in requests]

    def give(self, inputs: Sequence[Input], frames: Sequence[Frame]) -> None:
        for given in inputs:
            self._renumbering.apply(given)
            if isinstance(given, Spawn):
                self._revive(*self._renumbering.spawns[-1])
        for crowd, frame in zip(self._simulation.crowds.values(), frames, strict=False):
            if inputs or crowd not in self._fed:
                crowd.roster.compact()
                ids = self._renumbering.current_ids(frame.standing.ids)
                copy_input(crowd, ids, frame.rows[: len(ids)])

    def tick(self, flicks: int | None, following: Sequence[Frame]) -> None:
        crowds = self._simulation.crowds.values()
        for crowd, frame in zip(crowds, following, strict=False):
            if frame.standing.ids is crowd.roster.standing.ids and crowd.roster.is_compact:
                crowd.next_input = frame.rows
        self._desk.mode = Mode.TICKING
        try:
            self._simulation.tick(flicks, replaying=True)
            self._fed = [crowd for crowd in crowds if crowd.next_input is not None]
        finally:
            self._desk.mode = Mode.IDLE
            for crowd in crowds:
                crowd.next_input = None

    def new_faults(self, present: Sequence[Frame]) -> list[Outcome]:
        """The faults that the replay led to and that the abandoned present did not have."""
        outcomes = []
        for crowd, frame in zip(self._simulation.crowds.values(), present, strict=True):
            known = {self._renumbering.current_id(actor) for actor in frame.standing.faults}
            faults = {
                a: fault for a, fault in crowd.roster.standing.faults.items() if a not in known
            }
            outcomes += [Outcome(crowd, None, faults)] if faults else []
        return outcomes

    def _revive(self, old: int, new: int, count: int) -> None:
        spawned = range(old, old + count)
        self._desk.reassign(_within(self._handles, spawned), [(old, new, count)])
        for actor, owner in _within(self._owners, spawned).items():
            self._simulation.directory.owners[actor - old + new] = owner


def _within(by_id: dict[int, _Value], ids: range) -> dict[int, _Value]:
    return {
        a: by_id[a] for a in (ids if len(ids) < len(by_id) else by_id) if a in ids and a in by_id
    }


def copy_input(crowd: Crowd, ids: NDArray[np.int64], rows: NDArray[np.uint8]) -> None:
    """Give the actors with these ids the intents and signals that are in `rows`."""
    roster, size = crowd.roster, crowd.layout.input_size
    if ids is roster.standing.ids or np.array_equal(ids, roster.standing.ids):
        copy_span(roster.rows, rows, 0, size)
    else:
        places, present = locate(roster.standing.ids, ids)
        roster.rows[places[present], :size] = rows[present, :size]


def _go_back(desk: Desk, target: Snapshot) -> list[Outcome]:
    """Make `target` the present, unless a check refuses. Returns the restores that failed."""
    simulation = desk.simulation
    crowds = simulation.crowds.values()
    if correction.has_hook(crowds, "check"):
        with visiting(desk, target):
            for crowd in crowds:
                _reset_opted_out(desk, crowd, range(len(crowd.roster)))
            correction.check(desk, correction.everyone(desk))
    simulation.history.drop_after(target.ticks, simulation.ticks)
    simulation.install(target)
    for crowd in crowds:
        _reset_opted_out(desk, crowd, range(len(crowd.roster)))
    failures = correction.restore(desk, correction.everyone(desk))
    correction.latch(failures)
    return failures


def _has_opted_out(crowd: Crowd) -> bool:
    return not all(variable.rewind for variable in crowd.layout.variables.values())


def _reset_opted_out(desk: Desk, crowd: Crowd, rows: range) -> None:
    if _has_opted_out(crowd):
        for variable in crowd.layout.variables.values():
            if not variable.rewind:
                column = crowd.roster.column(crowd.layout.cells[variable.name])
                column[rows.start : rows.stop] = variable.default
        correction.rebuild_derived(desk, crowd, rows)
