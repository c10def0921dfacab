"""The operator through which a graph drives an animator."""

from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Annotated, Any, Self

from tickwise.animation.animator import Animator, nearest_flick
from tickwise.animation.bindings import Bindings, Ids
from tickwise.animation.blocks import (
    SNAPSHOT_LANES,
    SNAPSHOT_LAYERS,
    AnimatorParameters,
    AnimatorSnapshot,
    AnimatorStatus,
    AnimatorTriggers,
    snapshot_block,
)
from tickwise.animation.controller import Controller
from tickwise.animation.link import Link, link_to
from tickwise.animation.loading import loads_controller
from tickwise.animation.protocol import AnimationError, AnimatorLike
from tickwise.api.actor import Actor
from tickwise.catalog.decorators import operator
from tickwise.data.blocks import WRITES, Write
from tickwise.data.services import Outbox, Tick

MAX_LAYERS = 256
MAX_LANES = 4096
_FIRST_SWEEP = 64
_NO_LANES: tuple[object, Any] = (None, None)


@operator
class AnimatorBridge:
    """Gives each actor of a population an animator, drives it, and keeps its state in context.

    `source` is a controller, or a function that makes an animator. `parameters` and `triggers`
    bind lanes to the animator's names, and `states` and `markers` give ids to those whose feedback
    the graph is to get. `layers` and `lanes` are the room in the snapshot.
    """

    def __new__(
        cls, *_: Any, layers: int = SNAPSHOT_LAYERS, lanes: int = SNAPSHOT_LANES, **__: Any
    ) -> Self:
        if layers not in range(1, MAX_LAYERS + 1) or lanes not in range(1, MAX_LANES + 1):
            raise AnimationError(
                f"a snapshot has 1 to {MAX_LAYERS} layers and 1 to {MAX_LANES} lanes"
            )
        is_usual = (layers, lanes) == (SNAPSHOT_LAYERS, SNAPSHOT_LANES)
        bridge: Self = object.__new__(cls if is_usual else _with_room(layers, lanes))
        return bridge

    def __init__(
        self,
        source: Controller | Callable[[], AnimatorLike],
        *,
        parameters: Ids = (),
        triggers: Ids = (),
        states: Ids = (),
        markers: Ids = (),
        layers: int = SNAPSHOT_LAYERS,
        lanes: int = SNAPSHOT_LANES,
    ) -> None:
        self._controller = None if callable(source) else source
        self._make = source if callable(source) else partial(Animator, source)
        outline = self._make().outline
        needs = {"layers": (len(outline.layers), layers), "lanes": (len(outline.parameters), lanes)}
        for what, (needed, room) in needs.items():
            if needed > room:
                raise AnimationError(
                    f"animator {outline.name} needs {needed} {what} in its snapshot, which has "
                    f"{room}: pass {what}={needed}"
                )
        self._room = {"layers": layers, "lanes": lanes}
        self._bindings = Bindings(
            outline, parameters=parameters, triggers=triggers, states=states, markers=markers
        )
        self._links: dict[Actor, Link] = {}
        self._sweep_at = _FIRST_SWEEP
        # A population's actors all get the same block, and its array is slow to reach.
        self._lanes = _NO_LANES

    def animator(self, actor: Actor) -> Any:
        """The actor's animator, to read a pose from. One is made for it if none was bound."""
        link = self._link(actor)
        link.is_seen = True
        if not link.is_synced and actor.alive:
            link.restore(actor.context)
        return link.animator

    def bind(self, actor: Actor, animator: AnimatorLike) -> None:
        """Give `actor` this animator, which takes up where the actor's last one was."""
        if not hasattr(animator, "actor"):
            raise TypeError(f"expected an animator, such as Animator(controller), not {animator!r}")
        holder = animator.actor
        if isinstance(holder, Actor) and holder is not actor and holder.alive:
            raise AnimationError(f"the animator is bound to {holder}: make another for {actor}")
        if animator.outline != self._bindings.outline:
            raise AnimationError(
                f"animator {animator.outline.name} has other parameters, states or markers than "
                f"{self._bindings.outline.name}, for which the bridge was made: give it its own"
            )
        link = link_to(animator, self._bindings, is_given=True)
        if actor.alive:
            link.restore(actor.context)
        self.unbind(actor)
        self._keep(actor, link)

    def unbind(self, actor: Actor) -> None:
        """Let go of a bound animator. Until then the bridge keeps it, in case of a rewind."""
        link = self._links.pop(actor, None)
        if link and link.animator.actor is actor:
            link.animator.actor = None

    def update(
        self,
        actor: Actor,
        parameters: AnimatorParameters,
        triggers: AnimatorTriggers,
        status: Write[AnimatorStatus],
        saved: Write[AnimatorSnapshot],
        outbox: Outbox,
        tick: Tick,
    ) -> None:
        link = self._links.get(actor)
        if link is None or not link.is_synced:
            link = self._link(actor)
            link.restore(saved)
        block, lanes = self._lanes
        if block is not parameters:
            lanes = memoryview(parameters.lanes)  # type: ignore[arg-type]
            self._lanes = parameters, lanes
        if link.lanes != lanes or triggers.sequence:
            link.command(lanes, triggers)
        if link.seconds != tick.dt:
            link.seconds, link.flicks = tick.dt, nearest_flick(tick.dt)
        step = link.step
        clock = step.clock + link.flicks
        if clock < step.sampled_until:
            # In most ticks nothing happens, and only the clock moves.
            step.clock = saved.animator_clock = clock
        else:
            # Should this fault, the animator matches no snapshot.
            link.is_synced = False
            link.advance(status, saved, outbox)
            link.is_synced, clock = True, saved.animator_clock
        if link.courses:
            for state, base, start, period in link.courses:
                time = base + (clock - start) / period
                status.animator_times[state] = 0.0 if time < 0.0 else time

    def check(self, actor: Actor, saved: AnimatorSnapshot) -> None:
        link = self._links.get(actor) or link_to(self._make(), self._bindings, is_given=False)
        link.animator.check(link.read(saved))

    def restore(self, actor: Actor, saved: AnimatorSnapshot) -> None:
        self._link(actor).restore(saved)

    def __record__(self) -> dict[str, Any] | None:
        """None for a bridge whose animators come from a function of the game's."""
        if self._controller is None:
            return None
        ids = {key: list(map(list, pairs)) for key, pairs in self._bindings.written.items()}
        return {"controller": self._controller.text, **ids, **self._room}

    @classmethod
    def __replay__(cls, recorded: dict[str, Any]) -> Self:
        options = dict(recorded)
        return cls(loads_controller(options.pop("controller")), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has no animators, and makes new ones from its actors' snapshots."""
        state = vars(self) | {"_links": {}, "_sweep_at": _FIRST_SWEEP, "_lanes": _NO_LANES}
        return partial(AnimatorBridge.__new__, AnimatorBridge, **self._room), (), state

    def _link(self, actor: Actor) -> Link:
        link = self._links.get(actor)
        if link is None or link.animator.actor is not actor:
            animator = self._make()
            if animator.actor is not None:
                raise AnimationError(
                    f"the animator is bound to {animator.actor}: make another for {actor}"
                )
            link = link_to(animator, self._bindings, is_given=False)
            self._keep(actor, link)
        return link

    def _keep(self, actor: Actor, link: Link) -> None:
        if len(self._links) >= self._sweep_at:
            # Those of despawned actors and of forked worlds can be made again if need be.
            self._links = {
                other: kept
                for other, kept in self._links.items()
                if kept.is_given or (other.alive and (kept.is_seen or other.world is actor.world))
            }
            self._sweep_at = 2 * len(self._links) + _FIRST_SWEEP
        link.animator.actor = actor
        self._links[actor] = link


@cache
def _with_room(layers: int, lanes: int) -> type[Any]:
    """A bridge with a larger snapshot. Signatures are declarations, so it needs its own."""
    block = snapshot_block(layers, lanes)

    def retyped(method: Any, annotation: object) -> Any:
        clone = FunctionType(method.__code__, method.__globals__, method.__name__)
        clone.__annotations__ = method.__annotations__ | {"saved": annotation}
        return clone

    members = {
        "update": retyped(AnimatorBridge.update, Annotated[block, WRITES]),
        "check": retyped(AnimatorBridge.check, block),
        "restore": retyped(AnimatorBridge.restore, block),
    }
    return operator(type(AnimatorBridge.__name__, (AnimatorBridge,), members))
