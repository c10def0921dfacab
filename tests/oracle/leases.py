"""The rules of leases: what one actor holds and asks for, and how a world settles the claims."""

from dataclasses import dataclass, replace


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

    def __init__(self, values, name, owner, free):
        self.values, self.name, self.owner, self.free = values, name, owner, free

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


def release_all_of(owner, values):
    for name, value in values.items():
        if isinstance(value, Holding) and value.owner == owner:
            values[name] = Holding()


class Slots:
    """One kind of lease in a world. `actors` are in the order of their ids."""

    def __init__(self, spec, actors):
        self.name, self.size, self.patience = spec.name, spec.slots, spec.heartbeat
        self.actors = actors

    def holders(self):
        holdings = {actor: actor.values[self.name] for actor in self.actors}
        return {holding.slot: actor for actor, holding in holdings.items() if holding.held}

    def free(self):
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

    def settle(self, tokens):
        claimants = [actor for actor in self.actors if actor.values[self.name].claim]
        for actor in sorted(claimants, key=lambda actor: -actor.values[self.name].claim[1]):
            holding = actor.values[self.name]
            fitting = [slot for slot in self.free() if holding.claim[0] in (-1, slot)]
            actor.values[self.name] = (
                Holding(fitting[0], next(tokens), owner=holding.owner)
                if fitting
                else holding.lost()
            )
