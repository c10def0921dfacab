"""Whatever the game does between ticks, a crowd goes on alike by columns and row by row."""

import numpy as np
import pytest

import tickwise as tw
from tests.engine.ways import by_columns, row_by_row
from tests.runtime.kit import faults, graph_of, moves

TEXT = """
intents: {threat: 0.0}
signals: [poked]
events: [{event: Poke, signal: poked}]
layers:
  legs:
    on_update: "age = age + 1"
    states:
      Rest: {duration: 50ms}
      Roam: {logic: roam, on_enter: "emit(Poke())"}
    transitions:
      - {from: Rest, to: Roam, when: progress >= 1 or threat > 2}
      - {from: Roam, to: Rest, on: poked, after: 30ms}
"""


class Body(tw.Context):
    x: float = 0.0


class Life(tw.Context):
    age: int = 0


class Trip(tw.Memory):
    steps: np.uint8 = 250
    heading: tw.Vec2 = tw.Vec2(1, 0)


class Weather(tw.Shared):
    wind: np.float32 = 0.1


class Move(tw.Operation):
    speed: float = 0.0


class Poke(tw.Event, lossy=True):
    force: float = 1.0


class Sense(tw.Intent):
    threat: float = 0.0


@tw.state
def roam(
    sense: Sense, trip: Trip, weather: Weather, move: Move, me: tw.Me, tick: tw.Tick,
    chance: tw.Random, outbox: tw.Outbox,
) -> None:  # fmt: skip
    trip.steps += 3
    trip.heading = trip.heading.lerp((0, 1), tick.seconds)
    move.speed = trip.heading.y + trip.steps * weather.wind / (sense.threat - 99)
    if chance.chance(0.3):
        outbox.send(me.id + 1, Poke(trip.heading.x))
    if chance.chance(0.2):
        outbox.send(me.id + 2, Poke())
    elif chance.chance(0.02):
        outbox.despawn()


@tw.operator
def drift(move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.x += move.speed * tick.dt


def interrupt(world):
    """Ctrl+C arrives in a row that faults, by when columns have stored all the other rows."""

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tickwise.backends.cpython.worker.PythonWorker._failure", stop)
        world.tick()


def play():
    world = tw.World()
    crowd = world.add(graph_of("Test", TEXT, globals()), [drift], outbox=2)
    crowd.spawn_many(200, threat=np.arange(200) % 5)
    seen, failed, heard = [], faults(crowd), []
    crowd.on_event(Poke)(lambda _, event: seen.append((event.sender, event.sequence, event.force)))

    def tick(*changes, dt=1 / 60):
        for change in changes:
            change()
        for _ in range(2):
            world.tick(dt)
            seen.append((world.checksum(), len(crowd), crowd.dropped_events))

    tick()
    tick(crowd[1].suspend, crowd[2].stop, lambda: setattr(crowd[3], "time_scale", 0.3))
    tick(lambda: setattr(world.shared(Weather), "wind", 0.7), dt=0)
    tick(lambda: crowd.spawn_many(400, threat=3.0), crowd[0].despawn)
    tick(
        lambda: crowd.intents.threat.__setitem__(slice(None, None, 7), 99), lambda: interrupt(world)
    )
    tick(lambda: world.rewind(7))
    tick(lambda: heard.append(moves(crowd)), lambda: setattr(crowd, "time_scale", 2.0))
    tick(lambda: crowd.reload(graph_of("Test", TEXT.replace("50ms", "20ms"), globals())))
    tick(crowd.suspend, crowd.step)
    return seen, [fault.message for fault in failed], heard


def test_a_crowd_goes_on_alike_through_all_that_a_game_does():
    with row_by_row():
        expected = play()
    with by_columns() as shares, np.errstate(all="raise"):
        assert play() == expected
    assert all(expected)
    assert np.median(shares) > 0.75
