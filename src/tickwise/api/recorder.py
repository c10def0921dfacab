"""Writes a world's ticks to a file as they happen."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from tickwise.api.saving import capture
from tickwise.compiler.tables import Role
from tickwise.data.files import FilePath
from tickwise.layout.kinds import Typed
from tickwise.persist.documents import Document
from tickwise.persist.input_documents import write_input
from tickwise.persist.recipes import write_recipe
from tickwise.persist.recording_files import ChunkWriter, Mark
from tickwise.persist.save_documents import write_world
from tickwise.sim.executor import Executor
from tickwise.sim.rate import whole_number
from tickwise.storage.checksum import checksum_of
from tickwise.storage.inputs import PutBack
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot

if TYPE_CHECKING:
    from tickwise.api.world import World

# A seek plays at most about this many ticks, besides those that fill its history.
_SHORTCUT_EVERY = 600


class Recorder:
    """Made by `world.record`. Close it, or use it in a `with` block.

    If the disk fails, it warns, keeps the `error` and stops, and the game goes on.
    """

    def __init__(self, world: "World", path: FilePath, checksum_every: int) -> None:
        world._driver.require_idle("start a recording")
        self.path = os.fspath(path)
        self.error: OSError | None = None
        self._every = whole_number("checksum_every", checksum_every, 1)
        self._world, self._simulation = world, world._simulation
        self._tape: ChunkWriter | None = ChunkWriter(path)
        self._executors: list[Executor] | None = None
        # History as this last saw it. A replay shows as records that are other objects.
        self._known = list(self._simulation.history.records)
        # The tick that the file has come to, and whether the world has gone elsewhere since.
        self._reached: int | None = None
        self._has_jumped = True
        self._saved_at = 0
        world._driver.observers.append(self)

    def close(self) -> None:
        """Finish the file and put it on the disk."""
        if self._tape is None:
            return
        with self._writing() as tape:
            if self._has_jumped:
                self._write_save(tape, Mark.START, self._simulation.snapshot())
            tape.finish()
            self._detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Recorder of {self.path!r}{'' if self._tape else ', closed'}>"

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        simulation = self._simulation
        if self._tape:
            with self._writing() as tape:
                self._write_tick(tape, simulation.ticks, simulation.snapshot())

    def jumped(self) -> None:
        simulation, records = self._simulation, self._simulation.history.records
        self._has_jumped = True
        for tick in range(simulation.history.oldest + 1, simulation.ticks + 1):
            if self._tape and records[tick % len(records)] is not self._known[tick % len(records)]:
                with self._writing() as tape:
                    self._write_tick(tape, tick, simulation.snapshot_after(tick))
        self._known = list(records)

    def _write_tick(self, tape: ChunkWriter, tick: int, after: Snapshot) -> None:
        simulation = self._simulation
        record, began = simulation.history.record(tick), simulation.snapshot_as_began(tick)
        records = simulation.history.records
        self._known[tick % len(self._known)] = records[tick % len(records)]
        is_saved = True
        if self._reached != tick - 1:
            self._write_save(tape, Mark.START, began)
        elif self._has_jumped or self._has_new_graphs() or PutBack in map(type, record.inputs):
            self._write_save(tape, Mark.CHANGE, began)
        else:
            is_saved = False
        layouts = {name: each.layout for name, each in began.populations.items()}
        document: Document = {
            "flicks": None if record.is_fixed else record.flicks,
            "inputs": [] if is_saved else [write_input(each, layouts) for each in record.inputs],
            "columns": [[name, _columns(each)] for name, each in began.populations.items()],
        }
        if tick % self._every == 0:
            document["checksum"] = checksum_of(after)
        if _has_outside_fault(after):
            document["outcome"] = self._saved(after)
        tape.write(Mark.TICK, tick, document)
        if tick - self._saved_at >= _SHORTCUT_EVERY:
            self._write_save(tape, Mark.SHORTCUT, after)
        self._reached, self._has_jumped = tick, False

    def _write_save(self, tape: ChunkWriter, mark: Mark, snapshot: Snapshot) -> None:
        world = self._world
        if self._has_new_graphs():
            self._executors = list(self._simulation.executors.values())
            recipes = [write_recipe(executor.name, executor.wiring) for executor in self._executors]
            settings = {"hz": float(world.hz), "history": world.history, "engine": world.engine}
            tape.write(Mark.GRAPHS, snapshot.ticks, settings | {"populations": recipes})
        tape.write(mark, snapshot.ticks, self._saved(snapshot))
        self._saved_at = snapshot.ticks

    def _saved(self, snapshot: Snapshot) -> Document:
        return write_world(capture(self._world, snapshot, (), whole=True), raw=True)

    def _has_new_graphs(self) -> bool:
        return self._executors != list(self._simulation.executors.values())

    @contextmanager
    def _writing(self) -> Iterator[ChunkWriter]:
        assert self._tape
        try:
            yield self._tape
        except OSError as error:
            self.error = error
            self._tape.abandon()
            self._detach()
            warnings.warn(f"the recording to {self.path} has stopped: {error}", stacklevel=2)

    def _detach(self) -> None:
        self._tape, self._known = None, []
        self._world._driver.observers.remove(self)


def _columns(population: PopulationSnapshot) -> dict[str, Typed]:
    layout, records = population.layout, population.records
    cells = layout.named(Role.INTENT) | layout.named(Role.SIGNAL)
    return {name: Typed.of(cell.type, records[cell.name]) for name, cell in cells.items()}


def _has_outside_fault(after: Snapshot) -> bool:
    """Such a fault may be the outside world's doing, so a replay cannot be sure to repeat it."""
    faults = (f for each in after.populations.values() for f in each.header.faults.values())
    return any(fault.touched and fault.tick == after.ticks for fault in faults)
