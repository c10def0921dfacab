import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run, tick_of_reaching

NESTED = """
    signals: [deep, again, every, out]
    layers:
      main:
        switch: {switch}
        states:
          Start:
          Outer:
            states:
              First:
              Inner: {{states: {{One: , Two: }}}}
        transitions:
          - {{from: Start, to: Two, on: deep}}
          - {{from: Two, to: Two, on: again}}
          - {{from: any, to: Two, on: every}}
          - {{from: Outer.*, to: Start, on: out}}
"""


def after(world, actor, signal, heard):
    heard.clear()
    if signal:
        actor.signal(signal)
    world.tick()
    return heard


def test_a_deep_target_skips_the_initial_children(engine):
    world, actors = populate(NESTED.format(switch="next_tick"), engine=engine)
    bob, heard = actors.spawn(), moves(actors)
    assert (bob.state(), heard) == ("Start", [])
    assert after(world, bob, "deep", heard) == ["+Start", "-Start"]
    assert bob.state() == "Outer.Inner.Two"
    assert after(world, bob, None, heard) == ["+Outer", "+Outer.Inner", "+Outer.Inner.Two"]
    assert [name for name in ("Outer", "First", "One", "Two") if bob.is_in(name)] == [
        "Outer",
        "Two",
    ]
    assert after(world, bob, "out", heard) == ["-Outer.Inner.Two", "-Outer.Inner", "-Outer"]


def test_any_leaves_the_active_state_alone_and_a_self_loop_restarts_it(engine):
    world, actors = populate(NESTED.format(switch="same_tick"), engine=engine)
    bob, heard = actors.spawn(), moves(actors)
    after(world, bob, "deep", heard)
    assert heard == ["+Start", "-Start", "+Outer", "+Outer.Inner", "+Outer.Inner.Two"]
    assert after(world, bob, "every", heard) == []
    assert bob.seconds() == 1 / 60
    assert after(world, bob, "again", heard) == ["-Outer.Inner.Two", "+Outer.Inner.Two"]
    assert bob.seconds() == 0


TIMER = "layers: {{main: {{states: {{A: , B: }}, transitions: [{{from: A, to: B, {when}}}]}}}}"


@pytest.mark.parametrize(
    ("wait", "hz", "tick"),
    [
        ("0.1s", 60, 6),
        ("2s", 60, 120),
        ("300s", 60, 18_000),
        ("2s", 165, 330),
        ("100s", 59.94, 5994),
    ],
)
def test_a_wait_ends_on_exactly_its_tick(wait, hz, tick):
    world, actors = populate(TIMER.format(when=f"after: {wait}"), hz=hz)
    assert tick_of_reaching(world, actors.spawn(), "B") == tick


def test_a_long_tick_cannot_jump_a_window():
    world, actors = populate(TIMER.format(when="window: {seconds: [1, 1.1]}"))
    bob = actors.spawn()
    world.tick(5.0)
    assert bob.state() == "B"


@pytest.mark.parametrize(("press", "state"), [(11, "A"), (12, "B"), (24, "B"), (25, "A")])
def test_a_progress_window_is_half_open(press, state):
    world, actors = populate("""
        signals: [go]
        layers:
          main:
            states: {A: {duration: 0.5s}, B: }
            transitions: [{from: A, to: B, on: go, window: {progress: [0.4, 0.8]}}]
    """)
    bob = actors.spawn()
    run(world, press - 1)
    bob.signal("go")
    world.tick()
    assert bob.state() == state


def test_a_signal_raised_on_entry_is_heard_on_every_entry(engine):
    world, actors = populate(
        """
        signals: [jump, land]
        layers:
          main:
            states: {Ground: , Air: {on_enter: signal(land)}}
            transitions:
              - {from: Ground, to: Air, on: jump}
              - {from: Air, to: Ground, on: land}
        """,
        engine=engine,
    )
    bob, changes = actors.spawn(), []
    actors.on_transition(lambda actor, change: changes.append(str(change)))
    for _ in range(2):
        bob.signal("jump")
        run(world, 3)
    assert changes == ["Ground -> Air", "Air -> Ground"] * 2


def test_a_layer_sees_the_others_as_of_the_last_commit(engine):
    world, actors = populate(
        """
        signals: [mine]
        context: {early: 0, late: 0, saw_early: 0, saw_late: 0, saw_signal: false}
        layers:
          one: {states: {A: {on_update: [early += 1, saw_late = late, signal(mine)]}}}
          two: {states: {B: {on_update: [late += 1, saw_early = early, saw_signal = mine]}}}
        """,
        engine=engine,
    )
    bob = actors.spawn()
    run(world, 3)
    assert (
        repr(bob.context) == "context(early=3, late=3, saw_early=2, saw_late=2, saw_signal=False)"
    )


class Move(tw.Operation):
    speed: float = 0.0
    turn: float = 9.0


class Seen(tw.Context):
    speed: float = 0.0
    turn: float = 0.0


@tw.operator
def note_move(move: Move, seen: tw.Write[Seen]) -> None:
    seen.speed, seen.turn = move.speed, move.turn


def test_depth_beats_the_order_of_writing(engine):
    world, actors = populate(
        """
        signals: [leave]
        layers:
          main:
            states:
              Parent:
                on_exit: [Move.speed = 1.0, Move.turn = 1.0]
                states: {Child: {on_update: Move.speed = 2.0}}
              Other:
            transitions: [{from: Child, to: Other, on: leave}]
        """,
        [Move, note_move],
        engine,
        [note_move],
    )
    bob = actors.spawn()
    world.tick()
    assert (bob.context.speed, bob.context.turn) == (2.0, 9.0)
    bob.signal("leave")
    world.tick()
    assert (bob.context.speed, bob.context.turn) == (2.0, 1.0)
    world.tick()
    assert (bob.context.speed, bob.context.turn) == (0.0, 9.0)


def test_no_text_of_the_asset_reaches_the_source():
    @tw.state
    def greet(text: str = "") -> None:
        print(text)

    graph = tw.loads(
        """
tickwise: 1
name: Zebra
intents: {yak: 0}
signals: [walrus]
layers:
  vole:
    states:
      Urchin: {logic: greet, config: {text: "'); import os; ('\\ntapir"}}
      Shrew: {id: "\\"\\"\\"\\nquail"}
    transitions: [{from: Urchin, to: Shrew, on: walrus, when: yak > 0}]
""",
        logic=[greet],
    )
    source = graph.source().lower()
    assert "call_greet(" in source
    words = ["zebra", "yak", "walrus", "vole", "urchin", "shrew", "tapir", "quail", "import"]
    assert [word for word in words if word in source] == []


@pytest.mark.parametrize("condition", ["__import__('os').getcwd()", "open('made', 'w')", "x.y"])
def test_a_condition_is_never_run_as_python(condition, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(tw.CompileError):
        populate(TIMER.format(when=f'when: "{condition}"'))
    assert list(tmp_path.iterdir()) == []
