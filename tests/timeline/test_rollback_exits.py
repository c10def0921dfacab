"""The exits of a replayed stop read the intents that they would have read all along."""

import pytest

import tickwise as tw

GRAPH = tw.loads("""
tickwise: 1
intents: {hit: 0}
context: {digits: 0}
layers: {main: {states: {Up: {on_exit: digits = digits * 10 + hit}}}}
""")


def restart(actor):
    actor.restart()


def rewind_and_restart(actor):
    actor.rewind(2)
    actor.restart()


def set_and_restart(actor):
    actor.intents.hit = 7
    actor.restart()


def restart_everyone(actor):
    actor.population.restart()


@pytest.mark.parametrize(
    ("between", "digits"),
    [(restart, 3), (rewind_and_restart, 2), (set_and_restart, 7), (restart_everyone, 3)],
)
def test_exits_read_the_corrected_intent(engine, between, digits):
    world = tw.World(engine=engine)
    actor = world.add(GRAPH).spawn()
    for guess in (4, 5, 6):
        actor.intents.hit = guess
        world.tick()
    between(actor)
    actor.intents.hit = 9
    world.tick()
    for _ in range(2):
        world.resimulate(1, lambda tick: setattr(actor.intents, "hit", tick))
        assert actor.context.digits == digits
