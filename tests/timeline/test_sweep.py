import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import world_of
from tickwise.testing import sweep


def make_town(seed):
    world = tw.World(seed=seed, history=0)
    world.add(tw.loads(town.TEXT, town), [town.motor]).spawn_many(3)
    return world


def trip_odd_seeds(world):
    if world.seed % 2 and world.ticks == 10:
        world.actor(2).signal("trip")


def position(world):
    return world.actor(1).context.x


def sweep_towns(**options):
    return sweep(make_town, 4, 30, trip_odd_seeds, measure=position, progress=False, **options)


def test_time_in_each_state_and_coverage(capsys):
    text = """
signals: [never]
layers:
  main:
    states: {Up: {states: {A: , B: }}, C: }
    transitions: [{from: A, to: B, after: 1s}, {from: B, to: C, on: never}]
"""

    def make(seed):
        world, population = world_of(text, hz=10)
        population.spawn_many(seed)
        return world

    report = sweep(make, [1, 3], ticks=30)
    tally = report.populations["Test"]
    assert tally.seconds == pytest.approx({"Up": 12.0, "Up.A": 3.6, "Up.B": 8.4, "C": 0.0})
    assert (tally.states, tally.transitions) == (
        {"Up": 2, "Up.A": 2, "Up.B": 2, "C": 0},
        {"A -> B": 4, "B -> C": 0},
    )
    assert str(report).splitlines()[2:5] == [
        "Test: 3 of 4 states, 1 of 2 transitions",
        "  100.0%         12.0s  Up",
        "   30.0%          3.6s  Up.A",
    ]
    assert "2/2" in capsys.readouterr().err


def test_faults_and_results_are_by_seed():
    report = sweep_towns()
    assert [fault[:5] for fault in report.faults] == [
        (seed, "Town", 2, 12, "ValueError: broken") for seed in (1, 3)
    ]
    assert len(set(report.results.values())) == len(set(report.checksums.values())) == 4


@pytest.mark.slow
def test_threads_and_processes_give_the_same_report():
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(1, spawn)):
        with executor:
            assert sweep_towns(executor=executor) == sweep_towns()


@pytest.mark.slow
def test_a_local_dask_cluster_gives_the_same_report():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        distributed.LocalCluster(n_workers=2, scheduler_kwargs=scheduler, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert sweep_towns(executor=client.get_executor()) == sweep_towns()
        assert sweep_towns(executor=client) == sweep_towns()


def test_an_error_names_its_seed():
    with ThreadPoolExecutor(1) as executor, pytest.raises(ZeroDivisionError) as caught:
        sweep(make_town, 4, 1, lambda world: 1 / (world.seed - 2), executor=executor)
    assert caught.value.__notes__ == ["This was in the run with seed 2."]
    with pytest.raises(ValueError, match="none of them twice"):
        sweep(make_town, [1, 1])
    with pytest.raises(TypeError, match=r"must return a tw\.World"):
        sweep(lambda seed: None, 1)
