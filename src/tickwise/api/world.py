"""The world: populations that tick together."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeVar, cast

from tickwise.api import copying, operator_hooks, rewinding, rollback
from tickwise.api.actor import Actor
from tickwise.api.adding import wire_folder
from tickwise.api.collector import Collector
from tickwise.api.driver import IDLE, AttachedDebugger, Driver
from tickwise.api.fields import SharedFields
from tickwise.api.guesses import Setting, counting_from_start, lacking
from tickwise.api.leases import Leases
from tickwise.api.population import Population
from tickwise.asset.model import Asset
from tickwise.backends.runner import require_native
from tickwise.backends.worker import Limits
from tickwise.compiler.api import Loadable, load
from tickwise.compiler.graph import Graph
from tickwise.compiler.tables import Role
from tickwise.data.blocks import Event, Lease, Shared
from tickwise.data.diagnostics import printable
from tickwise.data.errors import UnknownNameError, unknown_name
from tickwise.data.files import FilePath
from tickwise.data.plugins import PLUGINS
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.messages import TO_EVERYONE
from tickwise.sim.rate import Rate, real_number, tick_length, whole_number
from tickwise.sim.sending import block_of, send_input
from tickwise.sim.simulation import Simulation
from tickwise.sim.wiring import Wiring, check_shared_names, wire
from tickwise.storage.checksum import checksum_of
from tickwise.storage.inputs import Key

if TYPE_CHECKING:
    from tickwise.api.recorder import Recorder
    from tickwise.api.watching import Watcher
    from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport

_Shared = TypeVar("_Shared", bound=Shared)
_ENGINES = ("python", "native")
# A game may ask for a key to learn whether it exists, so a miss must not read them all.
_KEYS_TO_SUGGEST = 100
_TO_RUN = "call world.advance(elapsed) with the seconds of a frame, or world.tick() for one tick"
_TO_PAUSE = "call world.suspend(), and later world.resume()"
_MOST = {"history": 10_000_000, "threads": 1024, "inbox": 65_536, "outbox": 65_536}


@lacking(
    **dict.fromkeys(("update", "step", "run"), _TO_RUN),
    pause=_TO_PAUSE,
    suspended=Setting(_TO_PAUSE),
    time_scale=Setting("set population.time_scale, or scale the time that you give to advance"),
)
class World:
    """Ticks at `hz`, and can go back `history` ticks. Only the native engine uses `threads`.

    The same graphs, `seed` and input always give the same state. With `background_compile`, a
    native world runs each new graph on the Python engine until its machine code is ready.
    """

    def __init__(
        self,
        hz: float = 60,
        history: int = 120,
        engine: Literal["python", "native"] = "python",
        seed: int = 0,
        threads: int = 1,
        background_compile: bool = False,
    ) -> None:
        if engine not in _ENGINES:
            raise unknown_name("engine", engine, "Tickwise", _ENGINES)
        self._threads = _limited("threads", threads, 1)
        seed = whole_number("seed", seed, -(1 << 63))
        if engine == "native":
            require_native()
        native_threads = self._threads if engine == "native" else 0
        self._simulation = Simulation(
            Rate(hz), _limited("history", history, 0), seed, native_threads, background_compile
        )
        self._driver = Driver(self._simulation, operator_hooks.after_undone_tick)
        self._populations = _Populations()

    @property
    def hz(self) -> float:
        return self._simulation.rate.hz

    @property
    def history(self) -> int:
        return self._simulation.history.length

    @property
    def engine(self) -> Literal["python", "native"]:
        return self._simulation.engine

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def threads(self) -> int:
        return self._threads

    @property
    def ticks(self) -> int:
        """How many ticks have been committed. The first is number 1."""
        return self._simulation.ticks

    @property
    def time(self) -> float:
        """The seconds that the committed ticks have lasted together. It is rewound and saved."""
        return self._simulation.seconds

    @property
    def oldest_tick(self) -> int:
        """The earliest tick that history holds."""
        return self._simulation.history.oldest

    @property
    def populations(self) -> Mapping[str, Population]:
        """By name, in the order that they tick."""
        return MappingProxyType(self._populations)

    def add(
        self,
        graph: Graph | Loadable,
        operators: Iterable[object] = (),
        *,
        logic: object = None,
        name: str | None = None,
        allow_unconsumed: bool = False,
        inbox: int = 16,
        outbox: int = 32,
        max_actors: int = 100_000,
    ) -> Population:
        """Add a graph and its operators, as an empty population.

        In place of a graph it takes what `tw.load` does, such as a path, with `logic`.
        `inbox` and `outbox` are how many events an actor may receive and emit in one tick. Logic
        that would spawn more than `max_actors` of these actors faults. Raises CompileError if
        graph and operators do not fit together, or if the native engine cannot run the logic.
        """
        self._driver.require_idle("add a graph")
        limits = _limits(inbox, outbox, max_actors)
        if isinstance(graph, str | PathLike) and Path(graph).is_dir():
            raise ValueError(f"{graph} is a folder: to add its graphs, call world.add_all")
        if isinstance(graph, str | PathLike | Asset) or callable(graph):
            graph = load(graph, logic)
        elif logic is not None:
            raise TypeError("this graph is loaded already: give logic= to tw.load instead")
        wiring = wire(graph, operators, limits, allow_unconsumed)
        name = graph.name if name is None else name
        if not isinstance(name, str):
            raise TypeError(f"a population's name is a str, not {name!r}")
        if name in self._populations:
            raise ValueError(f'this world already has a population "{name}": pass another name=')
        self._add({name: wiring})
        return self._populations[name]

    def add_all(
        self,
        folder: FilePath | ModuleType,
        logic: object = None,
        *,
        inbox: int = 16,
        outbox: int = 32,
        max_actors: int = 100_000,
    ) -> Mapping[str, Population]:
        """Add a folder's YAML graphs, and the state logic that stands alone. Returns `populations`.

        A logic module may stand for its folder. What is in the world already is passed over.
        """
        self._driver.require_idle("add a graph")
        present = {name: each.wiring for name, each in self._simulation.executors.items()}
        self._add(wire_folder(folder, logic, _limits(inbox, outbox, max_actors), present))
        return self.populations

    def _add(self, wirings: Mapping[str, Wiring]) -> None:
        known = [executor.wiring for executor in self._simulation.executors.values()]
        for wiring in wirings.values():
            check_shared_names(wiring, known)
            known.append(wiring)
        for name, executor in self._simulation.new_executors(wirings).items():
            self._simulation.adopt(executor)
            if name in wirings:
                self._populations[name] = Population(self, self._driver, executor)
            else:
                self._driver.populations[name].adopt(executor)
            self._driver.compiles.start(executor)

    def finish_compiling(self) -> None:
        """Wait for the compiles in the background, and run natively from now on.

        Raises CompileError for logic that cannot, whose population stays on the Python engine.
        """
        self._driver.require_idle("wait for a compile")
        self._driver.compiles.finish()

    def population(self, name: str) -> Population:
        return self._populations[name]

    def actor(self, key: Key, /) -> Actor:
        """The actor that has this key, or failing that, this id."""
        simulation = self._simulation
        by_id = [] if isinstance(key, str) else [whole_number("an id", key, -(1 << 63))]
        for actor in (*simulation.directory.candidates(key, simulation.tick_state.next_id), *by_id):
            if executor := simulation.find(actor):
                return cast("Actor", self._driver.populations[executor.name].actor(actor))
        living = (str(k) for a, k in simulation.directory.keys.items() if simulation.find(a))
        keys = list(islice(living, _KEYS_TO_SUGGEST))
        if not keys and any(map(len, self.populations.values())):
            way_out = "its actors have no keys, and population.ids lists their ids"
            raise UnknownNameError(f'no actor "{key}" in this world: {way_out}')
        raise unknown_name("actor", key, "this world", keys)

    def shared(self, block: type[_Shared]) -> _Shared:
        """The world's one copy of a shared block, to read and to set between ticks."""
        known = (
            each
            for executor in self._simulation.executors.values()
            for each in executor.layout.shared
        )
        spec = block_of(block, known, "shared block", "this world's graphs")
        return cast("_Shared", SharedFields(spec, self._driver))

    def leases(self, lease: type[Lease] | str) -> Leases[Actor]:
        """Who holds the slots of a kind of lease."""
        spec = block_of(lease, self._simulation.leases, "lease", "this world's graphs")
        return Leases(self._driver, spec)

    def broadcast(self, event: Event | str) -> None:
        """Deliver an event, in the next tick, to every actor whose graph lists it."""
        layouts = [executor.layout for executor in self._simulation.executors.values()]
        self._driver.submit(send_input(layouts, event, TO_EVERYONE))

    def signal(self, *names: str) -> None:
        """Raise these signals for the next tick, for every actor whose graph has them."""
        populations = self._driver.populations
        known = {name: entry.names.cells[Role.SIGNAL] for name, entry in populations.items()}
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"give each signal's name, as in signal(*pressed), not {name!r}")
            if not any(name in signals for signals in known.values()):
                raise unknown_name(
                    "signal", name, "this world", dict.fromkeys(chain(*known.values()))
                )
        for population, signals in known.items():
            for name in sorted(signals.keys() & names):
                self._populations[population].signal(name)

    def suspend(self, but: Population | str | Iterable[Population | str] | None = None) -> None:
        """Suspend every population, and resume those of `but`, which may be given by name."""
        spared = [but] if isinstance(but, Population | str | Actor) else list(but or ())
        for each in spared:
            if isinstance(each, Actor):
                raise TypeError("but= takes whole populations: give actor.population")
            if isinstance(each, Population) and each.world is not self:
                raise ValueError(f"{each!r} is of another world: for this one's, give its name")
        kept = [each if isinstance(each, Population) else self.population(each) for each in spared]
        for population in self._populations.values():
            if population in kept:
                population.resume()
            else:
                population.suspend()

    def resume(self) -> None:
        """Resume every population."""
        for population in self._populations.values():
            population.resume()

    def tick(self, dt: float | None = None) -> None:
        """Run one tick of `1 / hz` seconds, or of `dt`, and then call listeners.

        With a `dt` of 0, input is handled and no time passes.

        Raises TickError, after the tick has counted, for a fault that no listener heard or a
        listener that raised.
        """
        driver = self._driver
        if dt is None and driver.mode is IDLE and next(driver.quiet_ticks, False):
            return
        driver.tick(None if dt is None else tick_length(dt))

    def advance(self, elapsed: float, max_ticks: int | None = None) -> int:
        """Run as many whole ticks as `elapsed` seconds complete, and return how many.

        What is left over counts next time. Time beyond `max_ticks` is forgotten, so that one slow
        frame does not make the next one slower.
        """
        self._driver.require_idle("advance")
        if real_number("elapsed", elapsed) < 0:
            raise ValueError(f"elapsed must be 0 or more seconds, not {elapsed!r}")
        most = None if max_ticks is None else whole_number("max_ticks", max_ticks, 0)
        self._driver.owed += round(float(elapsed) * self.hz * FLICKS_PER_SECOND)
        due, part = divmod(self._driver.owed, FLICKS_PER_SECOND)
        if most is not None and due > most:
            due, self._driver.owed = most, most * FLICKS_PER_SECOND + part
        for done in range(due):
            if self._driver.debugger and self._driver.debugger.paused:
                self._driver.owed = part
                self._driver.debugger.serve()
                return done
            self._driver.owed -= FLICKS_PER_SECOND
            if not next(self._driver.quiet_ticks, False):
                self._driver.tick(None)
        return due

    def checksum(self, tick: int | None = None) -> str:
        """A digest of the present, or of the state after `tick`. Equal on either engine."""
        self._driver.shared.record()
        if tick is None:
            return checksum_of(self._simulation.snapshot())
        if not self._driver.is_writable:
            self._driver.require_idle("look at another tick")
        return checksum_of(self._simulation.snapshot_after(tick))

    def preview(self, tick: int) -> AbstractContextManager[None]:
        """Within a `with` block, show the state after `tick`. Nothing can be changed there."""
        return rewinding.preview(self._driver, tick)

    @counting_from_start
    def rewind(self, tick: int) -> None:
        """Go back to the state after `tick`, and forget all that came later."""
        rewinding.rewind(self._driver, tick)

    def resimulate(self, after: int, correct: Callable[[int], object] | None = None) -> None:
        """Rewind to `after`, and replay the recorded input up to the present.

        `correct(tick)` is called before each tick, with the game's input in place, and may change
        it. Operators run again, and what they ask for this time is what happens.
        """
        rollback.resimulate(self._driver, after, correct)

    def save(self, path: str | PathLike[str], *, binary: bool | None = None) -> None:
        """Write the whole state: as JSON if the name ends in `.json`, or else in binary.

        The file is replaced in one step, so a crash leaves the old save or the new one.
        """
        from tickwise.api import saving

        saving.save(self._driver, path, binary)

    def restore(
        self, path: str | PathLike[str], *, fallback: "Fallback" = None, migrate: "Migrate" = None
    ) -> "MigrationReport":
        """Replace the whole state with a save's, and return what had to be adapted.

        Add the graphs first; they may have been edited since. An actor whose state is gone goes
        to `fallback`: a state, "initial", or a dict of these by old state or layer. `migrate` may
        change each `SavedActor`. After a SaveError or a RestoreError, nothing has changed.
        """
        from tickwise.api import saving

        return saving.restore(self._driver, path, fallback, migrate)

    def collect(self, *fields: str, every: int = 1, per_actor: bool = False) -> Collector:
        """From now on, note the counts by state and the means of `fields`, every so many ticks.

        With `per_actor`, note each actor's states and `fields` instead.
        """
        return Collector(self._driver, self.populations, fields, every, per_actor)

    def record(self, path: str | PathLike[str], *, checksum_every: int = 1) -> "Recorder":
        """Stream the graphs, a save and each tick's input to a file, for `tw.Recording` to play."""
        from tickwise.api.recorder import Recorder

        return Recorder(self._driver, path, checksum_every)

    def watch(
        self,
        logic: object = None,
        *,
        fallback: "Fallback" = None,
        migrate: "Migrate" = None,
        on_message: Callable[[str], object] | None = None,
    ) -> "Watcher":
        """Reload populations, at the start of a tick, when their assets or logic files change.

        `logic` is by default the modules that the graphs use. After a broken edit the old graph
        runs on. What happened goes to `on_message`, or else to stderr.
        """
        from tickwise.api.watching import Watcher

        return Watcher(self._driver, logic, fallback, migrate, on_message)

    def debug(
        self,
        logic: object = None,
        *,
        history: int | None = None,
        paused: bool = False,
        port: int | None = None,
    ) -> str:
        """Attach the debugger, unless it is attached, and return the address of its page.

        It answers the page inside `tick` and `advance`, which run no tick while it is paused.
        `history` lengthens the world's. `logic` is as for `watch`.
        """
        self._driver.require_idle("attach the debugger")
        if history is not None:
            self._simulation.lengthen_history(_limited("history", history, 0))
        debugger = self._driver.debugger or PLUGINS["debugger"](self, logic, port)
        if paused:
            debugger.pause()
        return debugger.url

    @property
    def debugger(self) -> AttachedDebugger | None:
        """What `debug` attached, until it is closed."""
        return self._driver.debugger

    @property
    def paused(self) -> bool:
        """Whether the debugger holds the world, so that the next `tick` will run none."""
        return self._driver.debugger is not None and self._driver.debugger.paused

    def fork(self) -> "World":
        """An independent world in the same state, with no listeners and no history.

        It has the same owners and operator objects. `copy.deepcopy` copies those too.
        """
        make, arguments, state = self.__reduce__()
        world: World = make(*arguments)
        world.__setstate__(state)
        return world

    def __reduce__(self) -> tuple[Any, ...]:
        self._driver.shared.record()
        self._driver.require_between_ticks("copy the world")
        later = self._simulation.compiles_later
        settings = (self.hz, self.history, self.engine, self.seed, self.threads, later)
        state = copying.owners(self._driver), self._driver.owed
        return World._rebuild, (settings, copying.take(self._driver)), state

    @classmethod
    def _rebuild(cls, settings: tuple[Any, ...], contents: copying.Contents) -> "World":
        world = cls(*settings)
        copying.fill(world._driver, world.add, contents)
        return world

    def __setstate__(self, state: tuple[dict[int, object], int]) -> None:
        owners, self._driver.owed = state
        self._simulation.directory.owners.update(owners)

    def __repr__(self) -> str:
        parts = [f"{name}: {len(population):,}" for name, population in self.populations.items()]
        listed = ", ".join(parts) or "no populations"
        return printable(f"<World at tick {self.ticks:,}, {self.hz:g} Hz, {self.engine}: {listed}>")


class _Populations(dict[str, Population]):
    def __missing__(self, name: str) -> NoReturn:
        raise unknown_name("population", name, "this world", self)


def _limits(inbox: int, outbox: int, max_actors: int) -> Limits:
    most = whole_number("max_actors", max_actors, 0)
    return Limits(_limited("inbox", inbox, 1), _limited("outbox", outbox, 1), most)


def _limited(name: str, value: int, least: int) -> int:
    if whole_number(name, value, least) > _MOST[name]:
        raise ValueError(f"{name} can be at most {_MOST[name]:,}, not {value:,}")
    return int(value)
