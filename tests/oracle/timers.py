"""The rules of cooldowns, buffers, `for` and `carry`, for a `LayerTick`."""

from tests.oracle.calls import FLICKS

LONGEST = 100 * 365 * 24 * 3600


def flicks_of(duration, place, least=0):
    if duration is None or isinstance(duration, int):
        return duration
    return max(least, round(min(place.value(duration), LONGEST) * FLICKS))


class Timers:
    """What a layer remembers. All three count flicks."""

    def __init__(self):
        # Until a state may be entered; since a signal was up; for which a condition has held.
        self.cooling, self.pressed, self.held = {}, {}, {}


class Timing:
    def __init__(self, run):
        self.run, self.layer, self.timers = run, run.layer, run.layer.timers
        self.transitions = [t for t in run.table.transitions if t.enabled]

    def flicks(self, duration, least=0):
        return flicks_of(duration, self.run.place(self.layer.root), least)

    def cool_down(self):
        for state in self.timers.cooling:
            self.timers.cooling[state] -= self.run.tick.flicks

    def exited(self, state):
        self.timers.cooling[state.index] = self.flicks(state.cooldown or 0)

    def may_enter(self, index):
        state = self.run.states[index]
        if any(each.index == index for each in self.layer.alive):
            return state.enabled and not self.flicks(state.cooldown)
        return state.enabled and self.timers.cooling.get(index, 0) <= 0

    def keep_time(self, leaving):
        """`leaving` has each transition that competes, with its source, deepest source first."""
        timers, passed = self.timers, self.run.tick.flicks
        buffered = [t for t in self.transitions if t.buffer]
        for name in {name for t in buffered for name in t.on}:
            longest = max(self.flicks(t.buffer) for t in buffered if name in t.on)
            age = timers.pressed.pop(name, None)
            if self.run.values[name]:
                timers.pressed[name] = 0
            elif age is not None and age + passed <= longest:
                timers.pressed[name] = age + passed
        before, timers.held = timers.held, {}
        for identity in dict.fromkeys(t.id for t in self.transitions if t.held_for):
            for transition, source in [pair for pair in leaving if pair[0].id == identity][:1]:
                if self.run.testing(source).value(transition.condition):
                    timers.held[identity] = before.get(identity, 0) + passed

    def is_recent(self, transition, name):
        age = self.timers.pressed.get(name)
        return age is not None and age <= self.flicks(transition.buffer or 0)

    def has_signal(self, transition):
        return any(
            self.run.values[name] or (transition.buffer and self.is_recent(transition, name))
            for name in transition.on
        )

    def use_signals(self, transition):
        for name in transition.on:
            if self.is_recent(transition, name):
                del self.timers.pressed[name]

    def has_held(self, transition):
        return self.timers.held.get(transition.id, -1) >= self.flicks(transition.held_for)

    def left_over(self, transition, source):
        if not transition or not transition.carry:
            return 0
        beyond = max(0, source.time - self.flicks(transition.windows[0].start))
        states, target = self.run.states, self.run.states[transition.target]
        on_the_way = [s for s in states if s.index in target.chain or target.index in s.chain]
        can_be_late = (
            any([transition.on, transition.on_results, transition.condition, transition.delay])
            or len(transition.windows) > 1
            or transition.from_any
            or source.index in target.chain[:-1]
            or any(s.require or s.cooldown or not s.enabled for s in on_the_way)
        )
        return 0 if can_be_late and beyond >= self.run.tick.flicks else beyond

    def fired(self, transition):
        self.timers.held.pop(transition.id, None)
        if not transition.delay:
            self.use_signals(transition)
