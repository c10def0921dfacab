"""Makes up charts, and input for them. Every action leaves its mark on `trail`, in order."""

from itertools import count

EVENTS = ["a", "b", "a.x", "a.x.y", "c.z"]
PATTERNS = ["a", "a", "b", "b", "a.x", "a.*", "c", "c.z", "*", "up", "down", "done"]
# In the order of declaration, which is not that of the alphabet.
SIGNALS = ["up", "down"]


class Charts:
    def __init__(self, source, size=14):
        self.source, self.room, self.numbers = source, size, count()
        # By name: each state's keys, and its parent's name.
        self.states, self.parents = {}, {}

    def asset(self):
        source = self.source
        layer = {"kind": "chart", "states": self._children(None, False, 0)}
        for name, state in self.states.items():
            self._decorate(name, state)
        self._initial(None, layer)
        layer["transitions"] = [self._transition() for _ in range(2 * len(self.states) + 2)]
        layer["transitions"].append({"from": source.choice(self._sources()), "on": "Pay"})
        if source.random() < 0.3:
            layer["on_update"] = self._actions()
        return {
            "tickwise": 1,
            "name": "Made",
            "intents": {"level": 0},
            "signals": SIGNALS,
            "context": {"trail": 0, "fuel": 0},
            "layers": {"main": layer},
        }

    def tick(self):
        """Its length in tenths of a second, the level, the signals, and the events."""
        source = self.source
        events = source.choices([*EVENTS, "other", 2, 7], k=source.choice([0, 1, 1, 2, 3]))
        signals = [name for name in SIGNALS if source.random() < 0.2]
        return source.choice([0, 1, 1, 3]), source.randrange(4), signals, events

    def _children(self, parent, are_regions, depth):
        source, children = self.source, {}
        for place in range(source.randint(2, 3)):
            name = f"S{next(self.numbers)}"
            self.room -= 1
            state = children[name] = self.states[name] = {}
            self.parents[name] = parent
            if self.room > 0 and depth < 4 and source.random() < (0.8 if are_regions else 0.55):
                state["parallel"] = source.random() < 0.4
                state["states"] = self._children(name, state["parallel"], depth + 1)
            elif place and not are_regions and source.random() < (0.35 if parent else 0.05):
                state["final"] = True
        while parent and source.random() < 0.35:
            name = f"H{next(self.numbers)}"
            self.states[name] = {"history": source.choice(["shallow", "deep"])}
            self.parents[name] = parent
            history = {name: self.states[name]}
            children = history | children if source.random() < 0.5 else children | history
        return children

    def _decorate(self, name, state):
        source = self.source
        if "history" in state:
            state["on_initial"] = self._actions()
            if source.random() < 0.6:
                siblings = self.states[self.parents[name]]["states"]
                own = [each for each in siblings if each.startswith("H")]
                state["initial"] = self._targets(self.parents[name], own)
            return
        state["on_enter"], state["on_exit"] = self._actions(), self._actions()
        if source.random() < 0.15:
            state["on_enter"].append(self._mark("Pay.amount"))
        if source.random() < 0.2:
            state["on_update"] = self._actions()
        if source.random() < 0.3:
            state["logic"] = "Count"
        if source.random() < 0.08:
            state["defer"] = [source.choice(["a.x", "b", "Pay", "up"])]
        if source.random() < 0.06:
            state["cooldown"] = 0.3
        if "states" in state and not state["parallel"]:
            state["on_initial"] = self._actions()
            self._initial(name, state)

    def _initial(self, name, holder):
        if self.source.random() < 0.4:
            holder["initial"] = self._targets(name)

    def _above(self, name):
        return [] if name is None else [name, *self._above(self.parents[name])]

    def _targets(self, parent, barred=()):
        """One state below `parent`, and perhaps others that can be entered with it."""
        inside = [
            name
            for name in self.states
            if name != parent and name not in barred and parent in (None, *self._above(name))
        ]
        chosen = [self.source.choice(inside)]
        for name in self.source.choices(inside, k=2):
            if all(self._are_apart(name, other) for other in chosen):
                chosen.append(name)
        return chosen

    def _are_apart(self, *names):
        one, other = (self.parents[name] if name.startswith("H") else name for name in names)
        shared = [name for name in self._above(one) if name in self._above(other)]
        return shared and shared[0] not in (one, other) and self.states[shared[0]]["parallel"]

    def _sources(self):
        return [
            name
            for name, state in self.states.items()
            if "history" not in state and (self.parents[name] or "final" not in state)
        ]

    def _transition(self):
        source = self.source
        start = "any" if source.random() < 0.04 else source.choice(self._sources())
        written = {"from": start, "do": self._actions()}
        has_children = "states" in self.states.get(start, {})
        if has_children and source.random() < 0.25:
            written |= {"to": self._targets(start), "internal": True}
        elif source.random() < 0.85:
            near = self.parents.get(start) if source.random() < 0.7 else None
            written["to"] = self._targets(near)
        if source.random() < 0.3:
            other = source.choice(list(self.states))
            tests = ["level > 1", "trail % 3 == 0", f"in_state({other})", "seconds < 0.25", "up"]
            written["when"] = source.choice(tests)
        if source.random() < 0.1:
            written["priority"] = source.choice([-1, 1])
        if source.random() < 0.1:
            written["do"].append(self._mark("int(seconds * 10 + 0.5)"))
        return written | self._trigger(start, written)

    def _trigger(self, start, written):
        source, kind = self.source, self.source.random()
        can_end = [name for name in self.states if self._has_final(name)]
        if kind < 0.1:
            # It runs out, as an eventless transition must.
            written["do"].append("fuel += 1")
            return {"when": f"fuel % 4 == level and {written.get('when', 'True')}"}
        if kind < 0.25:
            carry = "to" in written and source.random() < 0.3
            return {"after": source.choice([0.1, 0.2, 0.4]), "carry": carry}
        if kind < 0.33:
            written["do"].append(self._mark("Pay.amount"))
            return {"on": "Pay", "when": source.choice(["True", "Pay.amount > 3"])}
        if kind < 0.5 and start in can_end:
            return {"on": "completed"}
        if kind < 0.38 and can_end:
            return {"on": f"done.state.{source.choice(can_end)}"}
        timed = {"after": 0.2} if source.random() < 0.05 else {}
        return {"on": source.sample(PATTERNS, source.choice([1, 1, 2]))} | timed

    def _has_final(self, name):
        finals = (each for each, state in self.states.items() if "final" in state)
        return any(name in self._above(final)[1:] for final in finals)

    def _mark(self, value=None):
        return f"trail = (trail * 31 + {value or next(self.numbers)}) % 1000003"

    def _actions(self):
        source, event = self.source, self.source.choice(EVENTS)
        extras = [
            f"raise {event}",
            f"signal({source.choice(SIGNALS)})",
            f"send({event}, after={source.choice([0, 0.1, 0.3])}, id={source.choice('ij')})",
            f"cancel({source.choice('ij')})",
            self._mark(f"(5 if in_state({source.choice(list(self.states))}) else 6)"),
        ]
        if source.random() < 0.25:
            # Most passes leave it out, so that most loops end.
            extra = source.choice(extras)
            return [f"if trail % 3 == 1:\n  {extra}\nelse:\n  {self._mark()}", self._mark()]
        return [self._mark()]
