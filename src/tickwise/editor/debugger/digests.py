"""What one process tells another about its past, so that their states can be compared."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from hashlib import blake2b
from time import perf_counter
from typing import Any

from tickwise.api.tools import Probe, executor_of
from tickwise.api.world import World
from tickwise.editor.debugger.animation import BRIDGE_FIELDS, reader_of
from tickwise.editor.debugger.viewer import Host, read_ref, whole
from tickwise.editor.debugger.views import actor_view
from tickwise.editor.view import Json
from tickwise.inspect.differences import actor_values, world_values
from tickwise.storage.checksum import checksum_of
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot, TickState

# How long one request for checksums may hold a running game up, after its first checksum.
_RUNNING_SECONDS = 0.003
_PAUSED_SECONDS = 0.05
_LONGEST_TEXT = 200


class Digests:
    """Its `methods` are requests. Values travel as text, which is equal only if they are.

    `rewritten` has the first tick that each of the host's latest jumps in time replaced.
    """

    def __init__(self, host: Host, rewritten: Iterable[int] = ()) -> None:
        self._host, self._rewritten = host, rewritten
        requests = (self.extent, self.checksums, self.world_state, self.actors_state)
        self.methods: dict[str, Callable[..., object]] = {each.__name__: each for each in requests}

    def extent(self) -> Json:
        """The ticks that it has. Those after `final` may yet be corrected."""
        status, rewritten = self._host.call(lambda _: (self._host.status(), [*self._rewritten]))
        newest, confirmed = status["newest"], status.get("confirmed")
        final = newest if confirmed is None else min(newest, confirmed)
        kept = {key: status[key] for key in ("mode", "paused", "oldest", "newest", "epoch")}
        return kept | {"final": final, "rewritten": rewritten}

    def checksums(self, first: int, last: int) -> list[tuple[int, str]]:
        """Of the first few of these ticks that history still has."""

        def take(world: World) -> list[tuple[int, str]]:
            is_paused, found = self._host.status()["paused"], []
            deadline = perf_counter() + (_PAUSED_SECONDS if is_paused else _RUNNING_SECONDS)
            for tick in range(max(first, world.oldest_tick), min(last, world.ticks) + 1):
                found.append((tick, world.checksum(tick)))
                if perf_counter() > deadline:
                    break
            return found

        whole(last, "last")
        return self._host.call(take, whole(first, "first"))

    def world_state(self, tick: int) -> Json:
        """The size and the digest of each population, and the values that belong to none."""
        snapshot = self._snapshot(tick)
        return {
            "populations": {
                name: [len(each.rows), _digest(each, 0, len(each.rows))]
                for name, each in snapshot.populations.items()
            },
            "values": _texts(world_values(snapshot)),
        }

    def actors_state(self, tick: int, population: str, start: int, stop: int) -> Json:
        """The digest of a population's rows from `start` to `stop`, and the values of just one."""
        found = self._snapshot(tick).populations.get(str(population))
        rows = range(len(found.rows) if found else 0)[whole(start, "start") : whole(stop, "stop")]
        if found is None or not rows:
            return {"digest": "", "actor": None, "values": {}}
        state: Json = {"digest": _digest(found, start, stop), "actor": None, "values": {}}
        if stop == start + 1:
            actor = int(found.header.ids[start])
            ref, executor = self._host.call(
                lambda world: (read_ref(world, actor), executor_of(world.population(population))),
                tick,
            )
            values = {"id": actor, **actor_values(found, start)}
            values = {name: each for name, each in values.items() if name not in BRIDGE_FIELDS}
            if animator := reader_of(executor):
                values.update(animator.values(found.layout, found.records[start]))
            state |= {"actor": actor_view(ref), "values": _texts(values.items())}
        return state

    def _snapshot(self, tick: int) -> Snapshot:
        return self._host.call(
            lambda world: Probe(world).simulation.snapshot_after(tick), whole(tick, "tick")
        )


def _digest(population: PopulationSnapshot, start: int, stop: int) -> str:
    header = population.header._replace(
        ids=population.header.ids[start:stop], suspended=False, time_scale=1.0
    )
    some = replace(population, header=header, rows=population.rows[start:stop])
    return checksum_of(Snapshot(0, TickState(), {"": some})) if len(some.rows) else ""


def _texts(values: Iterable[tuple[str, Any]]) -> dict[str, str]:
    return {name: _text(value) for name, value in values if value is not None}


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else repr(value)
    text = text.lower() if isinstance(value, bool) else text
    if len(text) <= _LONGEST_TEXT:
        return text
    digest = blake2b(text.encode(errors="replace"), digest_size=4).hexdigest()
    return f"{text[:_LONGEST_TEXT]}... ({digest})"
