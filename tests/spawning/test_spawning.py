"""Spawns and despawns that logic asks for are results of their tick."""

from unittest.mock import Mock

import pytest

import tickwise as tw
from tests.spawning.range import ARCHER, ARROW, LOGIC, NEST, Body, Fell, shooting_range
from tickwise import diagram
from tickwise.storage.rows import RowStore


def run(world, ticks):
    for _ in range(ticks):
        world.tick()


def sums(world):
    return [world.checksum(tick) for tick in range(world.oldest_tick, world.ticks + 1)]


def test_spawns_arrive_when_the_tick_commits_in_the_order_asked(engine):
    world, archers, arrows = shooting_range(engine)
    archers.spawn_many(2, pos=[(0, 0), (10, 0)], fire=[2, 1])
    world.tick()
    assert [(a.id, a.context.shooter, a.context.pos, a.intents.speed) for a in arrows] == [
        (3, 1, (0, 0), 2.0),
        (4, 1, (0, 1), 2.0),
        (5, 2, (10, 0), 1.0),
    ]
    archers.intents.fire = 0
    lengths = [(world.tick(), len(arrows))[1] for _ in range(3)]
    assert lengths == [3, 3, 0]


def test_a_script_spawns_and_its_finally_runs_when_it_despawns(engine):
    world, nests, arrows = shooting_range(engine, NEST)
    nest, heard = nests.spawn(pos=(7, 0)), []
    nests.on_event(Fell)(lambda actor, event: heard.append((event.x, actor.context.pos.x)))
    nests.on_exit(lambda actor, state: heard.append(state))
    nests.on_despawn(lambda actor: heard.append((actor.id, actor.alive, actor.state())))
    arrows.on_spawn(lambda actor: heard.append((world.ticks, actor.context.name)))
    run(world, 4)
    assert heard == [(2, "first"), (4, "last"), (7.0, 7.0), "Brood", (1, False, "Brood")]
    with pytest.raises(tw.StaleActorError):
        nest.state()
    assert nest.trace(2).emitted == ("spawn Arrow(name='first', pos=Vec2(1.0, 2.0))",)
    assert nest.trace(4).emitted == ("despawn",)


def test_the_spawned_population_may_be_added_later_and_reloaded(engine):
    world = tw.World(hz=10, engine=engine)
    archers = world.add(tw.loads(ARCHER, LOGIC))
    archer = archers.spawn()
    world.tick()
    arrows = world.add(tw.loads(ARROW, LOGIC))
    archer.intents.fire = 1
    world.tick()
    world.rewind(1)
    assert len(arrows) == 0
    arrows.reload(tw.loads(ARROW + "context: {extra: {type: int, default: 4}}", LOGIC))
    archer.intents.fire = 1
    world.tick()
    assert [(a.context.shooter, a.context.extra) for a in arrows] == [(1, 4)]


def test_rewinds_replays_saves_and_recordings_agree(engine, tmp_path):
    world, archers, arrows = shooting_range(engine)
    archer = archers.spawn()
    seen = [world.checksum()]
    with world.record(tmp_path / "run.twr"):
        for fire in (1, 0, 3, 2, 0, 1, 0):
            archer.intents.fire = fire
            arrows.intents.speed += 1
            world.tick()
            seen.append(world.checksum())
    assert sums(world) == seen
    speeds = arrows.intents.speed.tolist()
    world.resimulate(0)
    assert sums(world) == seen
    assert arrows.intents.speed.tolist() == speeds
    *_, played = tw.Recording(tmp_path / "run.twr", LOGIC).play()
    assert played.checksum() == seen[-1]
    world.rewind(3)
    assert world.checksum() == seen[3]
    assert arrows.intents.speed.tolist() == [3.0, 3.0, 3.0, 3.0]
    world.save(tmp_path / "now.json")
    loaded, *_ = shooting_range()
    loaded.restore(tmp_path / "now.json")
    run(world, 3), run(loaded, 3)
    assert loaded.checksum() == world.checksum()


def test_handles_owners_and_input_follow_a_corrected_rollback(engine):
    world, archers, arrows = shooting_range(engine)
    first, second, third = archers.spawn_many(3, fire=[0, 1, 1])
    heard = []
    arrows.on_spawn(lambda actor: setattr(actor, "owner", f"by {actor.context.shooter}"))
    world.tick(), world.tick()
    _, _, kept, lost = arrows
    kept.context.name = "marked"
    arrows.on_spawn(lambda actor: heard.append(("+", actor.owner)))
    arrows.on_despawn(lambda actor: heard.append(("-", actor.id, actor.owner, actor.context.pos)))

    def correct(tick):
        first.intents.fire, second.intents.fire, third.intents.fire = 2, 1, 0

    world.resimulate(1, correct)
    assert heard == [("-", 7, "by 3", (0, 0)), ("+", "by 1"), ("+", "by 1")]
    assert (kept.id, kept.owner, kept.context.name, lost.alive) == (8, "by 2", "marked", False)


def test_a_game_hears_of_every_actor_that_comes_or_goes(tmp_path):
    world, archers, arrows = shooting_range()
    sprites = set()
    arrows.on_spawn(sprites.add)
    arrows.on_despawn(sprites.remove)
    archers.on_enter(lambda actor: arrows.spawn(life=9))
    archers.spawn(fire=2)
    steps = [
        *[world.tick] * 6,
        lambda: world.save(tmp_path / "a.sav"),
        lambda: arrows.spawn_many(2),
        lambda: arrows[0].despawn(),
        lambda: arrows.despawn(arrows.ids[:2]),
        world.tick,
        lambda: world.resimulate(2, lambda tick: setattr(archers[0].intents, "fire", tick % 3)),
        lambda: world.rewind(2),
        lambda: world.restore(tmp_path / "a.sav"),
        world.tick,
    ]
    for step in steps:
        step()
        assert sprites == set(arrows)


def test_an_exit_that_the_game_brings_about_may_spawn(tmp_path):
    world, nests, arrows = shooting_range(spawner=NEST)
    one, other = nests.spawn_many(2)
    with world.record(tmp_path / "run.twr"):
        world.tick()
        one.despawn()
        assert [a.context.name for a in arrows] == ["last"]
        arrows.on_enter(lambda actor: other.alive and other.despawn())
        run(world, 3)
    assert [a.context.name for a in arrows] == ["first", "last"]
    seen = sums(world)
    world.resimulate(0)
    assert sums(world) == seen
    *_, played = tw.Recording(tmp_path / "run.twr", LOGIC).play()
    assert played.checksum() == seen[-1]


def test_a_spawn_past_the_limit_faults_its_actor_and_nothing_of_its_tick_counts(engine):
    world, archers, arrows = shooting_range(engine, max_actors=3)
    lucky, late = archers.spawn_many(2, fire=2, flee=True)
    with pytest.raises(tw.TickError, match=r"more than 3 actors.*max_actors="):
        world.tick()
    assert (lucky.alive, late.alive, late.fault.tick) == (False, True, 1)
    assert arrows.context.shooter.tolist() == [1, 1]


@tw.state
def misspell(outbox: tw.Outbox, mistake: int = 0) -> None:
    if mistake == 0:
        outbox.spawn("Arow")
    elif mistake == 1:
        outbox.spawn("Arrow", poss=(1, 2))
    else:
        for _ in range(33):
            outbox.spawn("Arrow")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [(0, 'cannot spawn Arow.*did you mean "Arrow"'), (1, 'did you mean "pos"'), (2, "outbox=")],
)
def test_a_spawn_that_cannot_work_says_why(engine, mistake, message):
    world, _, arrows = shooting_range(engine)
    asset = """
    {tickwise: 1, name: Bad, parameters: {which: 0},
     layers: {main: {states: {A: {logic: misspell, config: {mistake: $which}}}}}}
    """
    world.add(tw.loads(asset, [misspell])).spawn(which=mistake)
    with pytest.raises(tw.TickError, match=message):
        world.tick()
    assert len(arrows) == 0


def test_why_explains_the_first_and_the_last_tick():
    world, archers, arrows = shooting_range()
    archers.spawn(fire=1)
    world.tick()
    (arrow,) = arrows
    run(world, 4)
    assert not arrow.alive
    assert "life" in str(arrow.why("Fly -> Spent", tick=3))
    assert "despawn" in str(arrow.trace(4))
    assert "Fly" in str(arrow.why(tick=2))
    assert "Fly -> Spent" in str(arrow.why("Spent", tick=4))


class Perch(tw.Lease, slots=1):
    pass


@tw.state
def grab(perch: tw.Write[Perch], body: Body, outbox: tw.Outbox) -> None:
    perch.claim()
    if body.life == 0:
        outbox.despawn()


def test_an_actor_that_despawns_wins_no_lease():
    world = tw.World()
    asset = "{tickwise: 1, name: Bird, layers: {main: {states: {A: {logic: grab}}}}}"
    _, second = world.add(tw.loads(asset, [grab])).spawn_many(2, life=[0, 1])
    world.tick()
    assert second.lease(Perch).held


def test_a_large_history_warns_in_the_first_tick():
    world, _, arrows = shooting_range(history=100_000)
    arrows.spawn_many(200)
    with pytest.warns(RuntimeWarning, match=r"history will take 1\.\d GB"):
        world.tick()


def test_a_history_of_more_than_a_gigabyte_warns_once():
    world, _, arrows = shooting_range(history=100_000)
    arrows.spawn_many(100)
    with pytest.warns(RuntimeWarning, match=r"history will take 1\.\d GB.*World\(history=") as told:
        world.tick()
        arrows.spawn_many(100)
        world.tick()
    assert len(told) == 1


@pytest.mark.parametrize("kind", ["machine", "tree", "chart"])
def test_every_kind_of_layer_despawns_and_shows_it(kind):
    text = f"""
    tickwise: 1
    signals: [hit]
    layers:
      main:
        kind: {kind}
        states: {{Up: , Gone: {{despawn: true}}}}
        transitions: [{{from: Up, to: Gone, on: hit}}]
    """
    world = tw.World()
    crowd = world.add(tw.loads(text))
    crowd.spawn_many(2)
    crowd.signal("hit", [1])
    run(world, 2)
    assert crowd.ids.tolist() == [2]
    assert "despawns" in diagram.mermaid(crowd.graph)


def test_an_interrupt_as_the_rows_change_undoes_the_tick(monkeypatch):
    world, archers, arrows = shooting_range()
    archers.spawn(fire=2)
    run(world, 3)
    before, twin = world.checksum(), world.fork()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RowStore, "append", Mock(side_effect=KeyboardInterrupt))
        world.tick()
    assert (world.checksum(), len(arrows)) == (before, 6)
    world.tick(), twin.tick()
    assert world.checksum() == twin.checksum()


@pytest.mark.native
def test_threads_do_not_change_the_ids():
    found = []
    for threads in (1, 2):
        world = tw.World(hz=10, history=0, engine="native", threads=threads)
        arrows = world.add(tw.loads(ARROW, LOGIC), max_actors=200_000)
        world.add(tw.loads(ARCHER, LOGIC)).spawn_many(30_000, fire=1)
        run(world, 4)
        found.append((world.checksum(), len(arrows)))
    assert found[0] == found[1]
    assert found[0][1] == 90_000


TRAP = """
tickwise: 1
name: Trap
context: {at: {type: Vec2}, shots: 0, label: {type: str, default: dart}}
layers:
  main:
    kind: %s
    states:
      Firing: {on_enter: ["shots += 1", "%s"]}
"""


def test_an_asset_spawns_with_a_statement(engine, tmp_path):
    world = tw.World(engine=engine, history=4)
    arrows = world.add(tw.loads(ARROW, LOGIC))
    statement = "spawn(Arrow, pos=at + Vec2(0, 1), speed=shots * 2, name=label)"
    traps = world.add(tw.loads(TRAP % ("machine", statement)))
    trap = traps.spawn(at=(3, 0))
    with world.record(tmp_path / "run.rec"):
        world.tick()
    assert [(a.context.pos, a.intents.speed, a.context.name) for a in arrows] == [
        ((3, 1), 2.0, "dart")
    ]
    assert trap.trace().emitted == ("spawn Arrow(pos=Vec2(3.0, 1.0), speed=2.0, name='dart')",)
    assert tw.Recording(tmp_path / "run.rec", LOGIC).verify() == 1
    world.resimulate(0, lambda tick: setattr(trap.context, "shots", 4))
    assert arrows.intents.speed.tolist() == [10.0]


@pytest.mark.parametrize(
    ("kind", "statement", "message"),
    [
        ("chart", "spawn(Arow)", 'no population "Arow" in this world: did you mean "Arrow"?'),
        ("tree", "spawn('Arrow', sped=1)", 'did you mean "speed"?'),
        ("machine", "spawn(Arrow, pos=shots)", "its pos is Vec2, but shots is int"),
    ],
)
def test_a_statement_that_cannot_spawn_is_a_fault(kind, statement, message):
    world = tw.World()
    world.add(tw.loads(TRAP % (kind, statement))).spawn()
    world.add(tw.loads(ARROW, LOGIC))
    with pytest.raises(tw.TickError) as raised:
        world.tick()
    assert message in str(raised.value)


@pytest.mark.parametrize("statement", ["spawn()", "spawn(A, 1)", "spawn(A, b=1, b=2)", "spawn(3)"])
def test_a_malformed_spawn_is_refused(statement):
    with pytest.raises(tw.CompileError, match=r"spawn\(\w+, \w+=\w+"):
        tw.loads(TRAP % ("machine", statement))


def test_why_says_that_an_actor_despawned():
    world, nests, _ = shooting_range(spawner=NEST)
    nest = nests.spawn()
    run(world, 4)
    assert str(nest.why(tick=4)).endswith("Nest #1 despawned at the end of the tick")
    assert "despawned" not in str(nest.why(tick=3))
