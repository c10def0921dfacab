"""What generated code calls. Both engines run these functions, so they keep to Numba's subset.

Those whose first parameter is `self` are methods of a view.
"""

from typing import Any

from tickwise.codegen.primitives import fail, id_of, multiply_add, post
from tickwise.data.blocks import MAX_SLOT
from tickwise.data.services import Exit
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS
from tickwise.layout.messages import (
    DESPAWN,
    KIND,
    ROW,
    SENDER,
    SEQUENCE,
    TARGET,
    TO_EVERYONE,
    TO_SELF,
)
from tickwise.layout.row import (
    ANY_SLOT,
    FAULTED,
    NO_CLAIM,
    NO_OWNER,
    STEPPING,
    STOPPED,
    SUSPENDED,
)

# Places in a worker's counters.
NOTED, DROPPED, DROPPED_BEFORE_ROW, SEARCHES = range(4)

# SplitMix64 cut to 63 bits, where exact integers and wrapping ones agree.
MASK = (1 << 63) - 1
GAMMA = 0x1E3779B97F4A7C15
MIX_1 = 0x3F58476D1CE4E5B9
MIX_2 = 0x14D049BB133111EB
TWO_TO_53 = 1 << 53


def mix(bits: Any) -> Any:
    """Scramble 63 bits. Takes a number or a NumPy array of int64."""
    bits = multiply_add(bits ^ (bits >> 30), MIX_1, 0) & MASK
    bits = multiply_add(bits ^ (bits >> 27), MIX_2, 0) & MASK
    return bits ^ (bits >> 31)


def first_random_state(seed: int, ids: Any) -> Any:
    """Where the random streams of the actors with these ids begin."""
    return mix((mix(seed & MASK) + ids * GAMMA) & MASK)


def random(self: Any) -> Any:
    state = multiply_add(self.state, 1, GAMMA) & MASK
    self.state = state
    return (mix(state) >> 10) / TWO_TO_53


def uniform(self: Any, low: float = 0.0, high: float = 1.0) -> Any:
    return low + (high - low) * random(self)


def randint(self: Any, low: int, high: int) -> int:
    if high < low:
        fail("randint({}, {}) has no number to choose: put the lower one first", low, high)
    return min(high, low + int(random(self) * (float(high) - float(low) + 1.0)))


def chance(self: Any, probability: float) -> Any:
    return random(self) < probability


def note(self: Any, kind: int, row: int, target: int, sender: int, sequence: int) -> Any:
    """Append a header to the journal and return its place."""
    place = self.counters[NOTED]
    self.counters[NOTED] = place + 1
    start = place * self.width
    words = self.words
    if start >= len(words):
        fail("the journal is full")
    words[start + SEQUENCE] = sequence
    words[start + KIND] = kind
    words[start + ROW] = row
    words[start + TARGET] = target
    words[start + SENDER] = sender
    return place


def reserve(self: Any, kind: int, to: int, lossy: bool) -> Any:
    """The place for an event's payload, or -1 if it is lossy and the outbox is full."""
    frame = self.frame
    posted = frame.posted
    if posted >= self.limit:
        if kind < 0:
            fail(
                "more than {} spawns and events in one tick: ask for fewer, or raise "
                "world.add(..., outbox=)",
                self.limit,
            )
        if not lossy:
            fail(
                "more than {} events in one tick: emit fewer, declare the event with lossy=True, "
                "or raise world.add(..., outbox=)",
                self.limit,
            )
        self.counters[DROPPED] += 1
        return -1
    frame.posted = posted + 1
    return note(self, kind, self.row, to, 0, 0)


def emit(self: Any, event: Any) -> None:
    post(event, self, TO_SELF)


def send(self: Any, to: int, event: Any) -> None:
    if to < 0:
        fail("cannot send to {}: it is not an actor's id", to)
    post(event, self, to)


def send_all(self: Any, others: Any, event: Any) -> int:
    count = 0
    for other in others:
        send(self, id_of(other), event)
        count += 1
    return count


def broadcast(self: Any, event: Any) -> None:
    post(event, self, TO_EVERYONE)


def despawn(self: Any) -> None:
    reserve(self, DESPAWN, 0, False)


def claim(self: Any, slot: int = ANY_SLOT, priority: int = 0) -> None:
    if slot < ANY_SLOT or slot >= MAX_SLOT:
        fail("cannot claim slot {}: slots run from 0 to {}, and -1 is any", slot, MAX_SLOT - 1)
    if self.held and (slot == ANY_SLOT or slot == self.slot):
        return
    release(self, 0)
    self.wanted = slot
    self.priority = priority


def release(self: Any, token: int = 0) -> None:
    if token != 0 and token != self.token:
        return
    self.held = False
    self.slot = -1
    self.token = 0
    self.refused = False
    self.wanted = NO_CLAIM
    self.priority = 0
    self.owner = NO_OWNER
    self.age = 0


def heartbeat(self: Any, token: int = 0) -> None:
    if token == 0 or token == self.token:
        self.age = 0


def is_free(self: Any, slot: int) -> Any:
    """`taken` ends with the answer for every slot beyond it."""
    return slot >= 0 and not self.taken[min(slot, len(self.taken) - 1)]


def claim_actor(self: Any, slot: int = ANY_SLOT, priority: int = 0) -> None:
    if self.held and slot == self.slot:
        return
    if slot < 0:
        fail("cannot claim slot {}: this lease is on actors, so give an id", slot)
    release(self, 0)
    self.wanted = slot
    self.priority = priority


def is_actor_free(self: Any, slot: int) -> Any:
    """`taken` is sorted, and has twice the id plus one for each actor that is held."""
    low, high = 0, len(self.taken)
    while low < high:
        middle = (low + high) // 2
        if self.taken[middle] >> 1 < slot:
            low = middle + 1
        else:
            high = middle
    is_listed = low < len(self.taken) and self.taken[low] >> 1 == slot
    return slot > 0 and not (is_listed and self.taken[low] & 1 == 1)


def tick_at(tick: Any, seconds: float) -> Any:
    tick.seconds = seconds
    return tick


def check_progress(logic: str, before: float, now: float) -> None:
    if not before <= now <= 1.0:
        fail(
            "{} moved progress from {} to {}: it must stay within 0..1 and never fall",
            logic,
            before,
            now,
        )


def take_best(weights: Any, first: int, stop: int) -> int:
    """The place of the highest weight, the first of equals, or -1. NaN marks one as taken."""
    best = -1
    for place in range(first, stop):
        weight = weights[place]
        if weight == weight and (best < 0 or weight > weights[best]):
            best = place
    return best


def take_by_chance(weights: Any, first: int, stop: int, stream: Any) -> int:
    """A place drawn by weight, or -1. If no weight is above zero, all have an equal chance."""
    total = 0.0
    count = 0
    for place in range(first, stop):
        if weights[place] == weights[place]:
            total += max(weights[place], 0.0)
            count += 1
    if count == 0:
        return -1
    left = random(stream) * (total if total > 0.0 else float(count))
    drawn = -1
    for place in range(first, stop):
        weight = weights[place]
        if weight == weight and (weight > 0.0 or total == 0.0):
            drawn = place
            left -= weight if total > 0.0 else 1.0
            if left < 0.0:
                break
    return drawn


def shared_depth(chains: Any, width: int, leaf: int, target: int) -> int:
    """How many states of `leaf`'s path stay active on the way to `target`, which never does."""
    depth = 0
    while chains[leaf * width + depth] == chains[target * width + depth]:
        if chains[target * width + depth] == target:
            break
        depth += 1
    return depth


def common_depth(chains: Any, width: int, one: int, other: int) -> int:
    """How many states the paths to two states share. Either may be -1, for no state."""
    depth = 0
    while one >= 0 and other >= 0 and depth < width:
        state = chains[one * width + depth]
        if state < 0 or state != chains[other * width + depth]:
            break
        depth += 1
    return depth


def checked_score(score: float) -> float:
    if score != score:
        fail("a score is NaN: it must be a number")
    return score


def exit_reason(stopping: bool, finished: bool) -> Exit:
    if stopping:
        return Exit.STOPPED
    return Exit.COMPLETED if finished else Exit.INTERRUPTED


def bound_flicks(seconds: float, least: int) -> int:
    """A duration that a field gave. NaN is never reached, so it counts as the longest."""
    if not seconds < MAX_SECONDS:
        return MAX_SECONDS * FLICKS_PER_SECOND
    return max(round(seconds * FLICKS_PER_SECOND), least) if seconds > 0 else least


def stands_still(flags: Any) -> Any:
    """Takes one row's flags, or a NumPy array of them."""
    return (flags & (FAULTED | STOPPED) != 0) | (flags & (SUSPENDED | STEPPING) == SUSPENDED)


def check_inbox(count: int, limit: int) -> None:
    if count > limit:
        fail(
            "more than {} events arrived in one tick: send fewer, declare the event with "
            "lossy=True, or raise world.add(..., inbox=). Events that waited while the actor "
            "was suspended all arrive when it resumes",
            limit,
        )
