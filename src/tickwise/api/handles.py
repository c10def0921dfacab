"""What lies behind the game's handles on actors and populations."""

import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickwise.api.errors import StaleActorError
from tickwise.api.index_lookups import IndexLookups
from tickwise.api.listeners import Listeners
from tickwise.compiler.tables import Role
from tickwise.data.diagnostics import printable
from tickwise.sim.executor import Executor
from tickwise.sim.names import Names
from tickwise.sim.simulation import Simulation
from tickwise.storage.directory import Directory, within
from tickwise.storage.snapshot import row_of

# A `tw.Actor`, which is built on this module.
Handle: TypeAlias = Any


class Departed(NamedTuple):
    """Actors as they last were, which listeners can still read although they have left."""

    ids: NDArray[np.int64]
    rows: NDArray[np.uint8]
    directory: Directory


class HandleState:
    """Which actor a handle stands for: `id` is 0 for none, and provisional while its spawn waits.

    `row` is a view of the actor's row and `index` its place, or None if it has to be found again.
    `former` is its id among the departed, while a listener hears that a jump in time removed it.
    """

    __slots__ = ("__weakref__", "entry", "former", "handle", "id", "index", "row")

    def __init__(self, entry: "PopulationEntry", actor: int) -> None:
        self.entry, self.id, self.former = entry, actor, 0
        self.row: Any = None
        self.index: int | None = None
        self.handle: weakref.ref[Handle] | None = None

    def current_row(self) -> Any:
        if self.row is None:
            store = self.entry.executor.store
            row = store.find(self.id)
            if row is None:
                return self._last_row()
            self.entry.check_columns()
            store.add_follower(self)
            self.index, self.row = row, store.view(row)
        return self.row

    def lose_row(self) -> None:
        self.index = self.row = None

    def _last_row(self) -> Any:
        departed = self.entry.departed
        if not departed or (row := row_of(departed.ids, self.former or self.id)) is None:
            raise self.stale()
        return self.entry.executor.store.view_of_copy(departed.rows[row])

    def listed_in(self, directory: Directory) -> tuple[Directory, int]:
        """Where to look up its key and its owner, and by which id."""
        departed = self.entry.departed
        return (
            (departed.directory, self.former) if departed and self.former else (directory, self.id)
        )

    def id_for_input(self, is_queueing: bool) -> int:
        """Only input that waits may name an actor whose spawn is waiting too."""
        if self.id >= 0 or not is_queueing:
            self.current_row()
        return self.id

    def stale(self) -> StaleActorError:
        name = self.entry.label(self.id)
        if self.id < 0:
            return StaleActorError(f"this {name} was spawned by a listener: it arrives next tick")
        return StaleActorError(
            f"{name} is not in the world: it was despawned, or belongs to another time; "
            "test actor.alive, or find it again with world.actor(key)"
        )


class HandleTable(weakref.WeakValueDictionary[int, HandleState]):
    """By id, the actors that anyone has a handle on."""

    # The actor that a per-actor operator was last called for.
    acting = 0

    def detach(self, ids: range) -> dict[int, HandleState]:
        """Make the handles of these ids stale, and return them by the ids that they had."""
        detached = within(self, ids)
        for actor, ref in detached.items():
            del self[actor]
            ref.lose_row()
            ref.id = 0
        return detached

    def attach(self, refs: Mapping[int, HandleState], shift: int = 0) -> None:
        """Make each stand for the actor whose id is its key plus `shift`."""
        for actor, ref in refs.items():
            ref.lose_row()
            ref.id = actor + shift
            self[ref.id] = ref


class PopulationEntry:
    """A population as the world keeps it. It lasts through reloads, which replace its executor."""

    def __init__(
        self,
        simulation: Simulation,
        executor: Executor,
        handles: HandleTable,
        make_handle: Callable[[HandleState], Handle],
    ) -> None:
        self.name = executor.name
        self.listeners = Listeners()
        self.departed: Departed | None = None
        self._simulation, self._handles, self._make_handle = simulation, handles, make_handle
        self.executor = executor
        # The classes of its actors' fields. They gain a property for each field that is read.
        self.field_classes: dict[Role, type] = {}
        # The quickest ways to a cell, by the `index` of a handle. By the name of an intent: the
        # type that needs no check, and its column. By the name of a layer: its paths, and its
        # column of states. They are filled as they are used.
        self.intent_columns: dict[str, tuple[type | None, Any]] = {}
        self.state_columns: dict[str | None, tuple[tuple[str | None, ...], Any]] = {}
        self._columns_of: object = None
        self.adopt(executor)

    def adopt(self, executor: Executor) -> None:
        # What has been made for the old rows must not take them for the present ones.
        self.executor.store.drop_views()
        for cls in self.field_classes.values():
            for name in [n for n, member in vars(cls).items() if isinstance(member, property)]:
                delattr(cls, name)
        self._columns_of = None
        self.executor, self.names = executor, Names(executor.layout)
        self.lookups = IndexLookups(executor.store)
        executor.is_listened_to = self.listeners.need_notes
        executor.runner.python.work.actor_at = self._actor_at
        self._by_row: tuple[object, list[Any]] = (None, [])

    def check_columns(self) -> None:
        """Before a handle is given an `index`: forget the columns of rows that have been left."""
        if self._columns_of is not self.executor.store.live:
            self.intent_columns, self.state_columns = {}, {}
            self._columns_of = self.executor.store.live

    def actor(self, actor: int) -> Handle:
        """The one handle on the actor with this id."""
        return self.handle(self.track(actor))

    def label(self, actor: int) -> str:
        """What messages call an actor."""
        key = self._simulation.directory.keys.get(actor)
        name = f"#{actor}" if key is None else repr(key)
        return printable(f"{self.name} {name if actor > 0 else 'actor'}")

    def track(self, actor: int) -> HandleState:
        """What follows the actor with this id, for as long as anyone holds it."""
        ref = self._handles.get(actor)
        if ref is None or ref.entry is not self:
            ref = self._handles[actor] = HandleState(self, actor)
        return ref

    def handle(self, ref: HandleState) -> Handle:
        if ref.handle is None or (handle := ref.handle()) is None:
            handle = self._make_handle(ref)
            ref.handle = weakref.ref(handle)
        return handle

    def departing(self, ids: NDArray[np.int64], rows: NDArray[np.uint8]) -> Departed:
        return Departed(ids, rows, self._simulation.directory)

    def _actor_at(self, row: int) -> Handle:
        """For operators, which ask for every row in every tick."""
        ids = self.executor.store.header.ids
        if self._by_row[0] is not ids:
            self._by_row = (ids, [None] * len(ids))
        known = self._by_row[1][row]
        if known is None or known[0].id <= 0:
            ref = self.track(int(ids[row]))
            known = self._by_row[1][row] = ref, self.handle(ref)
        self._handles.acting = known[0].id
        return known[1]
