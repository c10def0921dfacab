"""The operator through which a graph drives an animator."""

from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Annotated, Any, Self, TypeAlias, cast
from weakref import WeakKeyDictionary

from tickwise.animation.animator import Animator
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
from tickwise.animation.driving import RESULTS, BoundTables, NativeData, drive, drive_in_step
from tickwise.animation.link import CustomLink
from tickwise.animation.loading import loads_controller
from tickwise.animation.protocol import AnimationError, AnimatorLike
from tickwise.animation.row_link import RowLink
from tickwise.animation.snapshots import check_snapshot, read_context
from tickwise.animation.work import Rest
from tickwise.api.actor import Actor
from tickwise.catalog.decorators import operator
from tickwise.catalog.precompiled import Attendant, Precompiled
from tickwise.data.blocks import WRITES, Write
from tickwise.data.services import Outbox, Tick

MAX_LAYERS = 256
MAX_LANES = 4096
_FIRST_SWEEP = 64
# Native code leaves a tick to CPython if it passes more markers than this.
_MOST_CROSSINGS = 128

Link: TypeAlias = RowLink | CustomLink


@operator
class AnimatorBridge:
    """Gives each actor of a population an animator, drives it, and keeps its state in context.

    `source` is a controller, or a function that makes an animator. `parameters` and `triggers`
    bind lanes to the animator's names, and `states` and `markers` give ids to those whose feedback
    the graph is to get. `layers` and `lanes` are the room in the snapshot.
    """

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
        if layers not in range(1, MAX_LAYERS + 1) or lanes not in range(1, MAX_LANES + 1):
            raise AnimationError(
                f"a snapshot has 1 to {MAX_LAYERS} layers and 1 to {MAX_LANES} lanes"
            )
        self._kind = cast("Any", type(self))
        self.__class__ = _with_room(self._kind, layers, lanes)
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
        self._forget_animators()

    def animator(self, actor: Actor) -> Any:
        """The actor's animator, to read a pose from. One is made for it if none was bound."""
        link = self._links.get(actor)
        if type(link) is RowLink and (animator := link.animator) and animator.actor is actor:
            link.is_seen = True
            return animator
        return self._link(actor).seen(actor)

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
        saved = actor.context if actor.alive else None
        if saved is not None and (snapshot := read_context(saved)):
            animator.check(snapshot)
        self.unbind(actor)
        link = self._keep(actor, animator, is_given=True)
        self._attended[actor] = link
        if saved is not None:
            link.restore(saved)

    def unbind(self, actor: Actor) -> None:
        """Let go of a bound animator. Until then the bridge keeps it, in case of a rewind."""
        link = self._links.pop(actor, None)
        if isinstance(link, RowLink):
            link.release()
        if link and link.animator is not None and link.animator.actor is actor:
            link.animator.actor = None
        self._attended.pop(actor, None)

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
        link = self._links.get(actor) or self._link(actor)
        link.update(parameters, triggers, status, saved, outbox, tick.dt)

    def check(self, actor: Actor, saved: AnimatorSnapshot) -> None:
        link = self._links.get(actor)
        if link and link.animator is not None:
            link.check(saved)
        elif snapshot := read_context(saved):
            if self._controller:
                check_snapshot(self._controller, snapshot)
            else:
                self._make().check(snapshot)

    def restore(self, actor: Actor, saved: AnimatorSnapshot) -> None:
        if self._controller is None or actor in self._links:
            self._link(actor).restore(saved)

    def __precompiled__(self) -> Precompiled | None:
        """None if the animators come from a function of the game's, or a subclass drives them."""
        if self._controller is None or type(self).update.__code__ is not _UPDATE:
            return None
        bound = self._tables_for(self._controller)
        data = NativeData(bound, tuple(Rest() for _ in bound.tables.layers))
        room = bound.tables.longest_list + _MOST_CROSSINGS
        return Precompiled(drive, drive_in_step, data, room, RESULTS, self._list_attended)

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
        state = {name: value for name, value in vars(self).items() if name not in _NOT_COPIED}
        return partial(_without_animators, self._kind, **self._room), (), state

    def _forget_animators(self) -> None:
        self._links: dict[Actor, Link] = {}
        self._sweep_at = _FIRST_SWEEP
        # The actors whose animators are bound, shown or changed, which native code cannot reach.
        self._attended: dict[Actor, Attendant] = {}
        self._tables: WeakKeyDictionary[Controller, BoundTables] = WeakKeyDictionary()

    def _list_attended(self) -> list[tuple[int, object, Attendant]]:
        attended = self._attended.copy()
        return [(actor.id, actor, link) for actor, link in attended.items() if actor.alive]

    def _tables_for(self, controller: Controller) -> BoundTables:
        if controller not in self._tables:
            self._tables[controller] = self._bindings.tables_for(controller)
        return self._tables[controller]

    def _link(self, actor: Actor) -> Link:
        link = self._links.get(actor)
        if link and (link.animator is None or link.animator.actor is actor):
            return link
        self._attended.pop(actor, None)
        animator = None if self._controller else self._make()
        if animator is not None and animator.actor is not None:
            raise AnimationError(
                f"the animator is bound to {animator.actor}: make another for {actor}"
            )
        return self._keep(actor, animator, is_given=False)

    def _keep(self, actor: Actor, animator: AnimatorLike | None, is_given: bool) -> Link:
        if len(self._links) >= self._sweep_at:
            # Those of despawned actors and of forked worlds can be made again if need be.
            for other, kept in tuple(self._links.items()):
                is_wanted = other.alive and (kept.is_seen or other.world is actor.world)
                if not kept.is_given and not is_wanted:
                    self.unbind(other)
            self._sweep_at = 2 * len(self._links) + _FIRST_SWEEP
        link: Link
        if animator is None:
            assert self._controller
            link = self._row_link(actor, self._controller)
        elif type(animator) is Animator:
            link = self._row_link(actor, animator.controller)
            link.adopt(animator, is_given)
        else:
            link = CustomLink(animator, self._bindings, is_given)
        if animator is not None:
            animator.actor = actor
        self._links[actor] = link
        return link

    def _row_link(self, actor: Actor, controller: Controller) -> RowLink:
        is_precompiled = self._controller is not None and controller.text == self._controller.text
        bound = self._tables_for(controller)
        return RowLink(actor, controller, self._bindings, bound, self._attended, is_precompiled)


_UPDATE = AnimatorBridge.update.__code__
_NOT_COPIED = ("_links", "_sweep_at", "_attended", "_tables")


def _without_animators(kind: Any, layers: int, lanes: int) -> AnimatorBridge:
    bridge: AnimatorBridge = object.__new__(_with_room(kind, layers, lanes))
    bridge._forget_animators()  # noqa: SLF001
    return bridge


@cache
def _with_room(kind: type[AnimatorBridge], layers: int, lanes: int) -> type[Any]:
    """That kind of bridge with this size of snapshot, which its signatures have to declare."""
    if (layers, lanes) == (SNAPSHOT_LAYERS, SNAPSHOT_LANES):
        return kind
    block = snapshot_block(layers, lanes)

    def retyped(method: Any, annotation: object) -> Any:
        parts = method.__globals__, method.__name__, method.__defaults__, method.__closure__
        clone = FunctionType(method.__code__, *parts)
        clone.__annotations__ = method.__annotations__ | {"saved": annotation}
        return clone

    members = {
        "update": retyped(kind.update, Annotated[block, WRITES]),
        "check": retyped(kind.check, block),
        "restore": retyped(kind.restore, block),
    }
    return operator(type(kind.__name__, (kind,), members))
