"""Adding a folder of graphs, and giving signals and pauses to all of them."""

import runpy
from types import ModuleType

import pytest

import tickwise as tw

LOGIC = """\
import tickwise as tw

class Move(tw.Operation):
    speed: float

@tw.state
def shell(outbox: tw.Outbox) -> None:
    outbox.spawn("smoke")
    outbox.despawn()

@tw.state
def smoke() -> None: ...

@tw.state
def waves() -> None: ...

@tw.state
def cool() -> None: ...

@tw.state
def needs_config(speed: float) -> None: ...

@tw.state
def needs_an_operator(move: Move) -> None: ...
"""
FILES = {
    "gun.yaml": "tickwise: 1\nsignals: [fire, back]"
    "\nstates: {Idle: {logic: cool}, Hot: {on_enter: spawn(shell)}}"
    "\ntransitions: [{from: Idle, to: Hot, on: fire}, {from: Hot, to: Idle, on: back}]",
    "a menu.YML": "tickwise: 1\nname: menu\nsignals: [back]\nstates: {Shut: , Open: }"
    "\ntransitions: [{from: Shut, to: Open, on: back}]",
    "parts.yaml": "tickwise: 1\nsubtrees: {part: {states: {A: }}}",
    "moves.yaml": "tickwise: 1\nanimator: Moves\nlayers: {base: {states: {Idle: }}}",
    "settings.yaml": "volume: 3",
    "._gun.yaml": "tickwise: 1\n\0",
}


@pytest.fixture
def logic(tmp_path):
    for name, text in {**FILES, "logic.py": LOGIC}.items():
        (tmp_path / name).write_text(text)
    module = ModuleType("logic")
    vars(module).update(runpy.run_path(str(tmp_path / "logic.py")))
    return module


def test_it_adds_the_graphs_by_file_name_and_then_the_states_that_stand_alone(logic):
    world = tw.World()
    cast = world.add_all(logic)
    assert list(cast) == ["menu", "gun", "shell", "smoke", "waves"]
    with pytest.raises(tw.UnknownNameError, match='did you mean "gun"'):
        cast["Gun"]
    cast["gun"].spawn().signal("fire")
    world.advance(0.1)
    assert [len(each) for each in cast.values()] == [0, 1, 0, 1, 0]


def test_what_was_added_with_its_own_options_is_passed_over(logic, tmp_path):
    world = tw.World()
    world.add(tmp_path / "gun.yaml", logic=logic, name="cannon", inbox=2)
    world.add(logic.smoke, max_actors=5)
    assert list(world.add_all(tmp_path, logic)) == ["cannon", "smoke", "menu", "shell", "waves"]
    assert len(world.add_all(logic)) == 5


def test_its_limits_go_to_every_population(logic):
    world = tw.World()
    world.add_all(logic, max_actors=0)["shell"].spawn()
    with pytest.raises(tw.TickError, match="more than 0 actors"):
        world.tick()


def test_it_warns_of_a_spawn_and_of_an_operator_that_have_no_population(logic, tmp_path):
    @tw.operator
    def gravity() -> None: ...

    (tmp_path / "s.yaml").write_text("tickwise: 1\nname: Shell\nstates: {A: {logic: shell}}")
    with pytest.warns(RuntimeWarning) as caught:
        assert "shell" not in tw.World().add_all(logic, gravity)
    assert [(each.filename, str(each.message)) for each in caught] == [
        (
            __file__,
            'a spawn will fault: no population "shell" in this world: did you mean "Shell"?',
        ),
        (__file__, "no population runs gravity: before add_all, call world.add(graph, [gravity])"),
    ]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("tickwise: 1\nstates: {A: {logic: shel}}", ["unknown-logic", "unknown-logic"]),
        ("tickwize: 1\nstates: {A: }", ["unknown-version", "unknown-key"] * 2),
        ("tickwise: 1\nname: gun\nstates: {A: }", ["duplicate-name"]),
        ("tickwise: 1\nstates: {A: {on_update: Move.speed = 1}}", ["unconsumed-operation"]),
    ],
)
def test_after_a_mistake_nothing_is_added(logic, tmp_path, text, codes):
    for name in ("y.yaml", "z.yaml"):
        (tmp_path / name).write_text(text)
    world = tw.World()
    with pytest.raises(tw.CompileError) as caught:
        world.add_all(logic)
    assert [each.code for each in caught.value.diagnostics] == codes
    assert not world.populations


def test_it_says_where_it_looks(logic, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    for folder, words in ((empty, "there is no graph in"), (tmp_path / "gone", "is no folder")):
        with pytest.raises(tw.CompileError, match=words):
            tw.World().add_all(folder)
    with pytest.raises(TypeError, match=r"world\.add_all\(folder, logic\)"):
        tw.World().add_all([logic])
    with pytest.raises(ValueError, match=r"call world\.add_all"):
        tw.World().add(tmp_path, logic=logic)
    with pytest.raises(TypeError, match=r"give logic= to tw\.load"):
        tw.World().add(tw.load(logic.smoke), logic=logic)


def test_a_signal_goes_to_each_graph_that_has_it_or_else_to_none(logic):
    world = tw.World()
    cast = world.add_all(logic)
    gun, menu = cast["gun"].spawn(), cast["menu"].spawn()
    with pytest.raises(tw.UnknownNameError, match='did you mean "fire"'):
        world.signal("back", "fier")
    with pytest.raises(TypeError, match=r"signal\(\*pressed\)"):
        world.signal({"back"})
    world.signal()
    world.tick()
    assert (gun.state(), menu.state()) == ("Idle", "Shut")
    world.signal("back", "fire")
    world.tick()
    assert (gun.state(), menu.state()) == ("Hot", "Open")


def test_all_but_a_menu_stand_still_and_a_rewind_undoes_that(logic):
    world = tw.World()
    cast = world.add_all(logic)

    def running():
        return [name for name, each in cast.items() if not each.suspended]

    world.tick()
    for but, left in (
        (cast["menu"], ["menu"]),
        (["gun", cast["smoke"]], ["gun", "smoke"]),
        (None, []),
    ):
        world.suspend(but=but)
        assert running() == left
    world.tick()
    world.resume()
    assert running() == list(cast)
    world.rewind(2)
    assert running() == []
    world.rewind(1)
    with pytest.raises(tw.UnknownNameError, match='did you mean "menu"'):
        world.suspend(but="manu")
    with pytest.raises(TypeError, match=r"actor\.population"):
        world.suspend(but=cast["menu"].spawn())
    assert running() == list(cast)


def test_a_setting_that_a_world_lacks_is_warned_of_and_kept():
    world = tw.World()
    with pytest.warns(RuntimeWarning, match=r"population\.time_scale"):
        world.time_scale = 0.5
    assert (world.time_scale, hasattr(world, "suspended")) == (0.5, False)
