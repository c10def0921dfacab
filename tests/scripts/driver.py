"""Runs a script as the coroutine that CPython makes of it, by the rules in the manual."""

import inspect
import itertools
from types import FunctionType, SimpleNamespace

import tickwise as tw

FLICKS = 705_600_000


class Pause:
    def __await__(self):
        yield


class Expired(BaseException):
    pass


class Limit:
    def __init__(self, driver, seconds):
        self.driver, self.expired = driver, False
        self.deadline = driver.clock + max(0, round(seconds * FLICKS))

    def __enter__(self):
        self.driver.limits.append(self)
        return self

    def __exit__(self, kind, error, traceback):
        self.driver.limits.pop()
        if kind is not Expired:
            return False
        self.expired = self.deadline <= self.driver.clock
        return self.driver.deadline > self.driver.clock


class Driver:
    """`tw` stands in for Tickwise in the script's globals. Times are in flicks."""

    def __init__(self):
        names = ("wait", "next_tick", "until", "receive", "during", "every", "move_on_after")
        plain = {name: getattr(tw, name) for name in ("FAILED", "SUCCEEDED", "Vec2")}
        self.tw = SimpleNamespace(**{name: getattr(self, name) for name in names}, **plain)

    def bound(self, script):
        """A copy of the script, and of its module's helpers, that awaits this driver."""
        names = {**script.__globals__, "tw": self.tw}
        for name, value in script.__globals__.items():
            if inspect.iscoroutinefunction(value):
                names[name] = FunctionType(value.__code__, names, name, value.__defaults__)
        return names[script.__name__]

    def start(self, coroutine):
        self.coroutine, self.result = coroutine, None
        self.now, self.clock, self.limits, self.events = 0, 0, [], []

    def update(self, flicks, events=()):
        self.now += flicks
        self.events = list(events)
        if self.result is None:
            try:
                self.coroutine.send(None)
            except StopIteration as stop:
                self.result = stop.value or tw.SUCCEEDED

    def exit(self):
        self.coroutine.close()

    @property
    def deadline(self):
        return min((limit.deadline for limit in self.limits), default=float("inf"))

    def expire(self):
        self.clock = self.deadline
        raise Expired

    def move_on_after(self, seconds):
        return Limit(self, seconds)

    async def wait(self, seconds):
        if seconds <= 0:
            await self.next_tick()
            return
        end = self.clock + round(seconds * FLICKS)
        while self.now < min(end, self.deadline):
            await Pause()
        if end > self.deadline:
            self.expire()
        self.clock = end

    async def next_tick(self):
        if self.now >= self.deadline:
            self.expire()
        await Pause()
        if self.now > self.deadline:
            self.expire()
        self.clock = self.now

    async def during(self, seconds):
        left = round(seconds * FLICKS)
        while left > 0:
            if self.clock >= self.deadline:
                self.expire()
            while self.now <= self.clock:
                await Pause()
            passed = min(self.now, self.deadline, self.clock + left) - self.clock
            self.clock, left = self.clock + passed, left - passed
            yield passed / FLICKS

    async def every(self, seconds, times=None):
        for turn in itertools.count() if times is None else range(times):
            yield turn
            await self.wait(seconds)

    async def until(self, test):
        while not test():
            await self.next_tick()

    async def receive(self, kind):
        await self.until(lambda: any(event.kind == kind.__name__ for event in self.events))
        place = next(at for at, event in enumerate(self.events) if event.kind == kind.__name__)
        return self.events.pop(place)
