import importlib
import sys
import threading
import time

import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, empty_town, run

ASSET = """\
tickwise: 1
name: Walker
layers:
  main:
    states:
      Walk: {logic: walk, config: {speed: 1.0}}
"""
LOGIC = """\
import tickwise as tw

class Body(tw.Context):
    x: float = 0.0

class Move(tw.Operation):
    speed: float = 0.0

@tw.state
def walk(move: Move, speed: float) -> None:
    move.speed = speed * 1

@tw.operator
class Motor:
    gear: float = 1.0

    def update(self, move: Move, body: tw.Write[Body]) -> None:
        body.x += move.speed * self.gear

@tw.operator(name="slotted")
class Slotted:
    __slots__ = ("total",)

    def __init__(self):
        self.total = 0

    def update(self, actor: tw.Actor, move: Move, body: tw.Write[Body]) -> None:
        self.total += 1
        body.x = float(self.total)
"""


def test_a_reload_of_the_same_graph_changes_nothing(engine):
    world, people = busy_town(engine=engine)
    assert not people.reload(people.graph)
    assert run(world, 40) == run(busy_town()[0], 40)


def test_handles_owners_listeners_and_waiting_spawns_survive():
    world, people = empty_town()
    first = people.spawn(owner="sprite")
    heard, spawned = [], []
    people.on_enter("Hurt")(lambda actor, path: heard.append((actor, path)))
    people.on_enter("Calm")(lambda actor: spawned or spawned.append(people.spawn(owner="late")))
    world.tick()
    first.signal("hit")
    people.reload(tw.loads(town.TEXT.replace("name: Town", "name: City"), town))
    run(world, 2)
    assert heard == [(first, "Hurt")]
    assert (first.owner, spawned[0].owner, people.graph.name) == ("sprite", "late", "City")


def test_history_starts_again_and_old_columns_cannot_be_written():
    world, people = busy_town()
    column = people.context.x
    people.reload(people.graph)
    with pytest.raises(ValueError, match="read-only"):
        column[0] = 1
    with pytest.raises(tw.HistoryError):
        world.rewind(21)
    expected = run(world, 4)
    world.resimulate(after=22)
    assert world.checksum() == expected[-1]


def test_a_graph_that_does_not_fit_changes_nothing():
    world, people = busy_town()
    graph = people.graph
    with pytest.raises(tw.CompileError, match="no operator reads it"):
        people.reload(graph, operators=[])
    with pytest.raises(TypeError, match="expected a graph"):
        people.reload("town.yaml")
    with pytest.raises(ZeroDivisionError):
        people.reload(graph, migrate=lambda actor: 1 / (actor.id - 4))
    world.resimulate(after=15)
    assert run(world, 20) == run(busy_town()[0], 20)


@tw.operator
class Counter:
    def __init__(self):
        self.calls = 0

    def update(self, actor: tw.Actor) -> None:
        self.calls += 1
        actor.owner = self.calls


def test_an_operator_that_the_world_made_keeps_its_attributes():
    world = tw.World()
    people = world.add(tw.loads(town.TEXT, town), [town.motor, Counter])
    actor = people.spawn()
    run(world, 2)
    people.reload(people.graph)
    world.tick()
    assert actor.owner == 3


class Project:
    def __init__(self, folder):
        self.asset, self.module = folder / "walker.yaml", folder / "walker_logic.py"
        self.asset.write_text(ASSET)
        self.module.write_text(LOGIC)
        self.logic = importlib.import_module("walker_logic")
        self.said = []

    def start(self, engine="python", operator=None):
        self.world = tw.World(engine=engine)
        graph = tw.load(self.asset, self.logic)
        self.actor = self.world.add(graph, [operator or self.logic.Motor(gear=2.0)]).spawn()
        self.watcher = self.world.watch(on_message=self.said.append)

    def edit(self, path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return self.watcher.poll()

    def stride(self):
        before = self.actor.context.x
        self.world.tick()
        return self.actor.context.x - before


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    project = Project(tmp_path)
    yield project
    project.watcher.close()
    del sys.modules["walker_logic"]
    assert "tickwise watch" not in [thread.name for thread in threading.enumerate()]


def test_a_file_that_is_saved_by_renaming_is_reloaded_by_a_later_tick(project):
    project.start()
    for speed in (3, 4):
        draft = project.asset.with_suffix(".new")
        draft.write_text(ASSET.replace("1.0", f"{speed}.0"))
        draft.replace(project.asset)
        deadline = time.monotonic() + 20
        while project.stride() != 2 * speed:
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert project.said == ["Reloaded Walker."] * 2


def test_logic_and_operators_are_reloaded(project, engine):
    project.start(engine)
    assert (project.stride(), project.watcher.poll()) == (2, None)
    project.edit(project.module, "speed * 1", "speed * 5")
    assert project.stride() == 10
    project.edit(project.module, "* self.gear", "* self.gear + 1")
    assert project.stride() == 11


def test_an_operator_with_slots_keeps_its_attributes_when_its_class_changes(project):
    project.start(operator=project.logic.Slotted)
    project.world.tick()
    project.edit(project.module, "self.total += 1", "self.total += 10")
    assert project.stride() == 10


def test_a_changed_block_is_migrated(project):
    project.start()
    report = project.edit(project.module, "    x: float", "    y: int = 2\n    x: float")
    assert str(report) == "Walker: context y was added, as 2"
    assert project.stride() == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("asset", "logic: walk", "logic: wlak", 'did you mean "walk"'),
        ("asset", "Walk:", "Run:", "Walk of layer main no longer exists"),
        ("module", "def walk(", "def walk((", "SyntaxError"),
        ("module", "class Motor", "class Motor(1 / 0)", "ZeroDivisionError"),
        ("module", "def walk", "def stroll", 'no state logic "walk"'),
    ],
)
def test_a_broken_edit_is_told_once_and_the_old_graph_runs_on(project, file, old, new, message):
    project.start()
    before, path = dict(vars(project.logic)), getattr(project, file)
    assert project.edit(path, old, new) is None
    assert (project.watcher.poll(), project.stride()) == (None, 2)
    (said,) = project.said
    assert message in said
    assert said.endswith("The old graph runs on.")
    assert vars(project.logic) == before
    project.edit(path, new, old)
    assert project.said[-1] == "The files are back to what is running."
    project.edit(project.asset, "1.0", "3.0")
    assert project.stride() == 6


def test_logic_that_waited_for_its_asset_is_loaded_with_it(project):
    project.start()
    project.edit(project.module, "def walk", "def stroll")
    project.edit(
        project.asset, "logic: walk, config: {speed: 1", "logic: stroll, config: {speed: 4"
    )
    assert project.stride() == 8


def test_the_games_own_operator_still_fits_after_logic_is_run_again(project):
    move, body = project.logic.Move, project.logic.Body

    @tw.operator
    def own(move: move, body: tw.Write[body]) -> None:
        body.x -= move.speed

    project.start(operator=own)
    project.edit(project.module, "speed * 1", "speed * 7")
    assert (project.stride(), project.logic.Move) == (-7, move)


def test_a_linked_file_is_watched_even_before_it_exists(project):
    project.start()
    project.edit(
        project.asset, "layers:", "layers:\n  extra: {kind: tree, states: {L: {link: b.yaml}}}"
    )
    assert "there is no file b.yaml" in project.said[-1]
    linked = "{tickwise: 1, name: B, subtrees: {t: {states: {Inner: }}}}"
    project.asset.with_name("b.yaml").write_text(linked)
    project.watcher.poll()
    project.world.tick()
    assert project.actor.state("extra") == "L.Inner"


def test_a_missing_file_is_told_on_stderr(project, capsys):
    project.start()
    with project.world.watch() as watcher:
        project.module.unlink()
        assert watcher.poll() is None
    assert "walker_logic.py is gone" in capsys.readouterr().err


def test_a_watched_graph_gains_nothing_that_it_was_loaded_without(project):
    extras = """
class Health(tw.Context):
    hp: int = 5

class Twice(tw.Context):
    twice: float

@tw.derived
def double(body: Body, out: tw.Write[Twice]) -> None:
    out.twice = 2 * body.x

@tw.state
def fly(body: tw.Write[Body]) -> None:
    body.x += 10
"""
    project.module.write_text(LOGIC + extras)
    logic, world = importlib.reload(project.logic), tw.World()
    alone = world.add(logic.fly).spawn()
    whole = world.add(tw.load(logic.fly, logic), name="whole").spawn()
    project.watcher = world.watch(on_message=project.said.append)
    project.edit(project.module, "+= 10", "+= 20")
    world.tick()
    project.edit(project.module, "+= 20", "+= 300")
    world.tick()
    assert dict(alone.context) == {"x": 320}
    assert dict(whole.context) == {"x": 320, "twice": 640, "hp": 5}


@pytest.mark.parametrize(
    ("declared", "context"),
    [
        ("class Body(tw.Context):\n    x: float", ""),
        ("import enum\nclass Mood(enum.IntEnum):\n    CALM = 0", "x: 0.0, mood: Mood.CALM"),
    ],
)
def test_an_asset_that_uses_only_a_block_or_an_enum_is_watched(project, declared, context):
    project.module.write_text(f"import tickwise as tw\n{declared}")
    del sys.modules["walker_logic"]
    logic, project.world = importlib.import_module("walker_logic"), tw.World()
    states = "states: {A: {on_update: x += 1}}"
    project.asset.write_text(f"tickwise: 1\ncontext: {{{context}}}\n{states}")
    project.actor = project.world.add(tw.load(project.asset, logic)).spawn()
    project.watcher = project.world.watch(on_message=project.said.append)
    project.edit(project.asset, "+= 1", "+= 20")
    assert project.stride() == 20


def test_state_logic_alone_is_a_graph_to_reload():
    class Body(tw.Context):
        x: int = 0

    @tw.state
    def crawl(body: tw.Write[Body]) -> None:
        body.x += 1

    @tw.state
    def fly(body: tw.Write[Body]) -> None:
        body.x += 10

    bug = tw.World().add(crawl).spawn()
    bug.world.tick()
    bug.population.reload(fly)
    bug.world.tick()
    assert bug.context.x == 11
