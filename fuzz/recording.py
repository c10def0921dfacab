"""Recordings: opening, playing and seeking one."""

from contextlib import suppress
from pathlib import Path

import tickwise as tw
import tickwise.api.recording
from fuzz import mutations, outcomes, sealing
from tests.formats import siege
from tests.timeline import kit, town

_LINKING = "{tickwise: 1, name: A, layers: {m: {kind: tree, states: {L: {link: b.yaml}}}}}\n"
_LINKED = "{tickwise: 1, name: B, subtrees: {t: {states: {Inner: }}}}\n"
_TOWN, _SIEGE = tw.Catalog(town), tw.Catalog(siege)

mutate = mutations.of_json()


def seeds() -> list[bytes]:
    world, people = kit.busy_town()
    with world.record("town.rec"):
        world.tick()
        people.spawn_many(2, x=[1.0, 2.0])
        people[0].context.x = 2.0
        people.context.x[:] += 1.0
        people[1].time_scale = 2.0
        people[2].restart()
        people[3].send(town.Shout())
        people[4].despawn()
        world.leases(town.Bench).slots = 4
        world.leases(town.Bench).revoke(0)
        world.shared(town.Weather).wind = 1.0
        world.tick(0.1)
        world.rewind(world.ticks - 2)
        world.tick()
    Path("b.yaml").write_text(_LINKED)
    world = tw.World()
    world.add(tw.loads(_LINKING, file="a.yaml")).spawn()
    with world.record("linked.rec"):
        kit.run(world, 2)
    files = [
        Path(name).read_bytes() for name in ("town.rec", "linked.rec", siege.FILES / "siege.rec")
    ]
    return [files[1], *map(sealing.opened_recording, files)]


def read(data: bytes) -> None:
    if sealing.asks_for_many(data):
        return
    Path("recording").write_bytes(sealing.sealed_recording(data))
    try:
        recording = tw.Recording("recording", _SIEGE if b"Archer" in data else _TOWN, history=4)
        repr(recording), len(recording)
        with suppress(tw.DesyncError):
            recording.verify()
        world = recording.seek(recording.takes[0][-1], take=0, verify=False)
    except (tw.SaveError, tw.CompileError) as error:
        str(error).encode()
    else:
        outcomes.run_world(world)
