from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import tickwise as tw
from tickwise.testing import assert_path, assert_state, run_until


class Errand:
    """A courier whose searches take until the test lets them finish."""

    def __init__(self, module, pool, engine):
        self.may_finish, self.searches = Event(), []

        def search(start, goal, cancelled):
            self.searches.append(goal)
            while not (self.may_finish.wait(0.001) or cancelled.is_set()):
                pass
            return module.find_path(start, goal, cancelled)

        self.world, self.planner = tw.World(engine=engine), module.Planner(pool, search)
        self.courier = module.add_couriers(self.world, self.planner).spawn(goal=25)
        run_until(self.courier, lambda _: self.planner.jobs)
        self.job = self.planner.jobs[self.courier.id]

    def finish(self, _=None):
        self.may_finish.set()
        for job in self.planner.jobs.values():
            job.future.result(timeout=10)


@pytest.fixture
def errand(example, engine):
    with ThreadPoolExecutor() as pool:
        errand = Errand(example("slow_work", "courier"), pool, engine)
        yield errand
        errand.may_finish.set()


def test_the_world_ticks_on_until_the_answer_comes(errand):
    for _ in range(50):
        errand.world.tick()
    assert_state(errand.courier, "Plan")
    assert assert_path(errand.courier, ["Plan", "Walk", "Idle"], play=errand.finish) == 15
    assert (errand.courier.context.cell, errand.searches) == (25, [25])


@pytest.mark.parametrize("how", ["recall", "stop", "despawn"])
def test_leaving_the_state_cancels_the_search(errand, how):
    if how == "recall":
        errand.courier.signal("recall")
        errand.world.tick()
    else:
        getattr(errand.courier, how)()
    assert errand.job.cancelled.is_set()
    assert errand.planner.jobs == {}


def test_a_late_answer_is_ignored_and_no_way_is_a_failure(errand, example):
    errand.courier.signal("recall")
    errand.courier.intents.goal = 7
    assert_path(errand.courier, ["Plan", "Idle", "Plan"])
    errand.courier.send(example("slow_work", "courier").PathFound(errand.job.ticket, [1]))
    assert_path(errand.courier, ["Plan", "Lost"], play=errand.finish)


def test_a_replay_gets_the_same_answer_without_searching(errand):
    run_until(errand.courier, "Walk", play=errand.finish)
    before = errand.world.checksum()
    errand.world.resimulate(after=0)
    assert (errand.world.checksum(), errand.searches) == (before, [25])


def test_a_rewind_into_the_wait_asks_again(errand):
    waiting = errand.world.ticks
    run_until(errand.courier, "Walk", play=errand.finish)
    errand.world.rewind(waiting)
    assert_path(errand.courier, ["Plan", "Walk", "Idle"], play=errand.finish)
    assert (errand.courier.context.cell, errand.searches) == (25, [25, 25])


def test_an_exception_in_the_thread_faults_the_actor(errand):
    errand.planner.search = lambda *_: 1 / 0
    errand.courier.restart()
    run_until(errand.courier, lambda _: errand.planner.jobs)
    errand.planner.jobs[errand.courier.id].future.exception(timeout=10)
    with pytest.raises(tw.TickError, match="ZeroDivisionError"):
        errand.world.tick()


def test_the_script_delivers(example, capsys):
    example("slow_work", "courier").main()
    assert capsys.readouterr().out.splitlines() == [
        "Idle -> Plan at 0",
        "Plan -> Walk at 0",
        "Walk -> Idle at 25",
    ]
