"""Each graph is loaded with a part of this module. 0.1.0 recorded four ticks of `build()`."""

import tickwise as tw


class Body(tw.Context):
    hp: int = 3


class Status(tw.Context):
    low: bool = False


@tw.derived
def is_low(body: Body, status: tw.Write[Status]) -> None:
    status.low = body.hp < 5


EVERYTHING = [Body, Status, is_low]


def build():
    world = tw.World()
    text = "tickwise: 1\nname: %s\nlayers: {m: {states: {A: {on_update: hp += 1}}}}"
    for name, logic in {"Hero": EVERYTHING, "Crate": [Body], "Barrel": [Body, Status]}.items():
        world.add(tw.loads(text % name, logic)).spawn()
    return world
