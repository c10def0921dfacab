"""A graph that passes its intents on to an animator, for tests of the bridge."""

import tickwise as tw
from tests.animation.making import text_of
from tickwise.animation import (
    AnimationEnter,
    AnimationExit,
    AnimationMarker,
    AnimatorBridge,
    AnimatorParameters,
    AnimatorTriggers,
    loads_controller,
    logic,
)

CONTROLLER = text_of("""
    states:
      Walk: {blend: 1d, by: x, children: [{clip: steps, at: 0}, {clip: b, at: 1}]}
      Swing: {clip: once, markers: {strike: 0.5}}
      Hurt: {clip: once, speed: 2}
    transitions:
      - {from: any, to: Hurt, when: hit, fade: 200ms}
      - {from: Walk, to: Swing, when: go and not up, fade: 250ms}
      - {from: [Swing, Hurt], to: Walk, exit_time: 0.75, fade: 25%}
""")
BINDINGS = {
    "parameters": {0: "x", 1: "n", 15: "up"},
    "triggers": {0: "go", 7: "hit"},
    "states": {0: "Walk", 1: "Swing", 2: "Hurt"},
    "markers": {0: "left", 1: "right", 62: "strike"},
}
RELAY = "tickwise: 1\nname: Rig\nlayers: {relay: {states: {On: {logic: relay}}}}"


class Orders(tw.Intent):
    lane: int = -1
    value: float = 0.0
    trigger: int = -1
    command: int = 1


@tw.state
def relay(orders: Orders, parameters: AnimatorParameters, triggers: AnimatorTriggers) -> None:
    if orders.lane >= 0:
        parameters.lanes[orders.lane] = orders.value
    if orders.trigger >= 0:
        triggers.lanes[orders.trigger] = orders.command


class Rig:
    def __init__(self, graph=RELAY, engine="python", controller=CONTROLLER, source=None, **options):
        self.controller = loads_controller(controller)
        self.bridge = AnimatorBridge(source or self.controller, **BINDINGS | options)
        self.world = tw.World(hz=20, history=200, engine=engine)
        self.actors = self.world.add(tw.loads(graph, logic=[relay, logic]), operators=[self.bridge])
        self.bob = self.actors.spawn(key="bob")
        self.heard = []
        for kind in (AnimationEnter, AnimationMarker, AnimationExit):
            self.actors.on_event(kind)(self._hear)

    @property
    def animator(self):
        return self.bridge.animator(self.world.actor("bob"))

    def tick(self, count=1, **orders):
        """The orders hold for the first tick only."""
        intents = self.world.actor("bob").intents
        for name, value in orders.items():
            setattr(intents, name, value)
        self.world.tick()
        for name in orders:
            setattr(intents, name, getattr(Orders, name))
        for _ in range(count - 1):
            self.world.tick()

    def _hear(self, actor, event):
        self.heard.append((self.world.ticks, type(event).__name__, event.flag.bit_length() - 1))
