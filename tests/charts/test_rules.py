"""The rules of a chart, one example each."""

import pytest

import tickwise as tw
from tests.charts.kit import after, begun, text_of
from tests.charts.logic import Pay
from tickwise.testing import Coverage, assert_path

TRAIL = "context: {trail: {type: int, up_to: 32}, n: 0}"


def test_events_are_taken_one_by_one_then_signals_as_declared_then_timers():
    actor = begun(
        """
        states: {A: }
        transitions:
          - {from: A, after: 100ms, do: trail.append(6)}
          - {from: A, on: alpha, do: trail.append(5)}
          - {from: A, on: zulu, do: trail.append(4)}
          - {from: A, on: one, do: [trail.append(1), raise inner]}
          - {from: A, on: inner, do: trail.append(2)}
          - {from: A, on: two, do: trail.append(3)}
        """,
        f"signals: [zulu, alpha]\n{TRAIL}",
    )
    actor.signal("alpha")
    actor.signal("zulu")
    after(actor, "one", "two", "one", dt=0.1)
    after(actor, dt=0.1)
    assert list(actor.context.trail) == [1, 2, 3, 1, 2, 4, 5, 6]


@pytest.mark.parametrize(
    ("on", "taken"),
    [
        ("door", ["door", "door.open", "door.open.slowly"]),
        ("door.*", ["door", "door.open", "door.open.slowly"]),
        ("door.open", ["door.open", "door.open.slowly"]),
        ("[doorbell, door.open.slowly]", ["door.open.slowly", "doorbell"]),
        ('"*"', ["door", "door.open", "door.open.slowly", "doorbell", "a b"]),
    ],
)
def test_a_name_matches_the_events_that_begin_with_its_parts(on, taken):
    actor = begun(f"states: {{A: }}\ntransitions: [{{from: A, on: {on}, do: n += 1}}]", TRAIL)
    heard = []
    for name in ["door", "door.open", "door.open.slowly", "doorbell", "a b"]:
        actor.context.n = 0
        after(actor, name)
        heard += [name] * actor.context.n
    assert heard == taken


def test_a_broadcast_reaches_each_chart_once_under_the_name_that_it_knows():
    world, body = tw.World(), "states: {A: }\ntransitions: [{from: A, on: %s, do: n += 1}]"
    graphs = [tw.loads(text_of(body % on, TRAIL)) for on in ('[a.b, "*"]', "a", '"*"', "b")]
    actors = [world.add(graph, name=f"p{at}").spawn() for at, graph in enumerate(graphs)]
    world.broadcast("a.b.c")
    world.tick(0)
    assert [actor.context.n for actor in actors] == [1, 1, 1, 0]


def test_a_signal_is_not_sent_as_an_event():
    actor = begun("states: {A: }\ntransitions: [{from: A, on: hit}]", "signals: [hit]")
    with pytest.raises(tw.UnknownNameError, match="use signal"):
        actor.send("hit")


def test_a_deferred_event_keeps_its_fields_and_goes_before_newer_ones(engine):
    actor = begun(
        """
        states:
          Busy: {defer: Pay}
          Idle: {on_enter: trail.append(0)}
        transitions:
          - {from: Busy, to: Idle, on: free}
          - {from: Idle, on: Pay, do: trail.append(Pay.amount)}
        """,
        TRAIL,
        Pay,
        engine,
    )
    after(actor, Pay(3), Pay(4))
    after(actor, "free", Pay(5))
    assert list(actor.context.trail) == [0, 3, 4, 5]


def test_a_parallel_state_completes_when_all_its_regions_have():
    actor = begun("""
        states:
          Quest:
            parallel: true
            states:
              Key: {states: {Lost: , Found: {final: true}}}
              Map: {states: {Torn: , Whole: {final: true}}}
          Won: {final: true}
        transitions:
          - {from: Lost, to: Found, on: key}
          - {from: Torn, to: Whole, on: map}
          - {from: Quest, to: Won, on: completed}
          - {from: any, to: Quest, on: again}
    """)
    assert (after(actor, "map"), actor.state()) == (["Lost", "Whole"], "Quest")
    assert actor.population.counts() == {"Quest.Key.Lost": 1, "Quest.Map.Whole": 1}
    assert (after(actor, "key", "again"), actor.status()) == (["Won"], tw.SUCCEEDED)


class Move(tw.Operation):
    speed: float = 0.0


@tw.state
async def wind_up() -> None:
    await tw.wait(0.2)


def test_scripts_operations_tags_and_other_layers_work_with_regions(engine):
    speeds = []

    @tw.operator
    def watch(actor: tw.Actor, move: Move) -> None:
        speeds.append(move.speed)

    text = text_of("""
        states:
          Alive:
            parallel: true
            states:
              Arms:
                states: {Ready: {logic: wind_up, on_update: Move.speed = 2.0}, Struck: {tags: hot}}
              Legs: {on_update: Move.speed = 1.0}
        transitions: [{from: Ready, to: Struck, on: completed, do: emit(cheer)}]
    """)
    text += """
  mood: {states: {Calm: , Proud: }, transitions: [{from: Calm, to: Proud, when: has_tag(hot)}]}
  mind:
    kind: tree
    states: {Wait: , Join: {require: in_state(main.Legs)}}
    transitions: [{from: Wait, to: Join, on: cheer}]
"""
    world, seen = tw.World(hz=10, engine=engine), []
    actor = world.add(tw.loads(text, [wind_up, Move]), [watch]).spawn()
    for _ in range(3):
        world.tick()
        seen.append([actor.has_tag("hot"), *actor.states("mood"), *actor.states("mind")])
    assert seen == [[False, "Calm", "Wait"], [True, "Calm", "Wait"], [True, "Proud", "Join"]]
    assert speeds == [2.0, 2.0, 1.0]
    assert actor.states("main") == ["Alive.Arms.Struck", "Alive.Legs"]


def test_a_stop_exits_only_what_was_entered_and_a_restart_forgets_history():
    body = """
        initial: Back
        states:
          P:
            parallel: true
            on_exit: trail.append(3)
            states:
              Back: {history: deep}
              A: {on_exit: trail.append(2), states: {A1: , A2: }}
              B: {on_exit: [trail.append(1), raise late]}
        transitions: [{from: A1, to: A2, on: go}]
    """
    actor = begun(body, TRAIL)
    fresh = actor.population.spawn()
    assert fresh.states() == ["P.A.A1", "P.B"]
    fresh.stop()
    after(actor, "go")
    actor.stop()
    assert [list(each.context.trail) for each in (fresh, actor)] == [[], [1, 2, 3]]
    assert actor.states() == []
    actor.restart()
    assert after(actor) == ["A1", "B"]


def test_a_loop_is_a_fault_that_names_it_and_drops_the_tick(engine):
    actor = begun(
        """
        states: {A: , B: , C: }
        transitions:
          - {from: A, to: B, on: go}
          - {from: B, to: C, do: raise back}
          - {from: C, to: B, on: back}
        """,
        engine=engine,
    )
    with pytest.raises(tw.TickError, match=r"10,000 steps .* in the loop B -> C; C -> B: give"):
        after(actor, "go")
    assert actor.states() == ["A"]


@pytest.mark.parametrize(
    ("state", "problem"),
    [
        ("{defer: go}", "more than 16 events are waiting"),
        ("{on_update: 'send(go, after=60)'}", "more than 16 events have been sent"),
    ],
)
def test_a_full_queue_is_a_fault(state, problem):
    actor = begun(f"states: {{A: {state}}}")
    for _ in range(16 if "defer" in state else 15):
        after(actor, "go")
    with pytest.raises(tw.TickError, match=problem):
        after(actor, "go")


def test_listeners_hear_every_step_of_a_long_tick_for_every_actor(engine):
    body = "states: {A: }\ntransitions: [{from: A, to: A, when: n < 300, do: n += 1}]"
    world, heard = tw.World(engine=engine), []
    actors = world.add(tw.loads(text_of(body, TRAIL)))
    actors.on_enter(lambda actor: heard.append(actor.id))
    for start in (299, 0, 298):
        actors.spawn(n=start)
    world.tick()
    assert heard == [1] * 2 + [2] * 301 + [3] * 3


def test_a_tick_of_no_length_takes_input_and_moves_no_clock():
    actor = begun("""
        states: {A: , B: , C: }
        transitions: [{from: A, to: B, on: go}, {from: B, to: C, after: 1ms}]
    """)
    assert after(actor, "go") == after(actor) == ["B"]
    assert (actor.world.ticks, actor.world.time, actor.seconds()) == (3, 0, 0)


class Order(tw.Event):
    dish: str = ""
    table: tw.Vec2 = tw.Vec2(0, 0)


def test_each_actor_of_a_crowd_does_what_it_would_do_alone(engine):
    """A crowd goes through other code: a sieve for its machines, and threads."""
    head = "context: {dish: {type: str}, spot: {type: Vec2}}"
    text = text_of(
        """
        states:
          Open:
            parallel: true
            states:
              Cook: {states: {Busy: {logic: wind_up, defer: Order}, Free: }}
              Door: {states: {Ajar: , Shut: {despawn: true}}}
        transitions:
          - {from: Busy, to: Free, on: completed}
          - from: Free
            to: Busy
            on: Order
            do: [dish = Order.dish, spot += Order.table, 'log("made", dish)']
          - {from: Ajar, to: Shut, on: close}
        """,
        head,
    )
    text += "  bell: {states: {Mute: , Rung: }, transitions: [{from: Mute, to: Rung, "
    text += "when: in_state(Free)}]}"
    graph, seen = tw.loads(text, [wind_up, Order]), []
    for count in (3, 200):
        world = tw.World(hz=10, engine=engine, **({"threads": 2} if engine == "native" else {}))
        *_, other, last = world.add(graph).spawn_many(count)
        last.send(Order("soup", (1, 2)))
        last.send(Order("pie", (3, 4)))
        other.send("close")
        for _ in range(5):
            world.tick()
            seen.append((last.context.dish, other.population[0].state("bell"), other.alive))
        assert last.context.spot == (4, 6)
    assert [dish for dish, *_ in seen] == ["", "soup", "soup", "pie", "pie"] * 2
    assert [bell for _, bell, _ in seen] == ["Mute", "Mute", "Rung", "Rung", "Rung"] * 2
    assert not any(alive for *_, alive in seen)


def test_paths_and_coverage_understand_regions_histories_and_transitions_that_stay():
    actor = begun("""
        states:
          Idle:
          Busy:
            parallel: true
            states:
              Back: {history: deep}
              Left: {states: {L1: , L2: }}
              Right: {states: {R1: , R2: }}
        transitions:
          - {from: Idle, to: Back, after: 100ms}
          - {from: L1, to: L2, after: 100ms}
          - {from: R1, after: 100ms}
          - {from: R1, to: R2, after: 200ms}
          - {from: L2, to: Idle, after: 300ms}
    """)
    coverage = Coverage(actor.population)
    assert assert_path(actor, ["Idle", "R1", "R2", "Idle"]) == 5
    assert str(coverage) == "8 of 8 states, 5 of 5 transitions"


def test_a_chart_of_many_states_and_events_finds_its_transitions_as_a_small_one_does():
    states = ", ".join(f"S{at}: " for at in range(80))
    ring = "".join(f"{{from: S{at}, to: S{(at + 1) % 80}, on: e{at}}}, " for at in range(80))
    others = "{from: S3, to: S40}, {from: Ring, to: Out, on: [e0, e1]}"
    actor = begun(
        f"states: {{Ring: {{states: {{{states}}}}}, Out: }}\ntransitions: [{ring}{others}]"
    )
    seen = [after(actor, event) for event in ("e0", "e5", "e1.x", "e2", "e40", "e1")]
    assert seen == [["S1"], ["S1"], ["S2"], ["S40"], ["S41"], ["Out"]]
