"""The village, and above all that nothing a villager takes up outlives its state."""

import pygame
import pytest
import yaml

import tickwise as tw
from tickwise.demos import frame
from tickwise.demos.village import logic, run
from tickwise.demos.village.logic import Bench, Bite
from tickwise.demos.village.scene import VillageScene
from tickwise.demos.village.village import BENCHES, MODES, VILLAGER, Village
from tickwise.testing import Lifetimes

# Long ticks fit every state into a scenario that is short enough to disturb at each of them.
DT, TICKS = 0.25, 64


class Tally(tw.Context):
    entered: int = 0
    exited: int = 0


class Trouble(tw.Intent):
    fail: bool = False
    crash: bool = False


class Left(tw.Event):
    pass


@tw.task
class Probe:
    """Counts its own entries and exits, and goes wrong when it is told to."""

    def enter(self, tally: tw.Write[Tally]) -> None:
        tally.entered += 1

    def update(self, trouble: Trouble) -> tw.Result | None:
        if trouble.crash:
            raise ValueError("told to")
        return tw.FAILED if trouble.fail else None

    def exit(self, tally: tw.Write[Tally], outbox: tw.Outbox, why: tw.Exit) -> None:
        tally.exited += 1
        # A despawn takes the tally with it.
        if why == tw.Exit.STOPPED:
            outbox.emit(Left())


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """The demo's own asset, with a probe among the tasks of every state."""

    def add_probes(states):
        for state in states.values():
            state.setdefault("tasks", []).append({"logic": "Probe", "background": True})
            add_probes(state.get("states", {}))

    asset = yaml.load(VILLAGER.read_text(), yaml.BaseLoader)
    add_probes(asset["layers"]["mind"]["states"])
    path = tmp_path_factory.mktemp("village") / "villager.yaml"
    # Every scalar was read as text, and is written bare again.
    path.write_text(yaml.safe_dump(asset, sort_keys=False).replace("'", ""))
    return path


def show_wolf(village, pos):
    village.wolf.context.raiding, village.wolf.context.pos = True, pos


def scenario(village, tick):
    """Quiet, then a wolf that bites one villager twice, then quiet again."""
    village.wolf.context.raiding = False
    if 30 <= tick < 46:
        show_wolf(village, (640, 420))
    if tick in (34, 35):
        village.villagers[2].send(Bite())


def interrupt(village):
    for villager in village.villagers:
        villager.context.health = 0


def frighten(village):
    show_wolf(village, (640, 420))


def fail(village):
    village.villagers.intents.fail[:] = True


def revoke(village):
    for slot in range(len(BENCHES)):
        village.world.leases(Bench).revoke(slot)


def crash(village):
    village.villagers.intents.crash[:] = True
    with pytest.raises(tw.TickError):
        village.world.tick(DT)
    village.villagers.intents.crash[:] = False
    for villager in village.villagers:
        villager.recover()


def despawn(village):
    folk, exits = village.villagers, []
    owed = (folk.context.entered - folk.context.exited).sum()
    listener = folk.on_event(Left)(lambda actor, event: exits.append(event))
    for villager in folk:
        villager.despawn()
    folk.remove_listener(listener)
    assert len(exits) == owed > 0
    assert village.world.leases(Bench).holders() == {}


def assert_nothing_outlives_its_state(village):
    folk = village.villagers
    holders = village.world.leases(Bench).holders().values()
    assert all(holder.is_in("Rest") for holder in holders)
    for flag, state in (("seated", "Sit"), ("lantern", "Patrol"), ("indoors", "Hide")):
        assert getattr(folk.context, flag).tolist() == folk.is_in(state).tolist()
    depths = [len(villager.state().split(".")) for villager in folk]
    assert (folk.context.entered - folk.context.exited).tolist() == depths


def make(engine, probed):
    village = Village(engine, 3, 8, history=8, villager=probed, more_logic=(Probe,))
    village.wolves.suspend()
    return village


def test_the_scenario_reaches_every_state(probed):
    village, seen = make("python", probed), set()
    for tick in range(TICKS):
        scenario(village, tick)
        village.world.tick(DT)
        seen |= {path.rpartition(".")[2] for path in village.villagers.counts()}
    assert seen == {
        "Stroll", "Stand", "Approach", "Sit", "Patrol", "Startle", "Flee", "Hide", "Charge",
        "Strike", "Disabled",
    }  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("disturb", [interrupt, frighten, fail, revoke, crash, despawn])
def test_trouble_at_any_tick_leaves_one_exit_per_enter_and_no_lease(engine, probed, disturb):
    village = make(engine, probed)
    world, folk = village.world, village.villagers
    for tick in range(TICKS):
        scenario(village, tick)
        world.tick(DT)
        with Lifetimes(folk) as lifetimes:
            disturb(village)
            for _ in range(3):
                world.tick(DT)
                folk.intents.fail[:] = False
                assert_nothing_outlives_its_state(village)
            folk.stop()
            world.tick(DT)
            lifetimes.assert_all_exited()
        assert folk.context.entered.tolist() == folk.context.exited.tolist()
        assert world.leases(Bench).holders() == {}
        world.rewind(tick + 1)


def test_a_sitter_gives_up_the_bench_in_the_tick_that_the_wolf_is_seen():
    village = Village(count=1)
    (villager,) = village.villagers
    villager.context.tiredness, villager.context.restlessness = 1.0, 0.0
    village.wolves.suspend()
    path = []
    while not villager.context.seated:
        village.tick()
        path += [villager.state()] * (villager.state() not in path)
    assert path == ["Life.Idle.Rest.Approach", "Life.Idle.Rest.Sit"]
    assert villager.context.pos.distance_to(BENCHES[villager.lease(Bench).slot]) < 1
    show_wolf(village, villager.context.pos + tw.Vec2(logic.SIGHT - 1, 0))
    village.world.tick()
    assert (villager.state(), villager.context.seated) == ("Life.Alert.Startle", False)
    assert village.world.leases(Bench).holders() == {}


def test_both_engines_live_through_the_same_raid():
    python, native = (
        run(frame.Options(headless=True, ticks=1200, engine=name)) for name in ("python", "native")
    )
    assert python["visited"] == list(MODES)
    assert native == python | {"engine": "native"}


def test_keys_call_the_wolf_and_rewind_it_away():
    frame.import_pygame()
    scene = VillageScene(frame.Options())
    scene.tick()
    before = scene.world.checksum(tick=0)
    scene.handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    for _ in range(200):
        scene.tick()
    assert scene.village.wolf.is_in("Raid")
    scene.handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_r))
    for _ in range(120):
        scene.tick()
    scene.draw(pygame.Surface(scene.size))
    assert (scene.world.ticks, scene.world.checksum()) == (0, before)
