"""What an actor sees of the others, and when."""

import pytest

import tickwise as tw

engines = pytest.mark.parametrize("engine", ["python", "native"])


class Body(tw.Context, position="pos"):
    pos: tw.Vec2
    hp: int = 3
    name: str = "sheep"
    route: tw.List[int] = tw.up_to(3)


class Aim(tw.Context):
    target: tw.ActorId
    seen: tw.List[int] = tw.up_to(8)
    company: int
    felt: int


class Stone(tw.Context, position="pos"):
    pos: tw.Vec2


@tw.state
def wither(body: tw.Write[Body]) -> None:
    body.hp -= 1


@tw.state
def lie(stone: Stone) -> None:
    pass


@tw.state
def watch(me: tw.Me, bodies: tw.Others[Body], aim: tw.Write[Aim]) -> None:
    aim.seen.clear()
    for other in bodies:
        aim.seen.append(other.id * 100 + other.hp + 10 * len(other.route))
    aim.company = len(bodies) if bodies and me.id not in bodies else -1
    if aim.target:
        aim.felt = bodies[aim.target].hp if bodies[aim.target].name == "sheep" else -1


@tw.condition
def crowded(body: Body, bodies: tw.Others[Body], reach: float = 2.0) -> bool:
    return len(bodies.near(body.pos, reach)) >= 2


@tw.state
async def stalk(body: Body, bodies: tw.Others[Body], aim: tw.Write[Aim]) -> None:
    await tw.until(lambda: bool(bodies.near(body.pos, 5.0)))
    prey = bodies.nearest(body.pos)
    first, way = bodies[prey].hp, bodies.offset(body.pos, bodies[prey].pos)
    await tw.next_tick()
    await tw.next_tick()
    aim.target, aim.felt, aim.company = prey, first - bodies[prey].hp, int(way.x)


LOGIC = [wither, lie, watch, crowded, stalk]


def graph(*logic):
    layers = (f"{name}: {{initial: A, states: {{A: {{logic: {name}}}}}}}" for name in logic)
    return tw.loads(f"tickwise: 1\nlayers: {{{', '.join(layers)}}}", LOGIC)


HUNTER = """
tickwise: 1
context: {target: {type: ActorId}, gap: 0.0, last: 0}
layers:
  main:
    initial: Chase
    states:
      Chase:
        on_update: ["gap = target.pos.x + len(target.route) if alive(target) else -1"]
        on_exit: ["last = target.hp if alive(target) else -1"]
      Eat: {}
      Mourn: {on_update: ["last = target.hp"]}
    transitions:
      - {from: Chase, to: Mourn, when: not alive(target)}
      - {from: Chase, to: Eat, when: target.hp < 2 and target.name == "sheep"}
"""


@engines
def test_everyone_sees_the_tick_as_it_began_in_every_population(engine):
    world = tw.World(engine=engine)
    sheep = world.add(graph("wither", "watch"), name="sheep")
    goats = world.add(graph("wither", "watch"), name="goats")
    ghost = world.add(graph("watch"), name="ghosts")
    actors = [sheep.spawn(), goats.spawn(hp=7, route=[1, 2]), sheep.spawn(hp=5, target=2)]
    actors.append(ghost.spawn(target=1))
    world.tick()
    assert [list(each.context.seen) for each in actors] == [
        [227, 305], [103, 305], [103, 227], [103, 227, 305],
    ]  # fmt: skip
    assert [(a.context.company, a.context.felt) for a in actors] == [(2, 0), (2, 0), (2, 7), (3, 3)]
    actors[1].despawn()
    with pytest.raises(tw.TickError, match="actor 2 is not among the others: it is gone"):
        world.tick()
    assert list(actors[3].context.seen) == [102, 304]


def test_an_actor_has_a_block_by_its_class_or_by_its_assets_own_fields():
    @tw.state
    def count(stones: tw.Others[Stone], aim: tw.Write[Aim]) -> None:
        aim.seen = [stone.id for stone in stones]

    class Boulder(Stone):
        weight: float

    @tw.state
    def loom(boulder: Boulder) -> None:
        pass

    def asset(state, more=""):
        text = f"tickwise: 1\n{more}\nlayers: {{main: {{initial: A, states: {{A: {state}}}}}}}"
        return tw.loads(text, [count, loom])

    world = tw.World()
    world.add(graph("lie"), name="stones").spawn()
    world.add(graph("wither"), name="sheep").spawn()
    world.add(asset("{logic: loom}"), name="boulders").spawn()
    world.add(asset("{}", "context: {pos: {type: Vec2}}"), name="marks").spawn()
    counter = world.add(asset("{logic: count}"), name="counter").spawn()
    world.tick()
    assert list(counter.context.seen) == [1, 3, 4]


@engines
def test_expressions_read_the_actor_that_an_id_names(engine):
    world = tw.World(engine=engine, history=8)
    sheep, hunters = world.add(graph("wither")), world.add(tw.loads(HUNTER, LOGIC), name="hunters")
    weak, lost = sheep.spawn(pos=(4, 0), route=[7]), sheep.spawn(hp=9)
    eater, mourner = hunters.spawn(target=weak), hunters.spawn(target=lost)
    world.tick()
    lost.despawn()
    world.tick()
    assert (eater.state(), eater.context.gap, mourner.state()) == ("Chase", 5.0, "Mourn")
    with pytest.raises(tw.TickError, match=r"cannot read target\.hp: actor 2 is gone"):
        world.tick()
    assert (eater.state(), eater.context.last, weak.context.hp) == ("Eat", 1, 0)
    assert "target.hp = 2" in str(eater.why("Eat", tick=2))
    assert "target.hp = 1" in str(eater.why(tick=3))
    assert "alive(target) was false (target = 2)" in str(mourner.why(tick=2))


def test_an_exit_between_ticks_sees_the_present():
    world = tw.World()
    sheep, hunters = world.add(graph("wither")), world.add(tw.loads(HUNTER, LOGIC), name="hunters")
    hurt, gone = sheep.spawn(hp=9), sheep.spawn(hp=9)
    first, second = hunters.spawn(target=hurt), hunters.spawn(target=gone)
    world.tick()
    hurt.context.hp = 42
    gone.despawn()
    first.stop()
    second.stop()
    assert (first.context.last, second.context.last) == (42, -1)


@engines
def test_a_script_keeps_what_it_saw_across_awaits(engine):
    world = tw.World(engine=engine)
    wolf = world.add(graph("stalk"), name="wolves").spawn()
    prey = world.add(graph("wither"), name="sheep").spawn(pos=(9, 0), hp=50)
    world.tick()
    prey.context.pos = 3, 4
    for _ in range(3):
        world.tick()
    assert (wolf.context.target, wolf.context.felt, wolf.context.company) == (prey.id, 2, 3)


def test_why_sees_the_others_as_they_were_in_a_past_tick():
    text = """
    tickwise: 1
    layers:
      main:
        initial: Calm
        states: {Calm: {}, Panic: {}}
        transitions: [{from: Calm, to: Panic, when: crowded}]
    """
    world = tw.World(history=8)
    crowd = world.add(tw.loads(text, LOGIC))
    first, _, third = (crowd.spawn(pos=(x, 0)) for x in (0, 2, 9))
    world.tick()
    third.context.pos = 0, 2
    world.tick()
    third.despawn()
    world.tick()
    assert "crowded was false" in str(first.why("Panic", tick=1))
    assert "crowded was true" in str(first.why(tick=2))
    assert "crowded was false" in str(first.why("Panic", tick=1))


def test_a_replay_gives_an_exit_the_input_that_the_others_had(tmp_path):
    class Mood(tw.Intent):
        mood: int

    @tw.state
    def feel(mood: Mood, body: Body) -> None:
        pass

    text = HUNTER.replace("last = target.hp if", "last = 100 * target.mood + target.hp if")
    flock = "{tickwise: 1, name: Sheep, layers: {main: {states: {A: {logic: feel}}}}}"
    world = tw.World(history=8)
    sheep, hunters = world.add(tw.loads(flock, [feel])), world.add(tw.loads(text, [feel]))
    with world.record(tmp_path / "run.rec"):
        hunter = hunters.spawn(target=sheep.spawn())
        world.tick()
        sheep.intents.mood[:], sheep.context.hp[:] = 7, 42
        hunter.stop()
        sheep.intents.mood[:], sheep.context.hp[:] = 8, 43
        world.tick()
    assert hunter.context.last == 742
    checksum = world.checksum()
    world.resimulate(0)
    *_, replayed = tw.Recording(tmp_path / "run.rec", [feel]).play()
    assert (world.checksum(), replayed.checksum()) == (checksum, checksum)


class Badge(tw.Context, position="pos"):
    pos: tw.Vec2
    id: int = 99


class Splash(tw.Event):
    depth: int = 1


@tw.state
def burst(me: Badge, badges: tw.Others[Badge], aim: tw.Write[Aim], outbox: tw.Outbox) -> None:
    if me.pos.x == 0:
        aim.company = outbox.send_all(badges.near(me.pos, 2.0), Splash(10))
        aim.company += 10 * outbox.send_all(badges, Splash())
        aim.company += 100 * outbox.send_all(aim.seen, Splash(5))
        aim.company += 1000 * outbox.send_all([n for n in aim.seen if n > 9], Splash(6))


@engines
def test_an_event_goes_to_all_that_are_found_even_if_they_have_a_field_called_id(engine):
    text = """
    tickwise: 1
    context: {wet: 0}
    states: {Bursting: {logic: burst}, Wet: }
    transitions: [{from: Bursting, to: Wet, on: Splash, do: wet = Splash.depth}]
    """
    world = tw.World(engine=engine)
    crowd = world.add(tw.loads(text, burst))
    crowd.spawn_many(4, pos=[(0, 0), (2, 0), (3, 0), (-1, 0)])
    crowd[0].context.seen = [1]
    world.tick()
    world.tick()
    assert crowd.context.company.tolist() == [132, 0, 0, 0]
    assert crowd.context.wet.tolist() == [5, 10, 1, 10]
