"""Makes graphs and input from a source of random choices."""

import itertools

TENTHS = ["100ms", "200ms", "300ms", "0.5s"]
SIGNALS = ["s0", "s1"]


class Graphs:
    """`size` is about how many states a layer has."""

    def __init__(self, random, size=6):
        self.random, self.size = random, size
        self.numbers = itertools.count()

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, *options):
        return self.random.choice(options)

    def asset(self, kinds):
        self.subtrees = {}
        layers = {f"L{number}": self.layer(number, kind) for number, kind in enumerate(kinds)}
        return {
            "tickwise": 1,
            "name": "Made",
            "intents": {"a": 0, "b": 0.0},
            "signals": SIGNALS,
            "context": {"c0": 0, "c1": 0, "c2": 0},
            "subtrees": self.subtrees,
            "layers": layers,
        }

    def layer(self, number, kind, is_subtree=False):
        paths = []
        layer = {"states": self.states(number, kind, paths, (), is_subtree)}
        make = self.tree_transition if kind == "tree" else self.machine_transition
        priorities = self.random.sample(range(-20, 60), 80)
        count = self.random.randint(1, min(80, 2 * len(paths)))
        layer["transitions"] = [make(number, paths, priorities.pop()) for _ in range(count)]
        if self.maybe(0.3):
            layer["initial"] = self.pick(*layer["states"])
        if not is_subtree:
            layer |= {"kind": kind, "switch": self.pick("next_tick", "same_tick")}
            if self.maybe(0.2):
                layer["evaluators"] = ["watch"]
        return layer

    def states(self, number, kind, paths, above, is_subtree):
        states = {}
        width = 2 if above or is_subtree else max(2, self.size // 2)
        for _ in range(self.random.randint(1 if above else 2, width + 1)):
            name = f"S{next(self.numbers)}"
            state = states[name] = self.state(number, kind)
            paths.append(((*above, name), state))
            if len(above) < 3 and len(paths) < self.size and self.maybe(0.45):
                state["states"] = self.states(number, kind, paths, (*above, name), is_subtree)
                if kind == "tree":
                    self.selection(state)
                if state.get("select", "first") in ("first", "last") and self.maybe(0.3):
                    state["initial"] = self.pick(*state["states"])
            elif kind == "tree" and not is_subtree and self.maybe(0.15):
                state.pop("logic", None)
                state.pop("config", None)
                state["link"] = f"T{next(self.numbers)}"
                self.subtrees[state["link"]] = self.layer(number, kind, is_subtree=True)
        return states

    def selection(self, state):
        state["select"] = self.pick(
            "first", "last", "last", "random", "utility", "weighted", "self"
        )
        for child in state["states"].values():
            if state["select"] in ("utility", "weighted") and self.maybe(0.85):
                child["score"] = self.pick("a", "b", "0", "1.5", "2 - a", "c0 % 3")

    def state(self, number, kind):
        tag = next(self.numbers)
        state = self.pick(
            {},
            *[{"logic": "Probe", "config": {"tag": tag, "phases": self.random.randint(0, 7)}}] * 5,
            {"logic": "Probe", "config": {"tag": "$a"}},
            {"logic": "creep", "config": {"rate": self.pick(1.5, 4.0)}},
            {"logic": "Fragile", "config": {"phases": self.random.randint(1, 7)}},
            {"logic": self.pick("roll", "shout")},
        )
        if state.get("logic") != "creep" and self.maybe(0.3):
            state["duration"] = self.pick(*TENTHS)
        for key in ("on_enter", "on_update", "on_exit"):
            if self.maybe(0.2):
                state[key] = self.statement(number)
        if kind == "tree":
            if self.maybe(0.3):
                state["require"] = self.condition(clocks=False)
            if self.maybe(0.6):
                state["tasks"] = [self.task() for _ in range(self.random.randint(1, 3))]
                state["complete"] = self.pick("any", "all")
        return state

    def task(self):
        config = {
            "tag": next(self.numbers),
            "updates": self.pick(0, 1, 2, 3, 5, 99),
            "fails": self.maybe(0.25),
        }
        return {"logic": "Job", "config": config, "background": self.maybe(0.25)}

    def statement(self, number):
        value = self.pick("1", "a", "c0 % 5", "c1 % 5 - c2 % 3", "(7 if s0 else 2)")
        return self.pick(
            f"c{number} += {value}",
            f"c{number} = {value}",
            f"Move.speed = 500 + {value}",
            f"Move.lanes[a % 2] = {next(self.numbers)}",
            f"signal({self.pick(*SIGNALS)})",
            "emit(Mark(tag=-2, value=seconds + progress))",
        )

    def condition(self, clocks=True, depth=0):
        if depth < 2 and self.maybe(0.25):
            parts = [self.condition(clocks, depth + 1) for _ in range(self.random.randint(0, 3))]
            return self.pick(parts, {"all": parts}, {"any": parts})
        simple = [
            f"a {self.pick('<', '==', '>=', '!=')} {self.random.randint(0, 3)}",
            f"c{self.random.randint(0, 2)} % 2 == 0",
            f"adds_up(to={self.random.randint(0, 2)})",
            self.pick("not s0", "s1 or b > 0.5", "0 < b * 2 <= 1", "max(a, b) > abs(b - 1)"),
            self.pick("dt > 0.15", "6 // (a - 4) < -1", "b ** 2 < 0.3"),
        ]
        return self.pick(*simple, *(["seconds > 0.25", "progress >= 0.5"] if clocks else []))

    def trigger(self, number, priority):
        transition = {}
        if self.maybe(0.4):
            transition["on"] = self.pick(*SIGNALS, SIGNALS)
        if self.maybe(0.5):
            transition["when"] = self.condition()
        if self.maybe(0.1):
            count = self.random.randint(0, 2)
            rules = ({"when": self.condition(), "enabled": self.maybe(0.7)} for _ in range(count))
            transition["rules"] = list(rules)
        if self.maybe(0.45):
            transition |= self.pick(
                {"after": self.pick(*TENTHS)},
                {"window": {"seconds": self.pick([0, 0.1], [0.2, 0.25], [0.1, 0.4])}},
                {"window": {"progress": self.pick([0, 0.5], [0.4, 0.8], [0.5, 1])}},
            )
        if self.maybe(0.3):
            transition["priority"] = priority
        if self.maybe(0.3):
            transition["do"] = [self.statement(number) for _ in range(self.random.randint(1, 2))]
        if self.maybe(0.05):
            transition["enabled"] = False
        return transition

    def machine_transition(self, number, paths, priority):
        leaves = [path[-1] for path, state in paths if "states" not in state]
        groups = [f"{path[-1]}.*" for path, state in paths if "states" in state]
        source = self.pick(*leaves, *groups, "any", self.random.sample(leaves, 2))
        return {"from": source, "to": self.pick(*leaves), **self.trigger(number, priority)}

    def tree_transition(self, number, paths, priority):
        names = [path[-1] for path, _ in paths]
        transition = {"from": self.pick(*names, "any"), **self.trigger(number, priority)}
        transition["to"] = self.pick(*names)
        if self.maybe(0.2):
            ends = ["succeeded", "failed"] if self.maybe(0.5) else [transition["to"]]
            transition["to"] = self.pick(*ends, *["next"] * (transition["from"] != "any"))
        if self.maybe(0.35):
            transition["on"] = self.pick("succeeded", "failed", "completed")
        if self.maybe(0.2):
            transition["delay"] = self.pick(*TENTHS)
        return transition

    def tick(self):
        """A tick's length in seconds, and its intents and signals."""
        given = {name: True for name in SIGNALS if self.maybe(0.3)}
        if self.maybe(0.6):
            given["a"] = self.pick(0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 4)
        if self.maybe(0.3):
            given["b"] = self.pick(0.0, 0.25, 0.5, 1.0)
        return self.pick(0.1, 0.1, 0.1, 0.05, 0.35), given
