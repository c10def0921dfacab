"""After a long run of ticks in which only rows change, whatever the game does still counts."""

import gc
import sys
import weakref
from types import SimpleNamespace

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, run
from tickwise.api.tools import executor_of

HISTORY = 3
OWN = ("tickwise.api", "tickwise.sim")
TEXT = """
intents: {pace: 1.0}
signals: [poked]
context: {x: 0.0, divisor: 1}
layers:
  main:
    states:
      Walk: {logic: blow, on_update: x += pace / divisor, on_exit: x += 0.5}
      Rest:
    transitions:
      - {from: Walk, to: Rest, on: poked}
      - {from: Rest, to: Walk, after: 50ms}
"""
# A graph that has events needs more than one call for a tick, even in a quiet one.
WITH_EVENTS = TEXT + "events: [{event: Poke, signal: poked}]\n"


class Poke(tw.Event):
    pass


class Sky(tw.Shared):
    wind: float = 0.0
    gusts: tw.Array[float] = tw.array([0.0])


class Drift(tw.Context):
    y: float = 0.0


@tw.state
def blow(sky: Sky, drift: tw.Write[Drift], tick: tw.Tick) -> None:
    drift.y += sky.wind + sky.gusts[0] + tick.dt * tick.number


def graph(text=TEXT):
    return graph_of("Walker", text, [Poke, blow] if "Poke" in text else [blow])


def write_column(world, actor, heard):
    actor.population.context.x[:] = 7.0


def listen(world, actor, heard):
    actor.population.on_enter("Rest")(lambda _: heard.append(world.ticks))
    actor.signal("poked")


def write_array(world, actor, heard):
    world.shared(Sky).gusts[0] = 4.0


def preview(world, actor, heard):
    with world.preview(world.ticks - 2):
        heard.append(actor.context.x)
        with pytest.raises(tw.BusyError):
            world.tick()


def reload(world, actor, heard):
    actor.population.reload(graph(TEXT.replace("+=", "-=")))


CHANGES = {
    "nothing": lambda world, actor, _: None,
    "signal": lambda world, actor, _: actor.signal("poked"),
    "array": write_array,
    "preview": preview,
    "scale": lambda world, actor, _: setattr(actor.population, "time_scale", 0.5),
    "scale one": lambda world, actor, _: setattr(actor, "time_scale", 0.5),
    "despawn": lambda world, actor, _: actor.population[0].despawn(),
    "rewind one": lambda world, actor, _: actor.rewind(world.ticks - 2),
    "context": lambda world, actor, _: setattr(actor.context, "x", -3.0),
    "column": write_column,
    "fault": lambda world, actor, _: setattr(actor.context, "divisor", 0),
    "shared": lambda world, actor, _: setattr(world.shared(Sky), "wind", 2.0),
    "send": lambda world, actor, _: actor.send("Poke"),
    "spawn": lambda world, actor, _: actor.population.spawn_many(40),
    "suspend": lambda world, actor, _: actor.population.suspend(),
    "stop": lambda world, actor, _: actor.stop(),
    "dt": lambda world, actor, _: world.tick(0.5),
    "rewind": lambda world, actor, _: world.rewind(world.ticks - 2),
    "resimulate": lambda world, actor, _: world.resimulate(world.ticks - 2),
    "add": lambda world, actor, _: world.add(graph(), name="more").spawn(),
    "reload": reload,
    "listen": listen,
}


CASES = [
    pytest.param(text, name, id=f"{name}, {len(text) > len(TEXT)}")
    for text in (TEXT, WITH_EVENTS)
    for name in CHANGES
    if name != "send" or text is WITH_EVENTS
]


def walkers(text=TEXT, history=HISTORY):
    world = tw.World(history=history)
    return world, world.add(graph(text)).spawn_many(3)[1]


def play(text, change, is_quiet):
    (world, actor), heard, seen = walkers(text), [], []
    actor.population.on_fault(lambda *_: heard.append("fault"))
    for step in range(8 * HISTORY):
        if step == 4 * HISTORY:
            change(world, actor, heard)
        actor.intents.pace = float(step)
        if not is_quiet:
            actor.context.divisor = actor.context.divisor
        world.tick()
        seen.append((world.checksum(), world.oldest_tick, actor.state(), actor.context.x))
        if step in (4 * HISTORY, 4 * HISTORY + 2, 8 * HISTORY - 1):
            for tick in range(world.oldest_tick, world.ticks + 1):
                seen.append(world.checksum(tick))
    return seen, heard


def is_short(world):
    """Runs a tick. Whether the world's own code made only one call on its way to the step."""
    calls = []

    def note(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith(OWN):
            calls.append(frame.f_code.co_name)

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        world.tick()
    finally:
        sys.setprofile(before)
    return len(calls) == 2


def becomes_short(world):
    run(world, 3 * HISTORY)
    return is_short(world)


@pytest.mark.parametrize(("text", "change"), CASES)
def test_a_change_counts_as_it_would_among_busy_ticks(text, change):
    quiet, busy = (play(text, CHANGES[change], is_quiet) for is_quiet in (True, False))
    assert quiet == busy


@pytest.mark.parametrize(
    "change", sorted(CHANGES.keys() - {"nothing", "signal", "send", "spawn", "resimulate"})
)
def test_a_change_leaves_the_short_path_and_later_ticks_return_to_it(change):
    world, actor = walkers()
    faults(actor.population)
    assert becomes_short(world)
    CHANGES[change](world, actor, [])
    assert not is_short(world)
    assert becomes_short(world) == (change != "listen")


def test_intents_signals_questions_and_rollbacks_stay_on_the_short_path():
    world, actor = walkers()
    assert becomes_short(world)
    actor.intents.pace = 2.0
    actor.signal("poked")
    assert world.checksum(world.ticks - 1) != world.checksum()
    world.resimulate(world.ticks - 2)
    assert (actor.state(), actor.context.x) == ("Walk", 3 * HISTORY + 1)
    assert is_short(world)
    assert actor.state() == "Rest"


def test_a_spawn_and_mail_for_others_leave_the_short_path_for_a_while():
    world, actor = walkers()
    assert becomes_short(world)
    born = actor.population.spawn()
    assert not is_short(world)
    assert becomes_short(world)
    assert born.context.x == 3 * HISTORY + 2
    other = world.add(graph(WITH_EVENTS), name="others").spawn()
    run(world, 3 * HISTORY)
    other.send("Poke")
    world.tick()
    assert (other.state(), born.context.x) == ("Rest", 6 * HISTORY + 3)


def test_a_listener_hears_all_between_two_runs_of_short_ticks():
    world, actor = walkers()
    assert becomes_short(world)
    heard, began = [], world.ticks

    @actor.population.on_enter("Rest")
    def note(_):
        heard.append(world.ticks - began)

    for _ in range(2):
        actor.signal("poked")
        run(world, 10)
    actor.population.remove_listener(note)
    assert heard == [2, 12]
    assert becomes_short(world)


def test_a_recording_has_every_tick_between_two_runs_of_short_ticks(tmp_path):
    world, actor = walkers()
    assert becomes_short(world)
    with world.record(tmp_path / "walk.twr"):
        for step in range(3 * HISTORY):
            actor.intents.pace = float(step)
            assert not is_short(world)
    recording = tw.Recording(tmp_path / "walk.twr", logic=[blow])
    recording.verify()
    assert recording.seek(world.ticks).checksum() == world.checksum()
    assert becomes_short(world)


@pytest.mark.parametrize("history", [0, 1, 150])
def test_history_of_any_length_holds_the_same_ticks(history):
    (world, actor), sums = walkers(history=history), []
    for step in range(2 * history + 20):
        actor.intents.pace = float(step)
        world.advance(1 / 60)
        sums.append(world.checksum())
        assert world.oldest_tick == max(0, world.ticks - history)
    kept = range(world.oldest_tick, world.ticks + 1)
    assert [world.checksum(tick) for tick in kept] == sums[-history - 1 :]


def test_faults_in_a_short_tick_drop_their_own_actors_alone():
    world = tw.World(history=HISTORY)
    text = TEXT.replace("pace / divisor", "[x += 1, x += 1 / pace]").replace("x += [", "[")
    text = text.replace("{pace: 1.0}", "{pace: 1}")
    first, second = (world.add(graph(text), name=name) for name in ("first", "second"))
    actors = [*first.spawn_many(4), second.spawn()]
    assert becomes_short(world)
    x = actors[0].context.x
    actors[0].intents.pace = actors[2].intents.pace = 0
    with pytest.raises(tw.TickError):
        world.tick()
    assert [actor.context.x - x for actor in actors] == [0, 2, 0, 2, 2]
    assert [bool(actor.fault) for actor in actors] == [True, False, True, False, False]
    assert actors[2].fault.error.__context__ is None
    world.rewind(world.ticks - 1)
    assert [(actor.context.x, actor.fault) for actor in actors] == [(x, None)] * 5


def test_an_operator_can_ask_for_things_in_a_quiet_tick_but_cannot_tick():
    refusals = []

    @tw.operator
    def breed(actor: tw.Actor, tick: tw.Tick) -> None:
        if tick.number == 10:
            actor.population.spawn()
            with pytest.raises(tw.BusyError) as refusal:
                actor.world.tick()
            refusals.append(str(refusal.value))

    world, counts = tw.World(history=HISTORY), []
    actors = world.add(graph(), [breed])
    actors.spawn()
    for _ in range(12):
        world.tick()
        counts.append(len(actors))
    assert counts == [1] * 10 + [2] * 2
    assert refusals == ["cannot tick inside a tick: do it once that is over"]
    world.rewind(10)
    world.tick()
    assert len(actors) == 2


def test_the_fields_of_an_actor_cannot_be_replaced():
    _, actor = walkers()
    for name in ("intents", "context", "signals"):
        with pytest.raises(AttributeError, match=name):
            setattr(actor, name, {})


def test_fields_that_the_game_holds_follow_a_reload():
    world = tw.World()
    actor = world.add(graph()).spawn()
    intents, context = actor.intents, actor.context
    intents.pace, context.x = 2.0, 5.0
    assert (intents.pace, context.x) == (2.0, 5.0)
    text = TEXT.replace("{pace:", "{first: 9.0, pace:").replace("{x:", "{w: 4.0, x:")
    actor.population.reload(graph(text))
    for pace in (3.0, 4.0):
        intents.pace = pace
        world.tick()
    assert (intents.first, context.w, context.x) == (9.0, 4.0, 12.0)
    actor.despawn()
    with pytest.raises(tw.StaleActorError):
        _ = context.x


def test_a_handle_follows_its_row_when_rows_grow_shift_and_change_their_layout():
    world, actor = walkers()
    population = actor.population
    reordered = TEXT.replace("{pace:", "{first: 9.0, pace:").replace(
        "  Walk:", "  Nap:\n      Walk:"
    )
    moves = [
        lambda: population.spawn_many(100),
        lambda: (population[0].despawn(), population.intents.pace),
        lambda: population.reload(graph(reordered)),
    ]
    for pace, move in enumerate(moves, 2):
        actor.signal("poked")
        world.tick()
        for _ in range(2):
            actor.intents.pace = 1.0
            assert actor.state() == "Rest"
        move()
        for _ in range(2):
            actor.intents.pace = float(pace)
            assert (actor.intents.pace, actor.state()) == (pace, "Rest")
        place = population.ids.tolist().index(actor.id)
        assert (population.intents.pace != 1.0).nonzero()[0].tolist() == [place]
        run(world, 5)
        assert actor.state() == "Walk"


def test_an_intent_that_is_set_often_is_still_checked():
    world = tw.World()
    text = "intents: {n: 0, on: false, x: 0.0}\nlayers: {main: {states: {A: }}}"
    actor = world.add(graph_of("Test", text)).spawn()
    intents = actor.intents
    for n in range(3):
        intents.n, intents.on, intents.x = n, True, 0.5
    with pytest.raises(ValueError, match="cannot set intent n: int holds"):
        intents.n = 1 << 63
    for name, value in [("n", 0.5), ("on", 2), ("x", "1")]:
        with pytest.raises(TypeError, match=f"cannot set intent {name}: expected"):
            setattr(intents, name, value)
    with pytest.raises(AttributeError, match='no intent "m"'):
        intents.m = 1
    world.tick()
    with world.preview(1), pytest.raises(tw.BusyError):
        intents.x = intents.x + 1
    assert dict(intents) == {"n": 2, "on": True, "x": 0.5}
    actor.despawn()
    with pytest.raises(tw.StaleActorError):
        intents.n = 3


def test_logic_runs_once_in_a_short_tick_whatever_it_raises():
    class EmptyError(Exception):
        def __len__(self):
            return 0

    @tw.state
    def fail(drift: tw.Write[Drift], tick: tw.Tick) -> None:
        drift.y += 1.0
        if tick.number == 10:
            raise EmptyError

    world = tw.World(history=HISTORY)
    actor = world.add(fail).spawn()
    heard = faults(actor.population)
    run(world, 12)
    assert (len(heard), actor.context.y) == (1, 9.0)


def test_a_flag_of_the_game_called_replaying_does_not_make_input_of_what_logic_asks():
    class Order(tw.Intent):
        halt: bool = False

    @tw.state
    def obey(order: Order) -> None:
        if order.halt:
            actor.suspend()

    world, network = tw.World(history=HISTORY), SimpleNamespace(replaying=False)
    actor = world.add(obey).spawn()
    for tick in range(1, 11):
        actor.intents.halt = tick == 9
        if not network.replaying:
            world.tick()
    assert actor.suspended
    world.resimulate(7, lambda _: setattr(actor.intents, "halt", False))
    assert not actor.suspended


def test_a_run_that_has_ended_keeps_nothing_of_a_graph_that_was_replaced():
    world, actor = walkers()
    assert becomes_short(world)
    old = weakref.ref(executor_of(actor.population))
    reload(world, actor, [])
    world.tick(0.5)
    gc.collect()
    assert old() is None
