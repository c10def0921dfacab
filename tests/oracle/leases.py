"""The rules of leases: what one actor holds and asks for, and how a world settles the claims."""

from dataclasses import dataclass, replace
from itertools import product


@dataclass(frozen=True)
class Holding:
    slot: int = -1
    token: int = 0
    refused: bool = False
    # The slot and the priority of a claim that is still to be settled.
    claim: tuple[int, int] | None = None
    # The layer and the state that claimed.
    owner: tuple[int, int] | None = None
    # Flicks since the grant or the last heartbeat.
    silence: int = 0

    @property
    def held(self):
        return self.slot >= 0

    def lost(self):
        return Holding(refused=True, owner=self.owner)


class LeaseView:
    """What logic is given. A holding is one of the actor's values, under its lease's name."""

    def __init__(self, values, spec, owner, free):
        self.values, self.name, self.owner, self.free = values, spec.name, owner, free
        self.spec = spec

    def __getattr__(self, name):
        return getattr(self.values[self.name], name)

    def claim(self, slot=-1, priority=0):
        if not (self.held and slot in (-1, self.slot)):
            self.values[self.name] = Holding(claim=(slot, priority), owner=self.owner)

    def release(self, token=0):
        if token in (0, self.token):
            self.values[self.name] = Holding()

    def heartbeat(self, token=0):
        if token in (0, self.token):
            self.values[self.name] = replace(self.values[self.name], silence=0)

    def is_free(self, slot):
        return slot in self.free

    def claim_at(self, point, priority=0):
        self.claim(self.cell_of(point), priority)

    def is_free_at(self, point):
        return self.is_free(self.cell_of(point))

    def cell_of(self, point):
        """Cells are numbered along x first. Off the grid, it is a slot that does not exist."""
        cells = [cell[::-1] for cell in product(*map(range, self.spec.grid[::-1]))]
        own = tuple(value // self.spec.cell for value in point)
        return cells.index(own) if own in cells else len(cells)


class AllBut:
    """The ids that nobody holds, alive or not."""

    def __init__(self, held):
        self.held = set(held)

    def __contains__(self, slot):
        return slot > 0 and slot not in self.held


def release_all_of(owner, values):
    for name, value in values.items():
        if isinstance(value, Holding) and value.owner == owner:
            values[name] = Holding()


class Slots:
    """One kind of lease in a world. `actors` are in the order of their ids."""

    def __init__(self, spec, actors):
        self.name, self.size, self.patience = spec.name, spec.slots, spec.heartbeat
        self.actors, self.is_on_actors = actors, spec.is_on_actors
        self.is_random = spec.ties == "random"

    def holders(self):
        holdings = {actor: actor.values[self.name] for actor in self.actors}
        return {holding.slot: actor for actor, holding in holdings.items() if holding.held}

    def free(self):
        if self.is_on_actors:
            return AllBut(self.holders())
        return sorted(set(range(self.size)) - set(self.holders()))

    def revoke(self, slot):
        if holder := self.holders().get(slot):
            holder.values[self.name] = holder.values[self.name].lost()

    def resize(self, size):
        self.size = size
        for slot in self.holders():
            if slot >= size:
                self.revoke(slot)

    def expire(self, flicks):
        for slot, actor in self.holders().items():
            holding = actor.values[self.name]
            is_paused = holding.owner and actor.is_paused(*holding.owner)
            if self.patience and not actor.suspended and not is_paused:
                actor.values[self.name] = replace(holding, silence=holding.silence + flicks)
                if holding.silence + flicks > self.patience:
                    self.revoke(slot)

    def settle(self, tokens, luck, living):
        """`luck` gives an actor's place in a draw. `living` are the ids that can be held."""
        for slot in self.holders() if self.is_on_actors else ():
            if slot not in living:
                self.revoke(slot)
        claimants = [actor for actor in self.actors if actor.values[self.name].claim]
        ranks = {actor: -actor.values[self.name].claim[1] for actor in claimants}
        drawn = sorted(claimants, key=lambda a: luck(self.name, a)) if self.is_random else claimants
        for actor in sorted(drawn, key=ranks.get):
            holding, free = actor.values[self.name], self.free()
            slots = [each for each in living if each in free] if self.is_on_actors else free
            fitting = [slot for slot in slots if holding.claim[0] in (-1, slot)]
            actor.values[self.name] = (
                Holding(fitting[0], owner=holding.owner) if fitting else holding.lost()
            )
        for actor in sorted(claimants, key=ranks.get):
            if (holding := actor.values[self.name]).held:
                actor.values[self.name] = replace(holding, token=next(tokens))
