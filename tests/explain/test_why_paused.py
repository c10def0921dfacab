import pytest

from tests.explain.kit import lines, spawn, tick

TEXT = """
    signals: [menu, back]
    context: {dimmed: false}
    layers:
      main:
        kind: KIND
        states:
          Game: {on_pause: dimmed = true, on_resume: dimmed = false}
          Pause:
          Options:
        transitions:
          - {from: Game, to: Pause, on: menu, push: true}
          - {from: Pause, to: Options, on: menu, push: true}
          - {from: any, pop: true, on: back}
"""


@pytest.fixture(params=["machine", "tree"])
def bob(request):
    return tick(spawn(TEXT.replace("KIND", request.param)))


def test_a_pop_with_nothing_paused(bob):
    answer = tick(bob, "back").why("any -> pop")
    assert lines(answer)[0] == "nothing is paused"
    assert [each.outcome for each in answer.transitions] == ["nothing paused"]


def test_a_state_that_is_paused(bob):
    tick(tick(bob, "menu", times=2))
    assert lines(bob.why("Game")) == [
        "Game is paused: layer main is in Options",
        "  in tick 2, Game -> Pause fired: menu was up",
        "  a pop resumes Pause first",
        "  any -> (pop): back was down",
    ]
    assert lines(bob.why("Game -> Pause")) == ["Game is paused: it was in Options"]
    assert lines(bob.why())[0] == "main: stayed in Options, with Game and Pause paused"


def test_a_pop_is_asked_about_by_the_state_that_it_resumes(bob):
    tick(tick(bob, "menu", times=2), "back")
    assert bob.why("Options -> Pause").happened
    answer = bob.why("Options -> Game")
    assert (answer.happened, answer.text) == (False, "it fired: back was up, but Pause was resumed")
    assert lines(tick(bob).why("Pause")) == [
        "Pause is active",
        "  it was resumed in tick 4, when any -> (pop) fired: back was up",
    ]


def test_a_trace_has_the_pauses_and_what_they_ran(bob):
    (pushed,), (popped,) = (tick(bob, signal).trace().layers for signal in ("menu", "back"))
    assert (pushed.paused, pushed.exited, pushed.stack) == (("Game",), (), ("Game",))
    assert (popped.resumed, popped.exited, popped.stack) == (("Game",), ("Pause",), ())
    calls = [(call.role, call.changes) for call in (*pushed.calls, *popped.calls)]
    assert calls == [("pause", (("dimmed", True),)), ("resume", (("dimmed", False),))]
    assert "paused Game\n" in str(bob.trace(2))
