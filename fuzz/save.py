"""Saves, in JSON and binary: `world.restore`."""

from functools import cache
from pathlib import Path

import tickwise as tw
import tickwise.api.saving
from fuzz import mutations, outcomes, sealing
from tests.formats import siege
from tests.timeline import kit, town

mutate = mutations.of_json()


def seeds() -> list[bytes]:
    world, people = kit.busy_town()

    @people.on_transition
    def ask_for_everything(*_: object) -> None:
        people[0].context.x = 2.0
        people[1].time_scale = 2.0
        people[2].restart()
        people.suspend()
        people.resume()
        world.leases(town.Bench).slots = 4
        world.leases(town.Bench).revoke(0)
        world.shared(town.Weather).wind = 1.0

    found = []
    for _ in range(2):
        world.save("seed.json")
        world.save("seed.sav")
        text, binary = Path("seed.json").read_bytes(), Path("seed.sav").read_bytes()
        found += [text, binary, sealing.opened_save(binary)]
        world.tick()
    text, binary = ((siege.FILES / name).read_bytes() for name in ("siege.json", "siege.sav"))
    return [*found, text, sealing.opened_save(binary)]


def read(data: bytes) -> None:
    if sealing.asks_for_many(data):
        return
    Path("save").write_bytes(sealing.sealed_save(data))
    name = "siege" if b"Archer" in data else "town"
    world = _world(name)
    before, ann, seed = world.checksum(), world.actor("ann"), world.seed
    try:
        str(world.restore("save", fallback="initial", migrate=lambda actor: None)).encode()
    except tw.SaveError as error:
        str(error).encode()
        assert world.checksum() == before
        assert world.actor("ann") is ann
        assert world.seed == seed
        return
    except BaseException:
        _world.cache_clear()
        raise
    try:
        outcomes.run_world(world)
    finally:
        world.restore(f"{name}.sav")


@cache
def _world(name: str) -> tw.World:
    """One world serves many inputs, since making it costs more than a restore."""
    if name == "siege":
        world = siege.new_world()
    else:
        world, people = kit.empty_town(history=2)
        people.spawn(key="ann")
    world.tick()
    world.save(f"{name}.sav")
    return world
