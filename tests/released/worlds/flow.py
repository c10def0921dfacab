"""A game's screens, which pause and restart another population, at an uneven tick rate."""

import tickwise as tw


class Cues(tw.Signals):
    go: bool


class Display(tw.Context):
    remaining: float = 0.0
    speed: float = 1.0


@tw.state
class Countdown:
    duration: float = 3.0

    def update(self, display: tw.Write[Display], cues: tw.Write[Cues], tick: tw.Tick) -> None:
        display.remaining = max(self.duration - tick.seconds, 0.0)
        cues.go = display.remaining == 0


@tw.state
class Pause:
    class Taken(tw.Memory):
        speed: float

    def enter(self, taken: Taken, display: tw.Write[Display]) -> None:
        taken.speed, display.speed = display.speed, 0.0

    def exit(self, taken: Taken, display: tw.Write[Display]) -> None:
        display.speed = taken.speed


def build(load, engine):
    world = tw.World(hz=55, seed=-5, engine=engine)
    flow = world.add(load("flow.yaml"), name="screens")
    runners = world.add(load("runner.yaml"))
    flow.on_enter("Pause")(lambda actor: runners.suspend())
    flow.on_exit("Pause")(lambda actor: runners.resume())
    flow.on_enter("GameOver")(lambda actor: runners.stop())
    flow.on_enter("Ready")(lambda actor: runners.restart())
    return world


def populate(world):
    world.population("screens").spawn(key="flow")
    world.population("Runner").spawn(key="runner")
    world.advance(0.01)


def give_input(world, tick):
    if tick % 9 == 2:
        world.actor("flow").signal("button")
    if tick % 24 == 21:
        world.actor("flow").signal("pause")


def correct(world):
    world.actor("runner").context.distance = -1.0
