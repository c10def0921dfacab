"""Writes a world's ticks to a file as they happen."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from tickwise.api.driver import Driver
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
from tickwise.storage.inputs import PutBack, applied_in, one_by_one
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot

# A seek plays at most about this many ticks, besides those that fill its history.
_SHORTCUT_EVERY = 600


class Recorder:
    """Made by `world.record`. Close it, or use it in a `with` block.

    If the disk fails, it warns, keeps the `error` and stops, and the game goes on.
    """

    def __init__(self, driver: Driver, path: FilePath, checksum_every: int) -> None:
        driver.require_idle("start a recording")
        self.path = os.fspath(path)
        self.error: OSError | None = None
        self._every = whole_number("checksum_every", checksum_every, 1)
        self._driver, self._simulation = driver, driver.simulation
        self._writer: ChunkWriter | None = ChunkWriter(path)
        self._executors: list[Executor] | None = None
        # The tick that the file has come to, and whether the world has gone elsewhere since.
        self._reached: int | None = None
        self._has_jumped = True
        self._saved_at = 0
        driver.observers.append(self)

    def close(self) -> None:
        """Finish the file and put it on the disk."""
        if self._writer is None:
            return
        with self._writing() as writer:
            if self._has_jumped:
                self._write_save(writer, Mark.START, self._simulation.snapshot())
            writer.finish()
            self._detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Recorder of {self.path!r}{'' if self._writer else ', closed'}>"

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        simulation = self._simulation
        if self._writer:
            with self._writing() as writer:
                self._write_tick(writer, simulation.ticks, simulation.snapshot())

    def jumped(self) -> None:
        self._has_jumped = True
        for tick in self._driver.replayed:
            if self._writer:
                with self._writing() as writer:
                    self._write_tick(writer, tick, self._simulation.snapshot_after(tick))

    def _write_tick(self, writer: ChunkWriter, tick: int, after: Snapshot) -> None:
        simulation = self._simulation
        record, began = simulation.history.record(tick), simulation.snapshot_as_began(tick)
        inputs = list(one_by_one(applied_in(record.inputs)))
        is_saved = True
        if self._reached != tick - 1:
            self._write_save(writer, Mark.START, began)
        elif self._has_jumped or self._has_new_graphs() or PutBack in map(type, inputs):
            self._write_save(writer, Mark.CHANGE, began)
        else:
            is_saved = False
        layouts = {name: each.layout for name, each in began.populations.items()}
        document: Document = {
            "flicks": None if record.is_fixed else record.flicks,
            "inputs": [] if is_saved else [write_input(each, layouts) for each in inputs],
            "columns": [[name, _columns(each)] for name, each in began.populations.items()],
        }
        if tick % self._every == 0:
            document["checksum"] = checksum_of(after)
        if _has_outside_fault(after):
            document["outcome"] = self._saved(after)
        writer.write(Mark.TICK, tick, document)
        if tick - self._saved_at >= _SHORTCUT_EVERY:
            self._write_save(writer, Mark.SHORTCUT, after)
        self._reached, self._has_jumped = tick, False

    def _write_save(self, writer: ChunkWriter, mark: Mark, snapshot: Snapshot) -> None:
        simulation = self._simulation
        if self._has_new_graphs():
            self._executors = list(self._simulation.executors.values())
            recipes = [write_recipe(executor.name, executor.wiring) for executor in self._executors]
            hz, history = float(simulation.rate.hz), simulation.history.length
            settings = {"hz": hz, "history": history, "engine": simulation.engine}
            writer.write(Mark.GRAPHS, snapshot.ticks, settings | {"populations": recipes})
        writer.write(mark, snapshot.ticks, self._saved(snapshot))
        self._saved_at = snapshot.ticks

    def _saved(self, snapshot: Snapshot) -> Document:
        return write_world(capture(self._driver, snapshot, (), whole=True), raw=True)

    def _has_new_graphs(self) -> bool:
        return self._executors != list(self._simulation.executors.values())

    @contextmanager
    def _writing(self) -> Iterator[ChunkWriter]:
        assert self._writer
        try:
            yield self._writer
        except OSError as error:
            self.error = error
            self._writer.abandon()
            self._detach()
            warnings.warn(f"the recording to {self.path} has stopped: {error}", stacklevel=2)

    def _detach(self) -> None:
        self._writer = None
        self._driver.observers.remove(self)


def _columns(population: PopulationSnapshot) -> dict[str, Typed]:
    layout, records = population.layout, population.records
    cells = layout.named(Role.INTENT) | layout.named(Role.SIGNAL)
    return {name: Typed.of(cell.type, records[cell.name]) for name, cell in cells.items()}


def _has_outside_fault(after: Snapshot) -> bool:
    """Such a fault may be the outside world's doing, so a replay cannot be sure to repeat it."""
    faults = (f for each in after.populations.values() for f in each.header.faults.values())
    return any(fault.touched and fault.tick == after.ticks for fault in faults)
