import warnings

import pytest

import tickwise as tw
from tests.explain.kit import lines, spawn, tick
from tickwise.api.reselection import ReselectionWarning


def tree(states, *transitions, **settings):
    text = f"""
    intents: {{hunger: 0.0, ammo: 0}}
    signals: [alarm]
    layers:
      brain:
        kind: tree
        states: {states}
        transitions: [{", ".join(transitions)}]
    """
    return spawn(text, **settings)


def test_when_nothing_can_be_selected_every_path_is_listed():
    bob = tree(
        """{Eat: {require: hunger > 0.5},
          Fight: {states: {Shoot: {require: ammo > 0}, Flee: {require: [ammo == 0, alarm]}}}}"""
    )
    assert lines(tick(bob, hunger=0.25).why()) == [
        "brain: no state is active, since nothing could be selected",
        "  no state was active, so it selected from the top: nothing could be selected",
        "    Eat: refused: hunger > 0.5 was false (hunger = 0.25)",
        "    Fight: nothing below it could be selected",
        "    Fight.Shoot: refused: ammo > 0 was false (ammo = 0)",
        "    Fight.Flee: refused: alarm was down",
    ]
    assert "Fight.Flee: refused: alarm was down" in bob.why("Flee")


def test_scores_are_shown_and_found_again_later():
    bob = tree("""{Day: {select: utility, states: {
          Eat: {score: hunger * 2}, Nap: {score: 0.5}, Read: {score: 0.5},
          Hunt: {score: 9, require: ammo > 0}}}, Night: }""")
    tick(bob, hunger=0.125, times=5)
    assert lines(bob.why("Eat")) == [
        "Day.Eat is not active: layer brain is in Day.Nap",
        "  no transition leads to it from Day.Nap",
        "  in tick 1, no state was active, so it selected from the top: Day.Nap",
        "    Day: selected",
        "    Day.Eat: passed over: it scored 0.25 (hunger * 2, hunger was 0.125); Nap scored 0.5",
        "    Day.Nap: selected: it scored 0.5",
        "    Day.Read: passed over: it scored 0.5; Nap scored the same and comes first",
        "    Day.Hunt: refused: ammo > 0 was false (ammo = 0)",
        "    Night: not reached: Day was tried first",
    ]
    (selection,) = bob.trace(1).layer().selections
    assert [each.score for each in selection.candidates] == [None, 0.25, 0.5, 0.5, None, None]


@pytest.mark.parametrize("select", ["random", "weighted"])
def test_a_draw_comes_out_as_it_did(select):
    bob = tree(f"{{Day: {{select: {select}, duration: 100ms, states: {{A: , B: , C: }}}}}}")
    drawn = [tick(bob).state() for _ in range(20)]
    assert len(set(drawn)) == 3
    assert [bob.trace(number).layer().after for number in range(1, 21)] == drawn
    assert f"{drawn[-1][-1]} was drawn" in bob.why()


def test_a_delay_is_followed_from_arming_to_firing():
    bob = tree("{A: , B: {require: ammo > 0}}", "{from: A, to: B, on: alarm, delay: 200ms}")
    assert str(tick(bob).why("A -> B")) == "alarm was down"
    assert str(tick(bob, "alarm").why("A -> B")) == "alarm was up, so its delay of 0.2s was armed"
    assert str(tick(bob).why("A -> B")) == "its delay was armed, and had 0.1s to run"
    assert bob.why("A -> B").transitions[0].delay == 0.1
    assert str(tick(bob).why("A -> B")) == (
        "its delay of 0.2s had run out, but B could not be selected: "
        "B was refused because ammo > 0 was false (ammo = 0)"
    )
    assert str(tick(bob, ammo=1).why("A -> B")) == "it fired: its delay of 0.2s had run out"


def test_a_delay_on_a_result_keeps_the_others_waiting():
    bob = tree(
        "{A: {duration: 100ms}, B: , C: }",
        "{from: A, to: B, on: succeeded, delay: 200ms}",
        "{from: A, to: C, on: completed}",
    )
    assert str(tick(bob).why("A -> B")) == "A succeeded, so its delay of 0.2s was armed"
    assert str(bob.why("A -> C")) == "A succeeded, but A -> B waits to take that up"
    assert str(tick(bob, times=2).why("A -> B")) == "it fired: its delay of 0.2s had run out"


def test_results_and_what_beats_them():
    bob = tree(
        "{Top: {states: {A: {duration: 200ms}}}, B: , C: , D: , E: }",
        "{from: Top, to: E, on: alarm}",
        "{from: A, to: B, on: succeeded}",
        "{from: A, to: C, on: failed}",
        "{from: A, to: D, on: alarm}",
    )
    assert str(tick(bob).why("A -> B")) == "it waits for a state to succeed, and none had completed"
    tick(bob, "alarm")
    assert str(bob.why("A -> B")) == (
        "Top.A succeeded, but A -> D beat it: a result is acted on only when nothing else fires"
    )
    assert str(bob.why("A -> C")) == "it waits for a state to fail, but Top.A succeeded"
    assert str(bob.why("A -> E")) == "alarm was up, but A -> D beat it: it leaves a deeper state"
    bob.world.rewind(1)
    assert tick(bob).trace().layer().switch.cause == "A -> B fired: Top.A succeeded"


def test_any_next_and_the_end_of_a_tree():
    bob = tree(
        "{A: {duration: 100ms}, B: {states: {One: , Two: }}}",
        "{from: A, to: next, on: succeeded}",
        "{from: any, to: B, when: ammo > 0}",
        "{from: B, to: failed, on: alarm}",
    )
    assert str(tick(bob).why("A -> next")) == "it fired: A succeeded"
    assert str(bob.why("A -> Two")) == "it fired: A succeeded, but B.One was selected"
    assert str(tick(bob).why("any -> B")) == 'B was active already, and "any" leaves that out'
    assert str(tick(bob, "alarm").why("B -> failed")) == "it fired: alarm was up"
    assert lines(bob.why())[0] == "brain: went from B.One to no state, and has failed"
    assert lines(tick(bob).why())[0] == "brain: the tree has failed, and stays ended"


def test_a_linked_subtree_is_explained_in_place():
    bob = spawn("""
    intents: {ammo: 0}
    subtrees:
      reload:
        parameters: {wanted: 1}
        states: {Fill: }
        transitions: [{from: Fill, to: succeeded, when: ammo >= wanted}]
    layers:
      brain:
        kind: tree
        states: {Prepare: {link: reload, config: {wanted: 6}}, Shoot: }
        transitions: [{from: Prepare, to: Shoot, on: succeeded}]
    """)
    assert str(tick(bob, ammo=2).why("Fill -> succeeded")) == "ammo >= wanted was false (ammo = 2)"
    tick(bob, ammo=6, times=2)
    assert str(bob.why("Prepare -> Shoot")) == "it fired: Prepare succeeded"


@pytest.mark.slow
def test_endless_reselection_is_reported_once(engine):
    bob = tree(
        "{Top: {states: {A: }}}", "{from: Top, to: A, when: ammo > 0}", engine=engine, history=0
    )
    bob.population.spawn_many(2000)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tick(bob, times=20)
        assert caught == []
        bob.population[1500].intents.ammo = 3
        tick(bob, times=700)
    (report,) = caught
    assert (report.category, report.filename.endswith("kit.py")) == (ReselectionWarning, True)
    assert str(report.message) == (
        "G #1501 has left Top.A and selected it again on each of the last 30 ticks, in layer "
        "brain: Top -> A fired: ammo > 0 was true (ammo = 3). To let it run, write "
        '"from: any", which skips an active target, or fire it "on" a signal.'
    )


def test_so_is_a_state_that_completes_at_once():
    bob = tree("{A: {tasks: [{logic: wait_until, config: {condition: ammo == 0}}]}}")
    with pytest.warns(ReselectionWarning, match="A succeeded and no transition took that up"):
        tick(bob, times=30)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ["held button", "two states", "no time", "suspended"])
def test_what_only_looks_like_it_is_not(case):
    bob = tree(
        "{A: , B: }",
        "{from: A, to: A, on: alarm}",
        "{from: A, to: B, when: ammo > 0}",
        "{from: B, to: A, when: ammo > 0}",
    )
    tick(bob, "alarm", times=25 if case == "held button" else 1)
    if case == "suspended":
        bob.suspend()
    bob.intents.ammo = int(case == "two states")
    bob.time_scale = 0 if case == "no time" else 1
    assert tick(bob, times=300).state() == "A"


def test_tasks_have_lifetimes_results_and_exits():
    @tw.task
    def hum() -> None:
        pass

    bob = spawn(
        """
        signals: [alarm]
        layers:
          brain:
            kind: tree
            states:
              Work:
                complete: all
                tasks:
                  - {logic: hum, background: true}
                  - {logic: wait, config: {seconds: 200ms}}
                  - {logic: wait, config: {seconds: 9s}}
            transitions: [{from: Work, to: Work, on: alarm}]
        """,
        [hum],
    )

    def tasks():
        listed = bob.trace().layer().tasks
        return [(t.name, t.result, t.started, t.finished, t.seconds, t.exit) for t in listed]

    tick(tick(bob, times=3), "alarm")
    assert tasks() == [
        ("hum", "running", 1, None, 0.4, "interrupted"),
        ("wait", "succeeded", 1, 2, 0.4, "completed"),
        ("wait#2", "running", 1, None, 0.4, "interrupted"),
        ("hum", "running", 4, None, 0.0, None),
        ("wait", "running", 4, None, 0.0, None),
        ("wait#2", "running", 4, None, 0.0, None),
    ]
    tick(bob, times=2)
    assert tasks()[1] == ("wait", "succeeded", 4, 6, 0.2, None)
    assert "hum of Work: running, started in tick 4, 0.2s old, background" in str(bob.trace())


def test_a_result_whose_delay_has_run_out_loses_by_priority_like_any_other():
    bob = spawn(
        """
        signals: [alarm]
        layers:
          brain:
            kind: tree
            states: {Work: {duration: 100ms}, Rest: , Flee: }
            transitions:
              - {from: Work, to: Rest, on: succeeded, delay: 200ms}
              - {from: Work, to: Flee, on: alarm, priority: 2}
        """
    )
    tick(tick(bob, times=2), "alarm")
    assert lines(bob.why("Work -> Rest")) == [
        "its delay had run out, but Work -> Flee beat it: its priority is 2, against 0"
    ]


def test_only_the_delay_that_holds_a_result_up_is_named():
    bob = spawn(
        """
        layers:
          brain:
            kind: tree
            states:
              Job: {duration: 200ms, states: {Step: {duration: 100ms}}}
              Next:
              Rest:
              Idle:
            transitions:
              - {from: Step, to: Next, on: succeeded, delay: 5s}
              - {from: Job, to: Rest, on: succeeded, delay: 1s}
              - {from: Job, to: Idle, on: succeeded}
        """
    )
    assert lines(tick(bob, times=2).why("Job -> Idle")) == [
        "Job succeeded, but Job -> Rest waits to take that up"
    ]
