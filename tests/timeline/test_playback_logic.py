"""A recording finds each graph's own logic, and the operators of kits and demos."""

import json
from pathlib import Path

import pytest

import tickwise as tw
from tests.released.worlds import heroes
from tests.timeline import two_graphs
from tests.timeline.kit import run
from tickwise import animation, perch
from tickwise.cli import main
from tickwise.demos import DEMOS

FILES = Path(__file__).with_name("files")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.rec"


@pytest.fixture
def command(capsys):
    def run_it(*words):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, words), "--json"])
        printed = capsys.readouterr()
        assert not ended.value.code, printed.err
        return json.loads(printed.out)

    return run_it


def played(path, logic):
    return [each.checksum() for each in tw.Recording(path, logic).play()]


@pytest.mark.parametrize("logic", [two_graphs, two_graphs.EVERYTHING], ids=["module", "list"])
def test_each_graph_gets_the_logic_that_it_was_loaded_with(path, logic):
    world = two_graphs.build()
    with world.record(path):
        sums = run(world, 4)
    assert played(path, logic) == sums
    assert played(FILES / "two-graphs-0.1.0.rec", logic) == sums


def test_namesakes_go_to_their_own_graphs(path):
    @tw.state
    class Heal:
        rate: int = 1

        def update(self, body: tw.Write[two_graphs.Body]) -> None:
            body.hp += self.rate

    @tw.operator(name="tax")
    def halve(body: tw.Write[two_graphs.Status]) -> None:
        body.low = True

    @tw.operator(name="tax")
    def spare(body: tw.Write[two_graphs.Status]) -> None:
        body.low = False

    world, slow, fast = tw.World(), Heal(rate=2), Heal(rate=5)
    text = "tickwise: 1\nlayers: {m: {states: {A: {logic: Heal}}}}"
    world.add(tw.loads(text, [slow]), [halve], name="slow").spawn()
    world.add(tw.loads(text, [fast]), [spare], name="fast").spawn()
    with world.record(path):
        sums = run(world, 3)
    assert played(path, [fast, spare, halve, slow]) == sums


def flock_in(world, **options):
    flock = perch.Flock(world, **options)
    flock.scene.add_ground()
    flock.scene.add_slot((0, 4, 0))
    flock.land(flock.spawn_many([(-4, 6, 2), (-3, 5, 1), (-3, 5, 2)], (4, 0, 0))[0])
    return flock


@pytest.mark.slow
def test_flocks_play_with_their_own_boids(path, command):
    world = tw.World()
    flock_in(world, flight=perch.Boids(cohesion=9.0, high=[1, 3, 1]), name="tight")
    flock_in(world, name="usual")
    with world.record(path):
        sums = run(world, 8)
    assert played(path, perch) == sums
    assert command("replay", path, "--logic", "tickwise.perch.logic")["checksum"] == sums[-1]


@pytest.mark.slow
def test_a_flock_with_its_own_collisions_is_passed_as_logic(path):
    world, asked = tw.World(), []
    flock_in(world, collisions=lambda *sweep: asked.append(sweep))
    with world.record(path):
        sums = run(world, 12)
    assert asked
    with pytest.raises(tw.SaveError, match=r"GameSweeper cannot be made again.*perch\.Flock"):
        played(path, perch.logic)
    assert played(path, perch.Flock(tw.World(), collisions=lambda *sweep: False)) == sums


@pytest.mark.parametrize("room", [{}, {"layers": 9, "lanes": 40}])
def test_animators_play_across_a_rewind_with_no_bridge_given(path, command, room):
    bridge = animation.AnimatorBridge(
        animation.load_controller(heroes.CONTROLLER),
        parameters=iter([(0, "speed"), (1, "combo")]),
        triggers={0: "swing"},
        states={0: "Slash", 1: "Thrust"},
        markers={0: "hit", 1: "step"},
        **room,
    )
    world, sums = tw.World(), []
    world.add(tw.load(heroes.CONTROLLER.with_name("hero.yaml"), animation.logic), [bridge])
    heroes.populate(world)
    with world.record(path):
        for step in range(30):
            if step == 20:
                world.rewind(tick=9)
            heroes.give_input(world, step)
            sums += run(world, 1)
    assert played(path, animation) == sums
    assert command("replay", path, "--logic", "tickwise.animation.logic")["checksum"] == sums[-1]


@pytest.mark.slow
@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_replays(path, command, name):
    options = "--headless", "--solo", "--engine", "python", "--actors", 3
    command("demo", name, *options, "--ticks", 20, "--record", path)
    # The boss came after that release.
    released = [] if name == "boss" else [FILES / f"{name}-0.1.0.rec"]
    for recording in (path, *released):
        result = command("replay", recording, "--logic", f"tickwise.demos.{name}")
        assert (result["verified"], result["played"]) == (True, 20)
