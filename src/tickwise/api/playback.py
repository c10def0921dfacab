"""Plays the chunks of a recording into a world."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from tickwise.api import saving
from tickwise.api.arrivals import Arrivals
from tickwise.api.driver import Mode
from tickwise.api.tools import Probe
from tickwise.api.world import World
from tickwise.data.texts import TEXTS
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS
from tickwise.persist import recipes
from tickwise.persist.documents import Document, whole
from tickwise.persist.errors import DesyncError, well_formed
from tickwise.persist.input_documents import UnfitError, Vocabulary, read_input
from tickwise.persist.migration.report import MigrationReport, Notes
from tickwise.persist.migration.world import migrate_world
from tickwise.persist.playback_logic import PlaybackLogic
from tickwise.persist.recording_files import Chunk, ChunkReader, Mark
from tickwise.persist.save_documents import read_world
from tickwise.sim import commands
from tickwise.storage.inputs import Spawn

_LONGEST_TICK = MAX_SECONDS * FLICKS_PER_SECOND


@dataclass(frozen=True)
class Stage:
    """What the reader brings to a recording."""

    logic: object
    engine: Literal["python", "native"]
    history: int | None
    prepare: Callable[[World], object] | None


class Player:
    """`world` is replaced by another wherever the graphs changed."""

    def __init__(self, tape: ChunkReader, stage: Stage, verify: bool) -> None:
        self._tape, self._stage, self._verify = tape, stage, verify
        self._probe = Probe(World())
        self._adapted = MigrationReport()
        self._vocabulary = Vocabulary({})

    @property
    def world(self) -> World:
        return self._probe.world

    def play(self, chunk: Chunk) -> None:
        with well_formed(self._tape.name):
            document = self._tape.read(chunk)
            if chunk.mark is Mark.GRAPHS:
                self._build(document)
            elif chunk.mark is not Mark.TICK:
                attempt = f"play {self._tape.name} with this logic"
                self._adapted = saving.load(self._probe.driver, read_world(document), attempt)
            else:
                self._tick(document)
            if chunk.mark is not Mark.GRAPHS and self.world.ticks != chunk.tick:
                raise ValueError(f"tick {chunk.tick:,} holds the state of another")
        if chunk.mark is Mark.GRAPHS and self._stage.prepare:
            self._stage.prepare(self.world)
        if self._verify and "checksum" in document:
            self._check(chunk.tick, document["checksum"])

    def _build(self, document: Document) -> None:
        stage = self._stage
        history = max(document["history"], 1) if stage.history is None else stage.history
        logic = PlaybackLogic(stage.logic, document["populations"])
        self._probe = Probe(world := World(document["hz"], history, stage.engine))
        for recipe in document["populations"]:
            graph, own = recipes.graph_from(recipe, logic)
            catalogs = (own, logic.operators)
            operators = recipes.operators_from(recipe, catalogs, stage.prepare is not None)
            world.add(
                graph, operators, name=recipe["name"], allow_unconsumed=True, **recipe["limits"]
            )
        executors = self._probe.simulation.executors
        self._vocabulary = Vocabulary(
            {name: executor.layout for name, executor in executors.items()}
        )

    def _tick(self, document: Document) -> None:
        driver, simulation = self._probe.driver, self._probe.simulation
        flicks = None if document["flicks"] is None else whole(document, "flicks", 0, _LONGEST_TICK)
        driver.shared.take_back()
        arrivals = Arrivals(driver)
        for written in document["inputs"]:
            # Input that this logic has no place for shows in the checksum.
            with suppress(UnfitError):
                self._apply(written)
        # The recording has as input whatever was asked for.
        driver.keep_requests([])
        for name, columns in document["columns"]:
            store = simulation.executors[name].store
            store.compact()
            for field in columns.keys() & store.layout.cells.keys():
                cell = store.layout.cells[field]
                store.column(cell)[:] = columns[field].as_column(cell.type, cell.default)[0]
        with driver.inside(Mode.TICKING):
            outcomes = simulation.tick(flicks, replaying=True)
        driver.drop_faulted_requests(outcomes)
        driver.requests.note()
        driver.played_until = simulation.ticks
        if "outcome" in document:
            saved, layouts = read_world(document["outcome"]), self._vocabulary.layouts
            simulation.install(migrate_world(saved, layouts, None, {}, Notes()).snapshot)
        for outcome in outcomes:
            if outcome.turnover:
                driver.tell_restored(outcome.executor.name, outcome.turnover.born)
        arrivals.tell()
        if driver.dispatcher.hears_playback:
            driver.tell(outcomes)
            driver.dispatcher.unheard.clear()
        if TEXTS.is_sweep_due:
            TEXTS.sweep()
        driver.dispatcher.raise_problems()

    def _apply(self, written: Document) -> None:
        simulation, given = self._probe.simulation, read_input(written, self._vocabulary)
        first = simulation.tick_state.next_id
        commands.apply(simulation, given)
        if isinstance(given, Spawn):
            self._probe.driver.tell_restored(given.population, range(first, first + given.count))

    def _check(self, tick: int, recorded: str) -> None:
        found = self.world.checksum()
        if found == recorded:
            return
        lines = [
            f"{self._tape.name} plays differently in tick {tick}: "
            f"the checksum is {found}, and {recorded} was recorded"
        ]
        for entry in self._probe.driver.populations.values():
            for actor, fault in list(entry.executor.store.header.faults.items())[:3]:
                lines += [f"{entry.label(actor)} faulted: {fault.message}"] * (fault.tick == tick)
        lines += [f"the logic has changed: {change}" for change in self._adapted.adaptations[:5]]
        uses = (use for layout in self._vocabulary.layouts.values() for use in layout.operators)
        if names := ", ".join(dict.fromkeys(recipes.unrestored(uses))):
            lines.append(
                f"Without prepare=, the restore of {names} is not called. An operator that keeps "
                "state of its own then misses each rewind, rollback and load: play it with "
                "tw.Recording(..., prepare=lambda world: None). If that fails too:"
            )
        lines.append(
            "The logic is not what it was, or it depends on something outside the world: "
            "tickwise synctest finds what."
        )
        raise DesyncError("\n".join(lines), tick)
