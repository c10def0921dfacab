"""The tasks that every tree has. To the engines they are logic like any other."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from types import MappingProxyType

from tickwise.catalog import logic_spec, task
from tickwise.catalog.specs import BlockSpec, Logic, Need, Requirement
from tickwise.data.blocks import Lease, Memory
from tickwise.data.services import FAILED, SUCCEEDED, Random, Result, Tick
from tickwise.data.time import FLICKS_PER_SECOND

# Time is a whole number of flicks, so this margin undoes any rounding of it to a float.
_HALF_FLICK = 0.5 / FLICKS_PER_SECOND


@task
def wait(tick: Tick, seconds: float, spread: float = 0.0) -> Result | None:
    """Succeeds after `seconds`, give or take a random time of up to `spread`."""
    if tick.seconds >= seconds - _HALF_FLICK:
        return SUCCEEDED
    return None


class Jitter(Memory):
    offset: float = 0.0


@task(name="wait")
class SpreadWait:
    """Stands in for `wait` when it has a spread, so that only then does it need random numbers."""

    seconds: float
    spread: float = 0.0

    def enter(self, jitter: Jitter, random: Random) -> None:
        jitter.offset = random.uniform(-self.spread, self.spread)

    def update(self, jitter: Jitter, tick: Tick) -> Result | None:
        if tick.seconds >= self.seconds + jitter.offset - _HALF_FLICK:
            return SUCCEEDED
        return None


@task
def wait_until(condition: bool) -> Result | None:
    """Succeeds in the first update in which `condition`, an expression, holds."""
    if condition:
        return SUCCEEDED
    return None


@task
def wait_for(on: bool) -> Result | None:
    """Succeeds when the signal or event `on`, or one of a list, happens."""
    if on:
        return SUCCEEDED
    return None


class AnyLease(Lease):
    """Stands for the class that the config of `hold` names."""


class Tenure(Memory):
    granted: bool = False


@task(name="hold")
class Hold:
    """Claims a slot of `lease`, and runs while it holds it. Fails if it is refused or lost."""

    lease: str
    slot: int = -1
    priority: int = 0

    def enter(self, lease: AnyLease) -> None:
        lease.claim(self.slot, self.priority)

    def update(self, lease: AnyLease, tenure: Tenure, tick: Tick) -> Result | None:
        if lease.refused or (tenure.granted and not lease.held):
            return FAILED
        if lease.held:
            tenure.granted = True
            lease.heartbeat()
        elif tick.seconds > tick.dt:
            # No answer came: a load or a reload put this task in a running state, with no `enter`.
            lease.claim(self.slot, self.priority)
        return None


@cache
def specs() -> Mapping[str, Logic]:
    """The built-in tasks by name.

    In an asset, `seconds` and `spread` are durations, `condition` is a condition, `on` names
    signals or events, and `lease` names a Lease class.
    """
    found = (logic_spec(target) for target in (Hold, wait, wait_for, wait_until))
    return MappingProxyType({logic.name: logic for logic in found})


@cache
def spread_wait() -> Logic:
    return logic_spec(SpreadWait)


def hold_of(lease: BlockSpec) -> Logic:
    """`hold`, taking `lease` in the place of `AnyLease`."""

    def specialised(wanted: Requirement) -> Requirement:
        return replace(wanted, block=lease) if wanted.need is Need.LEASE else wanted

    hold = specs()["hold"]
    callbacks = tuple(
        replace(callback, requirements=tuple(map(specialised, callback.requirements)))
        for callback in hold.callbacks
    )
    return replace(hold, callbacks=callbacks)


def is_builtin(logic: Logic) -> bool:
    return any(logic.target is own for own in (wait, SpreadWait, wait_until, wait_for, Hold))
