"""`cooldown`, `enabled`, `buffer`, `for`, `carry` and bound durations, tick by tick."""

import math

import pytest

import tickwise as tw
from tests.engine.ways import through_the_sieve
from tests.runtime.kit import graph_of, populate, run
from tickwise.api.tools import executor_of
from tickwise.editor.debugger.predicates import Predicate
from tickwise.testing import Coverage

KINDS = pytest.mark.parametrize("kind", ["machine", "tree"])


def layer(kind, states, *transitions):
    listed = "".join(f"\n      - {{{each}}}" for each in transitions)
    return (
        "intents: {near: false, wait: 0.3}\nsignals: [a, b, c]\ncontext: {n: 0, t: 0.0}\n"
        f"layers:\n  main:\n    kind: {kind}\n    states: {{{states}}}\n    transitions:{listed}\n"
    )


def start(text, **options):
    _, actors = populate(text, **{"hz": 10, **options})
    return actors.spawn(key="hero")


def play(actor, script):
    """A letter is a tick with that signal, "+" and "-" one that sets `near`, and "." a plain one.

    Gives the first letter of the state after each tick.
    """
    states = ""
    for step in script:
        if step.isalpha():
            actor.signal(step)
        elif step in "+-":
            actor.intents.near = step == "+"
        actor.world.tick()
        states += actor.state().rpartition(".")[2][0]
    return states


DASH = (
    "Run: , Dash: {cooldown: 300ms}",
    "from: Run, to: Dash, on: a",
    "from: Dash, to: Run, on: b",
)


@KINDS
def test_a_cooldown_runs_from_the_exit(kind):
    hero = start(layer(kind, *DASH))
    assert play(hero, "a....baa") == "DDDDDRRR"
    assert "Dash is cooling down for 0.1 s more" in hero.why("Run -> Dash")
    assert play(hero, "ab.") == "DRR"
    assert "Dash is cooling down for 0.2 s more" in hero.why("Dash")
    hero.restart()
    assert play(hero, "a") == "D"


@KINDS
def test_a_group_cools_down_as_one_and_a_state_cannot_follow_itself(kind):
    hero = start(
        layer(
            kind,
            "Run: , Combo: {cooldown: $wait, states: {X: , Y: {cooldown: 1s}}}",
            "from: [Run, Y], to: X, on: a",
            "from: [X, Y], to: Y, on: c, do: n += 1",
            "from: Combo.*, to: Run, on: b",
        )
    )
    assert (play(hero, "acc"), hero.context.n) == ("XYY", 1)
    assert "Combo.Y is still active, and must cool down after it exits" in hero.why("Y -> Y")
    assert play(hero, "abaaa") == "XRRRX"


def test_a_tree_that_starts_again_passes_over_the_state_that_just_ended():
    states = "Shoot: {duration: 200ms, cooldown: 400ms}, Wait: {duration: 100ms}"
    assert play(start(layer("tree", states)), "." * 8) == "SWWWWSSW"


@KINDS
def test_a_paused_state_has_not_begun_to_cool_down(kind):
    stun = "from: any, to: Stun, on: c, push: true", "from: Stun, pop: true, after: 500ms"
    text = layer(kind, DASH[0] + ", Stun: ", *DASH[1:], *stun, "from: Stun, to: Dash, on: a")
    hero = start(text)
    assert play(hero, "aca") == "DSS"
    assert "Dash is still paused" in hero.why("Stun -> Dash")
    assert play(hero, "....baaa") == "SSSDRRRD"


@KINDS
def test_a_disabled_state_is_never_entered(kind):
    states = "Off: {enabled: false, states: {Inner: }}, Run: , End: "
    hero = start(layer(kind, states, "from: Run, to: Inner, on: a", "from: Run, to: End, on: b"))
    assert play(hero, ".a") == "RR"
    assert "Off is disabled" in hero.why("Run -> Inner")
    assert "Off is disabled" in hero.why("Inner")


def test_next_passes_over_a_disabled_state():
    states = "A: , B: {enabled: false}, C: , D: {enabled: false}"
    assert play(start(layer("tree", states, "from: [A, C], to: next, on: a")), ".aa") == "ACC"


COMBO = (
    "Idle: , X: , Y: ",
    "from: Idle, to: X, on: a",
    "from: X, to: Y, on: a, after: 400ms, buffer: 200ms",
    "from: X, to: Idle, after: 500ms",
    "from: Y, to: Idle, on: a, buffer: 1s",
)


@KINDS
@pytest.mark.parametrize(
    ("script", "states", "reason"),
    [
        ("a....", "XXXXX", "a was down, and its buffer of 0.2s was empty"),
        ("aa...", "XXXXX", "a was up 0.3s earlier, which is beyond its buffer of 0.2s"),
        ("a.a..", "XXXXY", "a was up 0.2s earlier, within its buffer of 0.2s"),
        ("a...a", "XXXXY", "a was up and 0.4s had passed"),
    ],
)
def test_a_buffered_signal_counts_once_while_it_is_recent(kind, script, states, reason):
    hero = start(layer(kind, *COMBO))
    assert play(hero, script) == states
    assert reason in hero.why("X -> Y")
    assert play(hero, "..") == ("YY" if "Y" in states else "II")


@KINDS
def test_a_press_during_a_stun_counts_after_it(kind):
    stun = "from: Run, to: Stun, on: c, push: true", "from: Stun, pop: true, after: 300ms"
    hero = start(
        layer(kind, "Run: , Stun: , Jump: ", *stun, "from: Run, to: Jump, on: a, buffer: 0.2")
    )
    assert play(hero, "c.a") == "SSS"
    assert hero.trace().losses == ()
    assert play(hero, "..") == "RJ"


ALERT = (
    "Alert: {states: {X: , Y: }}, Calm: , Stun: ",
    "from: Alert.*, to: Calm, when: not near, for: 400ms",
    "from: X, to: Y, on: a",
    "from: Alert.*, to: Stun, on: c, push: true",
    "from: Stun, pop: true",
)


@KINDS
@pytest.mark.parametrize(
    ("script", "states"),
    [("....", "XXXC"), ("...+-...", "XXXXXXXC"), (".a..", "XYYC"), ("..c.....", "XXSXXXXC")],
)
def test_a_condition_must_hold_in_every_tick_in_which_a_source_is_active(kind, script, states):
    guard = start(layer(kind, *ALERT))
    assert play(guard, script[:-1]) == states[:-1]
    assert "near was false, but that had held for only 0.3s of 0.4s" in guard.why("Calm")
    assert play(guard, script[-1]) == "C"
    assert "near was false and that had held for 0.4s" in guard.why("Calm")


@KINDS
def test_firing_starts_the_count_again(kind):
    hero = start(layer(kind, "A: ", "from: A, to: A, when: near, for: $wait, do: n += 1"))
    play(hero, "+" * 10)
    assert hero.context.n == 3


@KINDS
@pytest.mark.parametrize("hz", [30, 60, 144])
def test_a_loop_that_carries_runs_equally_often_at_any_rate(kind, hz):
    gun = start(layer(kind, "A: ", "from: A, to: A, after: 110ms, carry: true, do: n += 1"), hz=hz)
    run(gun.world, 10 * hz)
    assert (gun.context.n, gun.seconds()) == (90, pytest.approx(0.1))
    gun.world.tick(0.5)
    run(gun.world, hz)
    assert gun.context.n == 104


@KINDS
def test_time_spent_waiting_for_a_condition_is_not_carried(kind):
    states = "A: , G: {on_update: t = seconds, states: {B: }}"
    text = layer(kind, states, "from: A, to: B, after: 150ms, when: near, carry: true")
    prompt, late = start(text), start(text)
    assert (play(prompt, "+."), prompt.seconds()) == ("AB", 0.05)
    assert "0.05s was carried over" in prompt.why("A -> B")
    assert (play(prompt, "."), prompt.context.t) == ("B", 0.15)
    assert (play(late, "..+"), late.seconds()) == ("AAB", 0.0)


@KINDS
@pytest.mark.parametrize(
    "way",
    [
        "after: $wait",
        "window: {seconds: [$wait, 1h]}",
        "when: not near, for: $wait",
        "when: progress >= 1",
        "window: {progress: [0.99, 1]}",
    ],
)
@through_the_sieve()
def test_a_duration_follows_its_field(kind, way):
    text = layer(kind, "A: {duration: $wait}, B: ", f"from: A, to: B, {way}")
    # Enough actors that the Python engine sifts them.
    world, actors = populate(text, hz=10)
    actors.spawn_many(600)
    actors.intents.wait[:] = [-1.0, 0.0, 0.1, 0.3, math.inf, math.nan] * 100
    counts = []
    for _ in range(4):
        world.tick()
        counts.append(sum(actor.is_in("B") for actor in actors))
    assert counts == [300, 300, 400, 400]


def test_progress_and_why_use_the_bound_duration():
    hero = start(layer("machine", "A: {duration: $wait}, B: ", "from: A, to: B, after: $wait"))
    hero.intents.wait = 0.8
    play(hero, "..")
    assert hero.progress() == 0.25
    assert hero.why("A -> B").text == "only 0.2s of 0.8s had passed"
    assert hero.why("A -> B").transitions[0].checks[0].text == "after $wait"


def test_a_bound_delay_is_read_when_it_is_armed():
    hero = start(layer("tree", "A: , B: ", "from: A, to: B, on: a, delay: $wait"))
    assert play(hero, "a") == "A"
    hero.intents.wait = 9.0
    assert play(hero, "...") == "AAB"


def test_minutes_and_hours():
    hero = start(
        layer("machine", "A: , B: ", "from: A, to: B, after: 1.5min", "from: B, to: A, after: 2 h")
    )
    states = []
    for dt in (89, 1, 7199, 1):
        hero.world.tick(dt)
        states.append(hero.state())
    assert states == ["A", "B", "B", "A"]


EVERYTHING = (
    "Run: , Dash: {cooldown: 500ms}, Jump: , Calm: ",
    "from: Run, to: Dash, on: a",
    "from: Dash, to: Run, after: 150ms, carry: true",
    "from: Run, to: Jump, on: b, after: 400ms, buffer: 300ms",
    "from: Jump, to: Run",
    "from: [Run, Jump], to: Calm, when: near, for: 1s",
)


@KINDS
@pytest.mark.parametrize("cut", range(1, 12, 2))
def test_timers_outlast_a_save_and_an_edit(kind, cut, tmp_path):
    script, text = "a+.ab..a.....", layer(kind, *EVERYTHING)
    expected = play(start(text), script)
    assert expected == "DDRRRRJRRRRRC"
    hero = start(text)
    before = play(hero, script[:cut])
    seconds = hero.seconds()
    hero.world.save(tmp_path / "slot.json")
    edited = text.replace("Dash: {cooldown: 500ms}", "G: {states: {Dash: {cooldown: 500ms}}}")
    edited = edited.replace(
        "transitions:", "transitions:\n      - {from: Calm, to: Run, when: n > 0, for: 2s}"
    )
    hero.population.reload(graph_of("Test", edited))
    assert (hero.seconds(), before + play(hero, script[cut:])) == (seconds, expected)
    hero.world.restore(tmp_path / "slot.json")
    assert before + play(hero, script[cut:]) == expected


WATCH = """
    signals: [a, b, c]
    context: {early: false, late: false, t: 0.0}
    layers:
      first:
        states: {Look: {on_update: early = in_state(door.Open)}}
      door:
        kind: %s
        states:
          Shut:
          Open: {tags: [drafty], states: {Ajar: , Wide: {tags: loud}}}
          Stuck:
        transitions:
          - {from: Shut, to: Ajar, on: a}
          - {from: Ajar, to: Wide, on: a}
          - {from: Open.*, to: Stuck, on: c, push: true}
          - {from: Stuck, pop: true, on: c}
          - {from: any, to: Shut, when: seconds(Open) >= 0.4, do: t = seconds(Open)}
      last:
        states: {Look: {on_update: late = has_tag(drafty)}, Wince: }
        transitions:
          - {from: Look, to: Wince, when: has_tag(loud) and b}
"""


@KINDS
def test_layers_see_each_other_as_of_the_last_commit(kind):
    door, seen = start(WATCH % kind), []
    for signal in "baacbcbb":
        door.signal(signal)
        door.world.tick()
        seen.append((door.has_tag("drafty"), door.context.early, door.context.late))
        assert door.population.has_tag("drafty").tolist() == [seen[-1][0]]
        if len(seen) == 5:
            assert "has_tag(loud) was false (door was in Stuck)" in door.why("Look -> Wince")
    now, early, late = ("".join(str(int(x)) for x in column) for column in zip(*seen, strict=True))
    assert (now, early, late) == ("01100110", "00110011", "00110011")
    assert (door.state("door"), door.context.t, door.state("last")) == ("Shut", 0.4, "Wince")
    assert not door.has_tag("loud", layer="first")
    with pytest.raises(tw.UnknownNameError, match='did you mean "drafty"'):
        door.has_tag("draughty")


@KINDS
def test_an_event_is_buffered_like_a_signal(kind):
    text = layer(kind, "A: , B: ", "from: A, to: B, on: knock, after: 300ms, buffer: 200ms")
    door = start(text + "events: [{event: knock, signal: c}]")
    door.send("knock")
    assert play(door, "...") == "AAB"
    assert "knock arrived 0.2s earlier" in door.why("A -> B")


def test_coverage_does_not_ask_for_what_is_disabled():
    ways = "from: A, to: B, on: a", "from: A, to: Off, on: b", "from: Off, to: A"
    _, actors = populate(layer("machine", "A: , B: , Off: {enabled: false}", *ways))
    coverage = Coverage(actors)
    assert (list(coverage.states), list(coverage.transitions)) == (["A", "B"], ["A -> B"])


def test_a_breakpoint_can_ask_about_states_and_tags():
    door = start(WATCH % "machine")
    executor, held = executor_of(door.population), []
    predicate = Predicate("has_tag(drafty) and not in_state(door.Wide)", executor.layout)
    for signal in "baa":
        door.signal(signal)
        door.world.tick()
        rows = executor.store.snapshot().records
        held += predicate.holds(rows, rows).tolist()
    assert held == [False, True, False]


def test_all_the_keys_together_run_natively():
    watching = "from: Calm, to: Run, when: in_state(Calm) and seconds(Calm) > 1, after: $wait"
    hero = start(layer("machine", *EVERYTHING, watching), engine="native")
    assert play(hero, "a+.ab..a" + "." * 16) == "DDRRRRJRRRRR" + "C" * 11 + "R"
