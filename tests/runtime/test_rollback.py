"""A rollback decides again what operators asked for, and gives again what the game did."""

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, populate, run


class Trigger(tw.Intent):
    fire: int = 0
    die: bool = False


@tw.operator
class Gun:
    def __init__(self, key=None):
        self.key, self.fired = key, []

    def update(self, actor: tw.Actor, trigger: Trigger) -> None:
        if trigger.fire:
            shells = actor.world.population("Shell")
            self.fired.append(shells.spawn(key=self.key, speed=trigger.fire))
            actor.signal("recoil")
        if trigger.die:
            actor.despawn()


TANK = """
intents: {throttle: 0, target: {type: ActorId}}
signals: [recoil]
context: {x: 0, kicks: 0}
layers:
  main:
    states: {Up: {on_update: x += throttle}}
    transitions: [{from: Up, to: Up, on: recoil, do: kicks += 1}]
"""
SHELL = (
    "intents: {speed: 0}\ncontext: {x: 0}\nlayers: {m: {states: {Fly: {on_update: x += speed}}}}"
)


class Range:
    def __init__(self, engine="python", key=None):
        self.gun = Gun(key)
        self.world, self.tanks = populate(TANK, engine=engine, operators=[self.gun])
        self.shells = self.world.add(graph_of("Shell", SHELL))
        self.tank = self.tanks.spawn()

    def give(self, tick, fire=(), die=0):
        if self.tank.alive:
            self.tank.intents.fire = dict(fire).get(tick, 0)
            self.tank.intents.die = tick == die

    def play(self, last, **orders):
        while self.world.ticks < last:
            self.give(self.world.ticks + 1, **orders)
            self.world.tick()
        return self

    def correct(self, after=0, **orders):
        self.world.resimulate(after, lambda tick: self.give(tick, **orders))


@pytest.mark.parametrize("guessed", [{}, {"die": 3}, {"fire": {3: 1}}, {"fire": {6: 1}}])
@pytest.mark.parametrize("real", [{}, {"die": 4}, {"fire": {3: 2, 4: 1}}, {"fire": {6: 2}}])
def test_births_and_deaths_follow_the_corrected_input(engine, guessed, real):
    game, truth = Range(engine).play(6, **guessed), Range(engine).play(6, **real)
    game.correct(after=2, **real)
    assert game.world.checksum() == truth.world.checksum()
    assert game.play(8).world.checksum() == truth.play(8).world.checksum()


def test_a_shot_that_is_fired_again_is_the_same_actor():
    game = Range().play(5, fire={3: 1})
    (shell,) = game.shells
    shell.owner = "sprite"
    shell.context.x = 100
    game.correct(fire={2: 7, 3: 5})
    assert game.gun.fired == [shell, game.shells[0], shell]
    assert [(s.id, s.owner, s.context.x) for s in game.shells] == [
        (2, None, 21),
        (3, "sprite", 100),
    ]


def test_a_shot_that_is_not_fired_again_is_gone_and_so_is_the_input_for_it():
    game = Range().play(4, fire={3: 1})
    (shell,) = game.shells
    shell.context.x, game.tank.intents.target = 100, shell.id
    game.play(5).correct(fire={2: 1})
    assert not shell.alive
    assert (game.shells[0].id, game.shells[0].context.x, game.tank.intents.target) == (2, 3, 0)
    assert game.tank.context.kicks == 1


def test_an_intent_that_the_game_set_outlasts_the_one_from_the_spawn():
    game = Range().play(4, fire={2: 1})
    game.shells[0].intents.speed = 100
    game.play(5).correct(fire={2: 3})
    assert game.shells[0].context.x == 106


def test_an_actor_that_lives_after_all_keeps_the_last_intents_that_it_was_given():
    game = Range().play(2, die=2)
    game.tank.intents.throttle = 5
    game.play(5).correct()
    assert game.tank.context.x == 15


def test_on_restore_hears_of_the_actors_that_only_the_corrected_run_has():
    game, heard = Range().play(5, fire={1: 1}, die=2), []
    for population in (game.tanks, game.shells):
        population.on_restore(lambda actor: heard.append(str(actor)))

    def correct(tick):
        game.give(tick, fire={1: 1, 3: 1})
        if tick == 5:
            game.shells.spawn()

    game.world.resimulate(0, correct)
    assert heard == ["Test #1", "Shell #3"]


def test_what_a_listener_asked_for_stays_although_its_cause_is_gone():
    game = Range()
    game.tanks.on_transition(lambda tank: game.shells.spawn(key="smoke", speed=1))
    game.play(5, fire={2: 1})
    smoke = game.world.actor("smoke")
    game.correct()
    assert list(game.shells) == [smoke]
    assert (smoke.id, smoke.context.x) == (2, 2)


def test_a_key_that_is_now_taken_refuses_the_later_spawn(tmp_path):
    game = Range(key="big").play(3)
    late = game.shells.spawn(key="big", speed=50)
    game.play(4)
    with pytest.raises(tw.TickError, match="another actor has the key 'big'"):
        game.correct(fire={1: 1})
    assert (game.world.ticks, late.alive, game.world.actor("big").context.x) == (4, False, 3)
    game.world.save(tmp_path / "now.json")
    other = Range().world
    other.restore(tmp_path / "now.json")
    assert other.checksum() == game.world.checksum()


def test_a_tick_that_now_faults_asks_for_nothing():
    @tw.operator
    def jam(actor: tw.Actor, trigger: Trigger) -> None:
        if trigger.fire == 2:
            raise ValueError("jammed")

    world, tanks = populate(TANK, operators=[Gun(), jam])
    shells, heard, tank = world.add(graph_of("Shell", SHELL)), faults(tanks), tanks.spawn(fire=1)
    run(world, 2)
    world.resimulate(0, lambda tick: setattr(tank.intents, "fire", 2))
    world.tick()
    assert (len(shells), [fault.tick for fault in heard]) == (0, [1])


def test_an_actor_that_was_rewound_alone_goes_back_to_its_corrected_past():
    game = Range().play(4)
    game.tank.rewind(2)
    game.play(5)
    game.world.resimulate(0, lambda tick: setattr(game.tank.intents, "throttle", 10))
    assert game.tank.context.x == 30


def test_a_batch_operator_decides_again():
    @tw.operator(batch=True)
    def volley(trigger: Trigger) -> None:
        shells.spawn_many(int(trigger.fire.sum()), speed=1)

    world, tanks = populate(TANK, operators=[volley])
    shells = world.add(graph_of("Shell", SHELL))
    tanks.spawn_many(2, fire=1)
    run(world, 3)
    second_volley = shells[2:]
    world.resimulate(0, lambda tick: setattr(tanks.intents, "fire", 2 if tick == 1 else 1))
    assert shells.context.x.tolist() == [2, 2, 2, 2, 1, 1]
    assert shells[4:] == second_volley


@pytest.mark.parametrize("kind", ["per actor", "batch"])
def test_an_operator_reads_this_ticks_intents_of_a_population_that_has_ticked(engine, kind):
    seen = []

    @tw.operator
    def watch(actor: tw.Actor) -> None:
        seen.append(shell.intents.speed)

    @tw.operator(batch=True)
    def watch_all(tick: tw.Tick) -> None:
        seen.append(shell.intents.speed)

    world, shells = populate(SHELL, engine=engine)
    shell = shells.spawn()
    world.add(graph_of("Watcher", SHELL), [watch_all if kind == "batch" else watch]).spawn()
    for speed in (1, 2, 3, 4):
        shell.intents.speed = speed
        world.tick()
    world.resimulate(1)
    assert seen == [1, 2, 3, 4, 2, 3, 4]


def test_what_a_listener_sets_between_two_requests_keeps_its_place():
    text = """
    intents: {word: 1}
    context: {last_word: 0}
    layers: {main: {states: {Up: {on_exit: last_word = word}}}}
    """

    @tw.operator
    def halt(actor: tw.Actor) -> None:
        actor.stop()

    world, actors = populate(text, operators=[halt])
    first, second = actors.spawn_many(2)

    @actors.on_exit
    def whisper(actor):
        first.intents.word = second.intents.word = 2

    run(world, 2)
    world.resimulate(0)
    assert actors.context.last_word.tolist() == [1, 2]
    assert actors.intents.word.tolist() == [2, 2]


def test_a_world_from_a_recording_replays_alike_and_warns_of_a_correction(tmp_path):
    game = Range()
    with game.world.record(tmp_path / "run.rec"):
        game.play(5, fire={2: 1, 5: 2})
    world = tw.Recording(tmp_path / "run.rec", [Gun(), Trigger], prepare=id).seek()
    world.resimulate(1)
    assert world.checksum() == game.world.checksum()
    with pytest.warns(UserWarning, match="played from a recording") as caught:
        world.resimulate(1, lambda tick: None)
    assert caught[0].filename == __file__
    for each in (world, game.world):
        each.tick()
    assert world.checksum() == game.world.checksum()


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("set_first", "read"), [(None, 3), (7, 7)])
def test_the_exits_of_a_stop_read_the_corrected_intent_unless_it_was_set_since(
    engine, whole, set_first, read
):
    text = "intents: {hit: 0}\ncontext: {n: 0}\nlayers: {m: {states: {Up: {on_exit: n += hit}}}}"
    world, actors = populate(text, engine=engine)
    actor = actors.spawn()
    world.tick()
    actor.intents.hit = 2
    world.tick()
    actor.intents.hit = set_first or 2
    (actors if whole else actor).restart()
    actor.intents.hit = 0
    world.tick()
    world.resimulate(1, lambda tick: tick == 2 and setattr(actor.intents, "hit", 3))
    assert (actor.context.n, actor.intents.hit) == (read, 0)
    before = world.checksum()
    world.resimulate(0)
    assert world.checksum() == before


@pytest.mark.parametrize("is_rewound", [False, True])
def test_a_rollback_before_the_first_tick_gives_no_input_twice(is_rewound):
    world, tanks = populate(TANK)
    if is_rewound:
        run(world, 3)
        world.rewind(0)
    tank = tanks.spawn(x=4)
    before = world.checksum()
    world.resimulate(0)
    assert (list(tanks), world.checksum()) == ([tank], before)
