"""Each case goes through both forms of save, and through a reload."""

from enum import IntEnum

import numpy as np
import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import busy_town, edit_save, empty_town, run, world_of
from tickwise.asset import Document

OLD = """
context: {hp: 3}
layers:
  main:
    states:
      Calm: {states: {Idle: , Wander: }}
      Done:
    transitions:
      - {from: Idle, to: Wander}
      - {from: Wander, to: Done, after: 1s}
"""


@pytest.fixture(params=["slot.json", "slot.sav", "reload"])
def carry(request, tmp_path):
    """Takes a world to a new graph, and gives the report. The actor's key is "a"."""

    def carry(world, text, logic=None, operators=(), **choices):
        (population,) = world.populations.values()
        graph = tw.loads(text if "tickwise:" in text else "tickwise: 1\nname: Test\n" + text, logic)
        if request.param == "reload":
            return world, population.reload(graph, operators, **choices)
        world.save(tmp_path / request.param)
        other = tw.World(hz=world.hz)
        other.add(graph, operators, inbox=64).on_fault(lambda actor: None)
        return other, other.restore(tmp_path / request.param, **choices)

    return carry


def wandering(text=OLD, logic=None, ticks=31, **fields):
    """In OLD, it is half-way through Wander."""
    world, population = world_of(text, logic)
    population.spawn(key="a", **fields)
    run(world, ticks)
    return world


def messages(report):
    return [change.message for change in report]


def ticks_until(world, state):
    return next(n for n in range(1, 200) if world.tick() or world.actor("a").is_in(state))


def test_a_renamed_state_that_keeps_its_id_resumes(carry):
    text = OLD.replace("Wander", "Patrol").replace("Patrol: ", "Patrol: {id: Wander}")
    world, report = carry(wandering(), text)
    assert messages(report) == ["state Calm.Wander of layer main is now Calm.Patrol"]
    assert (world.actor("a").state(), ticks_until(world, "Done")) == ("Calm.Patrol", 30)


def test_a_state_that_was_moved_by_hand_is_found_by_name(carry):
    text = OLD.replace("Idle: , Wander: }}", "Idle: }}\n      Busy: {states: {Wander: }}")
    world, report = carry(wandering(), text)
    assert [change.kind for change in report] == ["moved"]
    assert (world.actor("a").state(), ticks_until(world, "Done")) == ("Busy.Wander", 30)


def test_a_new_parent_takes_its_childs_time_and_is_not_entered(carry):
    parent = "Busy: {on_enter: hp = 0, on_update: t = seconds, states: {Wander: }}"
    text = OLD.replace("Wander: }}", parent + "}}").replace("hp: 3", "hp: 3, t: 0.0")
    world, _ = carry(wandering(), text)
    world.tick()
    assert (world.actor("a").context.hp, world.actor("a").context.t) == (3, 31 / 60)


def test_a_leaf_that_has_gained_children_enters_the_first(carry):
    text = OLD.replace("Wander: ", "Wander: {on_enter: hp = 0, states: {A: {on_enter: hp += 1}}}")
    world, _ = carry(wandering(), text.replace("to: Wander", "to: A").replace("m: Wander", "m: A"))
    world.tick()
    assert (world.actor("a").state(), world.actor("a").context.hp) == ("Calm.Wander.A", 4)


def test_a_state_that_waits_to_be_entered_still_does(carry):
    world, _ = carry(wandering(ticks=1), OLD.replace("Wander: ", "Wander: {on_enter: hp = 9}"))
    world.tick()
    assert world.actor("a").context.hp == 9


LOST = OLD.replace("Wander", "Roam").replace("Roam: ", "Roam: {on_enter: hp += 10}")
LOST = LOST.replace("Calm: {", "Calm: {on_enter: hp += 100, ")


def test_a_lost_state_is_an_error_that_changes_nothing(carry):
    world = wandering()
    before = world.checksum()
    with pytest.raises(tw.MigrationError, match=r"Calm.Wander of layer main no longer.*fallback="):
        carry(world, LOST)
    assert (world.checksum(), ticks_until(world, "Done")) == (before, 30)


def test_a_lost_state_that_nobody_is_in_does_not_matter(carry):
    world, report = carry(wandering(ticks=70), LOST)
    assert (world.actor("a").state(), messages(report)) == ("Done", [])


@pytest.mark.parametrize(
    "fallback",
    ["Roam", {"Wander": "Roam"}, {"Calm": "Calm.Roam", "main": "Done"}, {"main": "Roam"}],
    ids=range(4),
)
def test_a_fallback_is_entered_below_the_states_that_stay(carry, fallback):
    world, report = carry(wandering(), LOST, fallback=fallback)
    assert [change.kind for change in report] == ["replaced"]
    world.tick()
    actor = world.actor("a")
    assert (actor.state(), actor.context.hp, actor.seconds()) == ("Calm.Roam", 13, 1 / 60)


def test_the_fallback_initial_starts_the_layer_again(carry):
    world, _ = carry(wandering(), LOST, fallback="initial")
    assert world.actor("a").state() == "Calm.Idle"
    world.tick()
    assert world.actor("a").context.hp == 103


def test_a_misspelt_fallback(carry):
    with pytest.raises(tw.MigrationError, match='did you mean "Roam"'):
        carry(wandering(), LOST, fallback="Rom")
    with pytest.raises(TypeError, match="fallback is the name"):
        carry(wandering(), LOST, fallback=True)


def test_a_migration_function_moves_states_and_fields(carry):
    def migrate(actor):
        assert (actor.population, actor.id, actor.key) == ("Test", 1, "a")
        actor.fields["health"] = actor.fields.pop("hp") * 10
        actor.states["main"] = {"Calm.Wander": "Roam"}[actor.states["main"]]

    world, _ = carry(wandering(), LOST.replace("hp", "health"), migrate=migrate)
    assert (world.actor("a").state(), world.actor("a").context.health) == ("Calm.Roam", 30)


@pytest.mark.parametrize(
    ("migrate", "message"),
    [
        (lambda actor: actor.fields.update(hq=1), '"hq", which is not a field'),
        (lambda actor: actor.fields.update(hp=0.5), "cannot set hp: expected int"),
        (lambda actor: actor.states.update(mian="Idle"), 'did you mean "main"'),
        (lambda actor: actor.states.update(main="Idel"), 'did you mean "Idle"'),
    ],
)
def test_a_migration_function_that_gets_it_wrong(carry, migrate, message):
    with pytest.raises(tw.MigrationError, match=message):
        carry(wandering(), OLD, migrate=migrate)


def test_fields_and_layers_come_and_go(carry):
    old = OLD.replace("hp: 3", "hp: 3, old: 1") + "  gone: {states: {A: }}\n"
    new = OLD.replace("hp: 3", "hp: 0.0, mana: 5") + "  fresh: {states: {B: {on_enter: mana = 6}}}"
    world, report = carry(wandering(old, hp=7), new)
    assert messages(report) == [
        "context old was removed",
        "context hp went from int to float",
        "context mana was added, as 5",
        "layer gone was removed",
        "layer fresh was added, and starts from the beginning",
    ]
    actor = world.actor("a")
    assert (repr(actor.context.hp), actor.context.mana) == ("7.0", 5)
    assert (ticks_until(world, "Done"), actor.context.mana) == (30, 6)


FIELDS = "intents: {fear: 0.0}\nparameters: {rank: {type: int}}" + OLD


def test_renamed_fields_keep_their_values(carry):
    world = wandering(FIELDS, hp=7, rank=2)
    world.actor("a").intents.fear = 0.5
    document = Document.loads("tickwise: 1\nname: Test\n" + FIELDS)
    for old, new in [("hp", "life"), ("life", "health"), ("rank", "grade"), ("fear", "dread")]:
        document.rename_field(old, new)
    world, report = carry(world, document.text)
    assert messages(report) == [
        "intent fear is now dread",
        "parameter rank is now grade",
        "context hp is now health",
    ]
    actor = world.actor("a")
    assert (actor.intents.dread, actor.parameters.grade, actor.context.health) == (0.5, 2, 7)
    assert ticks_until(world, "Done") == 30


def test_a_waiting_request_follows_a_renamed_field(carry):
    world = wandering(ticks=1)
    (population,) = world.populations.values()

    @population.on_enter("Wander")
    def ask(actor):
        if actor.key == "a":
            actor.context.hp = 8
            population.spawn(key="b", hp=9)

    world.tick()
    world, report = carry(world, OLD.replace("hp: 3", "life: {default: 3, aliases: [hp]}"))
    world.tick()
    assert messages(report) == ["context hp is now life"]
    assert [world.actor(key).context.life for key in "ab"] == [8, 9]


def test_a_field_that_is_saved_under_its_own_name_ignores_its_aliases(carry):
    text = OLD.replace("hp: 3", "hp: 3, life: {default: 1, aliases: [hp]}")
    world = wandering(text, ticks=1, hp=7, life=5)
    (population,) = world.populations.values()
    population.on_enter("Wander")(lambda actor: population.spawn(key="b", hp=9))
    world.tick()
    world, report = carry(world, text)
    world.tick()
    assert (messages(report), [world.actor(key).context.life for key in "ab"]) == ([], [5, 1])


def test_a_new_required_parameter_needs_a_value(carry):
    text = "parameters: {rank: {type: int}}" + OLD
    with pytest.raises(tw.MigrationError, match="rank has no default"):
        carry(wandering(), text)
    world, _ = carry(wandering(), text, migrate=lambda actor: actor.fields.update(rank=2))
    assert world.actor("a").parameters.rank == 2


def with_field(kind, default):
    """A graph whose context has `value`, of this type."""
    block = type("Data", (tw.Context,), {"__annotations__": {"value": kind}, "value": default})

    def look(data) -> None:
        pass

    look.__annotations__["data"] = block
    return "layers: {main: {states: {Idle: {logic: look}}}}", [tw.state(look)]


Before = IntEnum("Mode", {"WALK": 0, "RUN": 1, "FLY": 2, "SWIM": 3})
After = IntEnum("Mode", {"RUN": 0, "WALK": 1, "SOAR": 2})


@pytest.mark.parametrize(
    ("old", "value", "new", "expected"),
    [
        ((np.uint8, 0), 200, (int, 0), 200),
        ((bool, False), True, (int, 0), 1),
        ((np.float32, 0.0), 0.1, (float, 0.0), float(np.float32(0.1))),
        ((float, 0.0), 2.0, (int, 0), 2),
        ((tw.Array[int], (0, 0)), (1, 2), (tw.Array[float], (9.0,) * 3), (1.0, 2.0, 9.0)),
        ((Before, Before.WALK), Before.RUN, (After, After.WALK), After.RUN),
        ((Before, Before.WALK), Before.FLY, (After, After.WALK), After.SOAR),
        ((Before, Before.WALK), Before.SWIM, (After, After.WALK), None),
        ((int, 0), 300, (np.uint8, 0), None),
        ((int, 0), -1, (np.uint32, 0), None),
        ((float, 0.0), 2.5, (int, 0), None),
        ((float, 0.0), 1e300, (np.float32, 0.0), None),
        ((float, 0.0), 1.0, (tw.Array[float], (0.0,)), None),
    ],
)
def test_a_type_changes_and_no_value_is_lost_in_silence(carry, old, value, new, expected):
    world = wandering(*with_field(*old), ticks=1, value=value)
    if expected is None:
        with pytest.raises(tw.MigrationError, match="cannot hold the value of 1 actor"):
            carry(world, *with_field(*new))
        return
    world, report = carry(world, *with_field(*new))
    assert repr(world.actor("a").context.value) == repr(expected)
    assert [change.kind for change in report] == ["converted"]


class Out(tw.Context):
    seen: float = 0.0


@tw.state
class Count:
    class Notes(tw.Memory):
        n: int = 0

    def update(self, notes: Notes) -> None:
        notes.n += 1


@tw.state(aliases=["Count"])
class Tally:
    class Notes(tw.Memory):
        bonus: float = 0.5
        n: float = 0.0

    def update(self, notes: Notes, out: tw.Write[Out]) -> None:
        notes.n += 1
        out.seen = notes.n + notes.bonus


def test_memory_follows_an_alias_and_new_memory_starts_at_its_default(carry):
    text = "layers: {main: {states: {Idle: {logic: NAME}}}}"
    world = wandering(text.replace("NAME", "Count"), Count, ticks=4)
    world, _ = carry(world, text.replace("NAME", "Tally"), Tally)
    world.tick()
    assert world.actor("a").context.seen == 5.5


def test_a_machine_becomes_a_tree_and_back(carry):
    world, _ = carry(wandering(), OLD.replace("  main:\n", "  main:\n    kind: tree\n"))
    assert world.actor("a").seconds() == 0.5
    world, _ = carry(world, OLD)
    assert ticks_until(world, "Done") == 30


def test_a_stopped_actor_stays_out_of_a_new_layer(carry):
    world = wandering()
    world.actor("a").stop()
    world, _ = carry(world, OLD + "  fresh: {states: {B: }}")
    assert (world.actor("a").state("main"), world.actor("a").state("fresh")) == (None, None)


def test_a_graph_that_now_draws_numbers_gets_the_streams_of_a_spawn(carry):
    tree = "  luck: {kind: tree, states: {Top: {select: random, states: {A: , B: , C: }}}}"
    world, population = world_of(OLD, seed=5)
    fresh, others = world_of(OLD + tree, seed=5)
    population.spawn_many(20), others.spawn_many(20)
    world, _ = carry(world, OLD + tree)
    assert run(world, 2) == run(fresh, 2)


def test_new_states_shift_every_index_and_nothing_else(carry):
    shifted = town.TEXT.replace(
        "    states:\n      Calm:", "    states:\n      Spare:\n      Calm:"
    )
    shifted = shifted.replace("      Day:\n", "      Night: {require: threat < -1}\n      Day:\n")
    shifted = shifted.replace("  body:\n", "  body:\n    initial: Calm\n")
    world, report = carry(busy_town()[0], shifted, town, [town.motor])
    assert not report
    born_so = busy_town(text=shifted)[0]
    assert world.checksum() == born_so.checksum()
    assert run(world, 60) == run(born_so, 60)


def test_a_lease_goes_with_the_state_that_held_it(carry):
    world = busy_town()[0]
    assert len(world.leases("Bench").holders()) == 3
    text = town.TEXT.replace("Sit", "Rest")
    world, report = carry(world, text, town, [town.motor], fallback="Call")
    assert world.leases("Bench").holders() == {}
    assert messages(report)[-1].endswith("gave up lease Bench")


def test_mail_requests_and_shared_data_that_have_no_place_are_reported(carry):
    text = "tickwise: 1\nname: Town\nlayers: {body: {states: {Idle: }}}"
    world, report = carry(busy_town()[0], text, fallback="initial")
    assert [change.message for change in report if not change.population] == [
        "event Shout was dropped (2 in flight): no graph has it any more",
        "shared Weather.gusts was removed",
        'a waiting request to set was dropped: there is no field "hit"',
        'a waiting request to send was dropped: there is no event "Shout"',
    ]
    world.tick()
    assert world.actor("medic").state() == "Idle"


def test_populations_are_matched_by_name_and_then_by_graph(tmp_path):
    world, people = busy_town()
    world.save(tmp_path / "slot.sav")
    other, extras = world_of(OLD)
    extras.spawn()
    other.add(people.graph, [town.motor], name="villagers")
    report = other.restore(tmp_path / "slot.sav")
    assert "world: population Town is now villagers" in str(report)
    assert (len(extras), other.actor("ann").population.name) == (0, "villagers")


def test_derived_fields_are_rebuilt_only_when_something_was_adapted(carry):
    world, people = empty_town()
    people.spawn(key="a").context.x = 4.0
    world, _ = carry(world, town.TEXT, town, [town.motor])
    assert world.actor("a").context.far == 0.0
    world, _ = carry(world, town.TEXT + "context: {extra: 0}", town, [town.motor])
    assert world.actor("a").context.far == 8.0


class Steps(tw.Memory):
    count: int = 0


class Walked(tw.Context):
    steps: int = 0


@tw.task
def pace(steps: Steps, walked: tw.Write[Walked], stride: int, shown: bool = False) -> None:
    steps.count += stride
    if shown:
        walked.steps = steps.count


TASKS = """
layers:
  m:
    kind: tree
    states: {A: {complete: any, tasks: [%s]}, B: }
    transitions: [{from: A, to: B, on: succeeded}]
"""
SHORT = "{logic: wait, config: {seconds: 100ms}, background: true}"
LONG = "{logic: wait, config: {seconds: 1s}}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([SHORT, LONG], [LONG]),
        ([SHORT, LONG], [LONG, SHORT]),
        ([SHORT, SHORT, LONG], [SHORT, LONG]),
        ([LONG, SHORT], [SHORT, LONG, SHORT]),
        ([SHORT, LONG.replace("1s", "9s")], [LONG]),
    ],
)
def test_a_task_never_takes_the_result_of_a_sibling(carry, before, after):
    world, _ = carry(wandering(TASKS % ", ".join(before), ticks=30), TASKS % ", ".join(after))
    run(world, 29)
    assert world.actor("a").state() == "A"
    run(world, 2)
    assert world.actor("a").state() == "B"


@pytest.mark.parametrize(
    ("before", "after", "steps"),
    [
        ([1, 10], [10], 10 * 5),
        ([10, 1], [1, 10], 10 * 5),
        ([10], [1, 10], 10 * 5),
        ([1, 10], [1, 20], 10 * 4 + 20),
        ([10, 1], [1, 20], 10 * 4 + 20),
        ([1, 10], [20], 20),
    ],
)
def test_memory_follows_its_task(carry, before, after, steps):
    def text(strides):
        task = "{logic: pace, config: {stride: %d, shown: %s}}"
        return TASKS % ", ".join(task % (stride, stride > 1) for stride in strides)

    world, _ = carry(wandering(text(before), [pace], ticks=4), text(after), [pace])
    world.tick()
    assert world.actor("a").context.steps == steps


@pytest.mark.parametrize(("after", "state"), [(["calm"], "A"), (["calm", "hit"], "B"), ([], "A")])
def test_an_armed_delay_follows_its_transition(carry, after, state):
    def text(signals):
        arrows = ", ".join(f"{{from: A, to: B, on: {each}, delay: 100ms}}" for each in signals)
        layer = f"{{kind: tree, states: {{A: , B: }}, transitions: [{arrows}]}}"
        return f"signals: [hit, calm]\nlayers: {{m: {layer}}}"

    world = wandering(text(["hit", "calm"]), ticks=2)
    world.actor("a").signal("hit")
    world.tick()
    world, _ = carry(world, text(after))
    run(world, 10)
    assert world.actor("a").state() == state


def test_a_save_that_lists_no_owners_gives_no_result_to_a_task_that_may_be_another(tmp_path):
    wandering(TASKS % f"{SHORT}, {LONG}", ticks=30).save(tmp_path / "old.json")
    edit_save(tmp_path / "old.json", lambda save: save["populations"][0].pop("owners"))
    world, _ = world_of(TASKS % LONG)
    assert "task wait#2 of state A was removed" in str(world.restore(tmp_path / "old.json"))
    world.tick()
    assert world.actor("a").state() == "A"


def test_new_logic_does_not_inherit_the_progress_of_the_old(carry):
    @tw.state
    def done(progress: tw.Progress) -> None:
        progress.value = 1.0

    @tw.state
    def slow(progress: tw.Progress) -> None:
        progress.value += 0.25

    text = "layers: {m: {states: {A: {logic: %s}}}}"
    world, _ = carry(wandering(text % "done", [done]), text % "slow", [slow])
    world.tick()
    assert world.actor("a").progress() == 0.25
