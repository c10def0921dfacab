import sys
from collections import Counter

import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run, tick_of_reaching

LOGIC = sys.modules[__name__]
ENTER, UPDATE, EXIT = "enter", "update", "exit"


class Call(tw.Event):
    task: int = 0
    role: int = 0
    why: int = 0


class Count(tw.Memory):
    updates: int = 0


@tw.task
class Job:
    name: int = 0
    updates: int = 1000

    def enter(self, outbox: tw.Outbox) -> None:
        outbox.emit(Call(self.name, 0))

    def update(self, count: Count, outbox: tw.Outbox) -> tw.Result | None:
        outbox.emit(Call(self.name, 1))
        count.updates += 1
        return tw.SUCCEEDED if count.updates == self.updates else None

    def exit(self, why: tw.Exit, outbox: tw.Outbox) -> None:
        outbox.emit(Call(self.name, 2, why))


def tree(text, engine="python"):
    return populate(f"signals: [go, other]\nlayers:\n  main:\n    kind: tree{text}", LOGIC, engine)


def calls(population):
    heard = []

    @population.on_event(Call)
    def note(actor, call):
        words = [(ENTER, UPDATE, EXIT)[call.role], str(call.task)]
        heard.append(" ".join([*words, tw.Exit(call.why).name] if call.why else words))

    return heard


THREE_DEEP = """
    states:
      Top:
        tasks: [{logic: Job, config: {name: 1}}]
        states:
          Middle:
            tasks: [{logic: Job, config: {name: 2}}]
            states:
              Leaf:
                complete: all
                tasks:
                  - {logic: Job, config: {name: 3, updates: 1}}
                  - {logic: Job, config: {name: 4}}
      Away:
    transitions: [{from: Top, to: Away, on: go}]
"""


def test_leaving_a_parent_gives_each_task_one_exit_leaf_first(engine):
    world, actors = tree(THREE_DEEP, engine)
    bob, heard = actors.spawn(), calls(actors)
    world.tick()
    assert heard == [f"{role} {task}" for role in (ENTER, UPDATE) for task in (1, 2, 3, 4)]
    heard.clear()
    bob.signal("go")
    run(world, 3)
    assert heard == [
        *("update 1", "update 2", "update 4"),
        *("exit 4 INTERRUPTED", "exit 3 COMPLETED", "exit 2 INTERRUPTED", "exit 1 INTERRUPTED"),
    ]


def test_a_despawn_stops_every_task(engine):
    world, actors = tree(THREE_DEEP, engine)
    bob = actors.spawn()
    world.tick()
    heard = calls(actors)
    bob.despawn()
    assert heard == [f"exit {task} STOPPED" for task in (4, 3, 2, 1)]


def test_a_result_belongs_to_one_activation(engine):
    world, actors = tree(
        """
    states:
      A: {tasks: [{logic: Job, config: {updates: 2}}]}
      B: {tasks: [Job]}
      C:
    transitions: [{from: A, to: B, on: go}, {from: B, to: C, on: succeeded}]
    """,
        engine,
    )
    bob = actors.spawn()
    world.tick()
    bob.signal("go")
    run(world, 5)
    assert bob.state() == "B"


def test_a_shorter_delay_that_is_armed_later_fires_first(engine):
    world, actors = tree(
        """
    states: {Start: , Slow: , Quick: }
    transitions:
      - {from: Start, to: Slow, delay: 8s}
      - {from: Start, to: Quick, on: go, delay: 4s}
    """,
        engine,
    )
    bob = actors.spawn()
    run(world, 59)
    bob.signal("go")
    assert tick_of_reaching(world, bob, "Quick") == 300


@pytest.mark.parametrize(
    ("select", "scores", "shares"),
    [
        ("weighted", (1, 3, 0), {"P.A": 0.25, "P.B": 0.75}),
        ("weighted", (0, 0, -1), {"P.A": 1 / 3, "P.B": 1 / 3, "P.C": 1 / 3}),
        ("utility", (0, 0, 0), {"P.A": 1}),
        ("utility", (-2, -1, -1), {"P.B": 1}),
    ],
)
def test_scores(select, scores, shares):
    children = ", ".join(f"{name}: {{score: {n}}}" for name, n in zip("ABC", scores, strict=True))
    world, actors = tree(f"\n    states: {{P: {{select: {select}, states: {{{children}}}}}}}")
    actors.spawn_many(4000)
    world.tick()
    found = {state: count / 4000 for state, count in Counter(actors.counts()).items()}
    assert found == pytest.approx(shares, abs=0.03)


def test_a_tree_with_nothing_to_select_tries_again_and_one_that_ends_stays_ended():
    world, actors = tree("""
    states: {A: {require: go}}
    transitions: [{from: A, to: failed, on: other}]
    """)
    bob, heard = actors.spawn(), moves(actors)
    world.tick()
    assert (bob.state(), bob.status()) == (None, tw.Result.RUNNING)
    for signal in ("go", "other", "go"):
        bob.signal(signal)
        world.tick()
    assert (bob.state(), bob.status(), heard) == (None, tw.FAILED, ["+A", "-A"])
