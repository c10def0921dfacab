import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.arena import Wheels
from tests.timeline.kit import busy_town, empty_town, run, world_of

IDLE = "layers: {main: {states: {Idle: }}}\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.rec"


def play_everything(world, people):
    """Every kind of input. Gives the checksum after each tick."""
    ann, leases = world.actor("ann"), world.leases(town.Bench)
    steps = [
        lambda: None,
        lambda: people.spawn_many(2, x=[1.0, 2.0], trail=(1.0, 2.0), courage=3.0),
        lambda: setattr(people.intents, "threat", 2.5),
        lambda: people.context.x.__imul__(2),
        lambda: setattr(ann.context, "mood", town.Mood.EASY),
        lambda: world.broadcast(town.Shout(volume=0.125)),
        lambda: world.shared(town.Weather).gusts.__imul__(3),
        lambda: setattr(world.shared(town.Weather), "wind", 0.5),
        lambda: (leases.revoke(0), setattr(leases, "slots", 1)),
        lambda: (people[4].recover(), people[4].signal("hit")),
        lambda: (people[1].despawn(), people[1].stop(), ann.restart()),
        lambda: setattr(people, "time_scale", 2.0),
        lambda: (people.suspend(), people.step()),
        lambda: people.resume(),
        lambda: ann.rewind(world.ticks - 3),
        lambda: None,
    ]
    sums = {}
    for number, step in enumerate(steps):
        step()
        world.tick(0.02 if number % 5 == 4 else None)
        sums[world.ticks] = world.checksum()
    return sums


def test_every_tick_comes_back(path, engine):
    world, people = busy_town()
    with world.record(path):
        sums = play_everything(world, people)
    recording = tw.Recording(path, town, engine=engine)
    assert (recording.takes, recording.truncated) == ((range(22, 39),), False)
    assert {each.ticks: each.checksum() for each in recording.play()} == sums
    assert recording.seek(30).checksum() == sums[30]
    assert recording.seek(22).actor("ann").signals.hit


def test_a_recording_of_format_1_still_plays():
    recording = tw.Recording(Path(__file__).parent / "files/town-1.rec", town)
    assert recording.verify() == 16
    assert recording.seek().checksum() == play_everything(*busy_town())[38]


@pytest.mark.slow
def test_why_works_on_any_tick_even_if_the_world_kept_no_history(path):
    world, people = empty_town(history=0)
    with world.record(path, checksum_every=50):
        ann = people.spawn(key="ann")
        for tick in range(1, 1301):
            ann.intents.threat = tick / 2000
            world.tick()
    recording = tw.Recording(path, town)
    for tick in (20, 600, 601, 1300):
        explanation = recording.seek(tick).actor("ann").why("Wander -> Idle")
        assert f"{tick / 2000:g}" in str(explanation)
    with_history = tw.Recording(path, town, history=10).seek(1203)
    assert "0.597" in str(with_history.actor("ann").why("Wander -> Idle", tick=1194))
    with pytest.raises(tw.HistoryError, match="holds ticks 0 to 1300"):
        recording.seek(1301)


def test_rewinds_replays_loads_reloads_and_new_populations(path, tmp_path):
    world, people = empty_town()
    ann = people.spawn(key="ann")
    with world.record(path):
        first = run(world, 10)
        world.save(tmp_path / "slot.sav")
        world.rewind(5)
        ann.signal("hit")
        second = run(world, 3)
        world.resimulate(after=6, correct=lambda tick: people.spawn())
        corrected = [world.checksum(tick) for tick in (7, 8)]
        world.restore(tmp_path / "slot.sav")
        people.reload(tw.loads(town.TEXT.replace("50ms", "9ms") + "context: {n: 1}", town))
        last = run(world, 2)
        world.add(people.graph, [town.motor], name="more").spawn()
        last += run(world, 2)
        world.rewind(13)
    recording = tw.Recording(path, town)
    assert recording.takes == (range(11), range(5, 9), range(6, 9), range(10, 15), range(13, 14))
    assert [each.checksum() for each in recording.play()] == first + second + corrected + last
    assert recording.seek(7).checksum() == corrected[0]
    assert recording.seek(7, take=0).checksum() == first[6]
    assert recording.seek(9).checksum() == first[8]
    assert (recording.last_tick, recording.seek().checksum()) == (13, world.checksum())


def test_a_recording_that_is_cut_anywhere_plays_up_to_the_cut(path):
    world, _ = busy_town()
    sizes = []
    with world.record(path):
        for _ in range(4):
            world.tick()
            sizes.append(path.stat().st_size)
    data = path.read_bytes()
    for size in range(sizes[0], len(data), 97):
        path.write_bytes(data[:size])
        recording = tw.Recording(path, town)
        assert (recording.truncated, recording.verify()) == (True, sum(s <= size for s in sizes))
    path.write_bytes(data[:30])
    with pytest.raises(tw.SaveError, match="cut before its first tick"):
        tw.Recording(path, town)


@pytest.mark.parametrize(("ending", "is_cut"), [("os._exit(0)", True), ("", False)])
def test_a_process_that_never_closes_its_recording(path, ending, is_cut):
    program = f"""
import os, sys
from tests.timeline.kit import busy_town, run
world, _ = busy_town()
world.record(sys.argv[1])
run(world, 7)
{ending}
"""
    subprocess.run([sys.executable, "-c", program, path], check=True, cwd=Path(__file__).parents[2])
    recording = tw.Recording(path, town)
    assert (recording.verify(), recording.truncated) == (7, is_cut)


def test_damaged_foreign_and_newer_files(path):
    world, _ = busy_town()
    with world.record(path):
        run(world, 4)
    data = path.read_bytes()
    for content, message in [
        (data[:-200] + bytes([data[-200] ^ 1]) + data[-199:], "altered after tick 25"),
        (data[:8] + b"\2" + data[9:], "format 2, which is newer"),
        (b"tickwise: 1", "not a Tickwise recording"),
        (b'{"format": "tickwise-save"}', "world.restore"),
    ]:
        path.write_bytes(content)
        with pytest.raises(tw.SaveError, match=message):
            tw.Recording(path, town)


def test_nothing_is_imported_by_name(path):
    world, _ = busy_town()
    world.record(path).close()
    with pytest.raises(tw.CompileError, match="no logic was given"):
        tw.Recording(path).seek()
    without_motor = [each for each in vars(town).values() if each is not town.motor]
    with pytest.raises(tw.SaveError, match='needs the operator "motor"'):
        tw.Recording(path, dict(enumerate(without_motor))).seek()


def test_changed_logic_is_caught_in_the_first_tick_that_differs(path):
    @tw.operator(name="motor")
    def faster(move: town.Move, body: tw.Write[town.Body], tick: tw.Tick) -> None:
        body.trail[1] = body.trail[0]
        body.trail[0] = body.x
        body.x += move.speed * tick.dt * 2

    world, people = empty_town()
    people.spawn()
    with world.record(path):
        run(world, 20)
    recording = tw.Recording(path, vars(town) | {"motor": faster})
    with pytest.raises(tw.DesyncError, match="plays differently in tick 10") as caught:
        recording.verify()
    assert caught.value.tick == 10
    assert "prepare=" not in str(caught.value)
    assert recording.seek(verify=False).actor(1).context.x == 2 * people[0].context.x


@tw.operator
class Drift:
    rate: float = 1.0

    def update(self, body: tw.Write[town.Body]) -> None:
        body.x += self.rate

    def restore(self, actor: tw.Actor) -> None:
        actor.owner.append("restored")


@tw.operator
def draw(actor: tw.Actor, body: town.Body, ears: town.Ears, me: tw.Me) -> None:
    actor.owner.append(body.x)


def test_operators_keep_their_config_and_need_no_game(path, engine):
    world, population = world_of(IDLE, operators=[Drift(rate=2.5), draw])
    sprite = []
    population.spawn(owner=sprite)
    with world.record(path):
        run(world, 2)
        population[0].owner = None
        with pytest.raises(tw.TickError):
            world.tick()
        population[0].owner = sprite
        population[0].recover()
        world.tick()
    recording = tw.Recording(path, [Drift, town.Ears], engine=engine)
    assert recording.verify() == 4
    assert "append" in recording.seek(3).actor(1).fault.message
    assert recording.seek().actor(1).context.x == 7.5


@pytest.mark.parametrize("jump", [lambda w: w.rewind(tick=1), lambda w: w.resimulate(1)])
def test_a_desync_names_the_operator_whose_restore_was_not_called(path, jump):
    world, population = world_of(IDLE, operators=[Wheels], history=8)
    population.spawn(key="tank")
    with world.record(path):
        run(world, 3)
        jump(world)
        run(world, 2)
    with pytest.raises(tw.DesyncError, match="Without prepare=, the restore of Wheels is not"):
        tw.Recording(path, [Wheels]).verify()
    *_, last = tw.Recording(path, [Wheels], prepare=lambda world: None).play()
    assert last.checksum() == world.checksum()


def test_a_game_can_watch_a_replay(path):
    world, population = world_of(IDLE, operators=[Drift, draw])
    with world.record(path):
        population.spawn(key="a", owner=[])
        world.tick()
        population.spawn(key="b", owner=[])
        world.tick()
    sprites = {"a": [], "b": []}

    def prepare(world):
        world.population("Test").on_restore(
            lambda actor: setattr(actor, "owner", sprites[actor.key])
        )

    assert tw.Recording(path, [Drift, draw], prepare=prepare).verify() == 2
    assert sprites == {"a": ["restored", 1.0, 2.0], "b": [1.0]}


def test_graphs_whose_modules_clash_each_get_their_own(path):
    world, modules = tw.World(), []
    for name, base in (("first", "Intent"), ("second", "Context")):
        source = f"""
import tickwise as tw
class Data(tw.{base}):
    speed: float = 1.0
@tw.state
def look(data: Data) -> None:
    pass
"""
        modules.append(module := ModuleType(name))
        exec(source, vars(module))
        text = f"tickwise: 1\nname: {name}\n" + IDLE.replace("Idle: ", "Idle: {logic: look}")
        world.add(tw.loads(text, module)).spawn()
    with world.record(path):
        run(world, 2)
    assert tw.Recording(path, modules).verify() == 2


def test_linked_files_travel_with_it(path, tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "main").mkdir()
    files = {
        "main/a.yaml": "layers: {m: {kind: tree, states: {L: {link: ../b.yaml}}}}",
        "b.yaml": "subtrees: {t: {states: {Inner: }}}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(f"tickwise: 1\nname: G{len(name)}\n{text}")
    world = tw.World()
    world.add(tw.load(tmp_path / "main/a.yaml")).spawn()
    with world.record(path):
        world.tick()
    for name in files:
        (tmp_path / name).unlink()
    assert tw.Recording(path).seek().actor(1).state() == "L.Inner"


@pytest.mark.parametrize("since", ["edited", "deleted", "another folder", "symbolic link"])
def test_linked_files_are_recorded_as_they_were_compiled(path, tmp_path, monkeypatch, since):
    (tmp_path / "game/parts").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "game")
    tree = "tickwise: 1\nlayers: {m: {kind: tree, states: {%s}}}"
    Path("a.yaml").write_text(tree % "A: {link: lib/b.yaml}")
    Path("parts/b.yaml").write_text(tree % "B: {link: ../c.yaml}")
    Path("c.yaml").write_text(tree % "C: ")
    if since != "symbolic link":
        Path("parts").rename("lib")
    elif os.name == "posix":
        Path("lib").symlink_to("parts")
    else:
        pytest.skip("it needs symbolic links")
    world = tw.World()
    world.add(tw.load("a.yaml")).spawn()
    if since == "edited":
        Path("c.yaml").write_text(tree % "Other: ")
    elif since == "deleted":
        Path("c.yaml").unlink()
    elif since == "another folder":
        monkeypatch.chdir(tmp_path / "game/lib")
    # The second time, it is the replayed world that is recorded.
    for _ in range(2):
        with world.record(path):
            world.tick()
        world = tw.Recording(path).seek()
        assert world.actor(1).state() == "A.B.C"


@pytest.mark.parametrize("link", ["{game}/b.yaml", "../game/b.yaml"])
def test_a_link_that_leaves_the_project_and_comes_back_replays(path, tmp_path, link):
    game = tmp_path / "game"
    game.mkdir()
    tree = "tickwise: 1\nlayers: {m: {kind: tree, states: {%s}}}\n"
    own = "subtrees: {t: {states: {C: }}}"
    (game / "a.yaml").write_text(tree % f"A: {{link: '{link.format(game=game)}'}}" + own)
    (game / "b.yaml").write_text(tree % "B: {link: 'a.yaml#t'}")
    world = tw.World()
    world.add(tw.load(game / "a.yaml")).spawn()
    with world.record(path):
        world.tick()
    (game / "b.yaml").write_text(tree % "Other: ")
    assert tw.Recording(path).seek().actor(1).state() == "A.B.C"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_a_write_that_fails_stops_the_recording_and_not_the_game(path):
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    world, _ = busy_town()
    with world.record(path):
        os.close(reader)
        with pytest.warns(UserWarning, match="has stopped"):
            sums = run(world, 3)
    assert sums == run(busy_town()[0], 3)
