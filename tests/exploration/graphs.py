"""Small graphs that a search must cover completely, and that brute force can cover too."""

import itertools

LEAVES = "ABCDE"


class Graphs:
    """With `is_slow`, times are ten times as long, so that a search jumps."""

    def __init__(self, random, is_slow=False):
        self.random, self.is_slow = random, is_slow
        self.features = set(
            random.sample(
                ["x", "k", "pay", "bell", "chance", "sky", "script", "stack", "hits", "fault"], 3
            )
        )
        self.features -= {"fault"} if "chance" in self.features else set()
        self.paths = []

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, *options):
        return self.random.choice(options)

    def time(self):
        return self.pick(1.5, 2, 2.45, 3) if self.is_slow else self.pick(0.1, 0.2, 0.25, 0.3)

    def asset(self):
        kinds = [self.pick("machine", "machine", "tree", "chart")]
        kinds += [self.pick("machine", "tree", "chart")] * self.maybe(0.3 if self.is_slow else 0.5)
        self.has_chart = "chart" in kinds
        layers = {f"L{number}": self.layer(number, kind) for number, kind in enumerate(kinds)}
        return {
            "tickwise": 1,
            "name": "Made",
            "intents": {"x": 0.0, "k": 0, "held": False},
            "signals": ["s", "t"],
            "context": {"n0": 0, "n1": 0, "m": 0, "hits": 0, "spare": 0},
            "layers": layers,
        }

    def layer(self, number, kind):
        self.number, self.kind = number, kind
        names = [f"{letter}{number}" for letter in LEAVES[: self.random.randint(2, 4 - number)]]
        leaves = {name: self.state() for name in names}
        states, self.group = dict(leaves), None
        if len(names) > 2 and self.maybe(0.6):
            self.group = f"G{number}"
            inner = {name: states.pop(name) for name in names[1:]}
            states[self.group] = {"states": inner}
            if kind == "tree":
                modes = ["first", "last", "sequence", "fallback", "utility"]
                modes += ["random", "weighted"] * 2 * self.has("chance")
                states[self.group]["select"] = mode = self.pick(*modes)
                for state in inner.values() if mode in ("utility", "weighted") else ():
                    state["score"] = self.pick(1, 2, *[f"n{number}"] * (mode == "utility"))
                if self.maybe(0.25):
                    states[self.group][self.pick("repeat", "retry")] = 2
                if self.maybe(0.25):
                    states[self.group]["reselect"] = self.pick(0.2, 0.3)
            elif kind == "chart" and self.maybe(0.4):
                halves = ({name: inner[name], f"{name}b": {}} for name in inner)
                regions = {f"R{at}{number}": {"states": each} for at, each in enumerate(halves)}
                states[self.group] = {"parallel": True, "states": regions}
                names += [f"{name}b" for name in inner]
            elif kind == "chart" and self.maybe(0.4):
                inner[f"H{number}"] = {"history": "shallow"}
        self.paths += [f"L{number}.{name}" for name in names]
        ring = itertools.pairwise(names)
        pairs = [
            *ring,
            *(self.random.choices(names, k=2) for _ in range(self.random.randint(1, 3))),
        ]
        if self.group and f"H{number}" in states[self.group]["states"]:
            pairs.append((names[0], f"H{number}"))
        if self.maybe(0.4):
            wide = f"{self.group}.*" if kind == "machine" else self.group
            pairs.append((self.pick("any", *[wide] * bool(self.group)), self.pick(*names)))
        return {
            "kind": kind,
            "switch": self.pick("same_tick", "next_tick"),
            "states": states,
            "transitions": [self.transition(*pair, names) for pair in pairs],
            **({"on_update": self.statement()} if self.maybe(0.15) else {}),
        }

    def has(self, feature):
        return feature in self.features

    def state(self):
        state = {}
        if self.has("script") and self.number == 0 and self.maybe(0.4):
            state = {
                "logic": self.pick("pulse", "listen", "listen_on"),
                "config": {"beat": self.time()},
            }
            if self.kind == "tree":
                state["logic"] = "pulse"
        elif self.maybe(0.25):
            state["duration"] = self.time()
        elif self.kind == "tree" and self.maybe(0.4):
            state["tasks"] = [{"logic": "wait", "config": {"seconds": self.time()}}]
        if self.maybe(0.12):
            state["cooldown"] = self.time()
        if self.maybe(0.25):
            state[self.pick("on_enter", "on_enter", "on_exit", "on_exit", "on_update")] = (
                self.statement()
            )
        if self.kind == "tree" and self.maybe(0.15):
            state["require"] = self.condition(clocks=False)
        return state

    def statement(self):
        own = f"n{self.number}"
        options = [f"{own} = ({own} + 1) % 3", f"{own} = 0", f"{own} = 1 if s else 2"]
        options += ["signal(t)"] * (self.kind != "chart")
        options += ["emit(bell)"] * 2 * self.has("bell")
        options += [f"{own} = 2 // (2 - {own}) % 3"] * self.has("fault")
        if self.number == 0:
            options += ["spare += 1", *["hits += 1", "hits += 1", "hits = 0"] * self.has("hits")]
        return self.pick(*options)

    def condition(self, clocks=True):
        sign = self.pick("<", "<=", ">", ">=", "==", "!=")
        options = [f"n{self.pick(0, 1)} {sign} 1", "not t"]
        options += [f"x {sign} {self.pick(1, 1.5)}", "1 < abs(x) < 1.5"] * self.has("x")
        options += [f"k {sign} 2", "k in (1, 3)", "-k > 0.5"] * self.has("k")
        options += ["chance(0.5)"] * 2 * self.has("chance")
        options += ["Sky.night", "not Sky.night"] * self.has("sky")
        options += [f"hits {sign} 2"] * 2 * self.has("hits")
        options += [f"m {sign} 1"] * self.has("script")
        options += [f"in_state({self.pick(*self.paths)})"] if self.paths else []
        options += [f"seconds {sign} {self.time()}", "progress > 0.5"] * clocks
        return self.pick(*options)

    def transition(self, source, target, names):
        made = {"from": source, "to": target}
        events = ["bell"] * self.has("bell") * (not self.has_chart or "bell" in self.features)
        if self.maybe(0.55):
            made["on"] = self.pick("s", "t", "s", ["s", "t"], *events, *["Pay"] * self.has("pay"))
            if self.maybe(0.15) and made["on"] in ("s", "t") and self.kind != "chart":
                made["buffer"] = self.time()
        elif self.maybe(0.2):
            made["on"] = self.pick("succeeded", "completed") if self.kind == "tree" else "completed"
        if made.get("on") == "Pay":
            made["when"] = self.pick("Pay.amount > 1", "Pay.amount == 1", "Pay.amount < 1")
        elif self.maybe(0.45):
            made["when"] = self.condition()
            if self.group and source in names[1:] and self.maybe(0.2):
                made["when"] = f"seconds({self.group}) > {self.time()}"
            if self.maybe(0.15) and self.kind != "chart" and "chance" not in made["when"]:
                made["for"] = self.time()
        if self.maybe(0.15):
            made["window"] = self.pick(
                {"seconds": [0.1, self.time() + 0.1]}, {"progress": [0.4, 0.8]}
            )
        elif self.maybe(0.3) or ("on" not in made and (self.kind == "chart" or "when" not in made)):
            made["after"] = self.time()
            made |= {"carry": True} if self.maybe(0.15) else {}
        if self.kind == "tree" and self.maybe(0.15):
            made["delay"] = self.time()
        if self.maybe(0.3):
            made["do"] = self.statement()
        if self.has("stack") and self.kind != "chart" and "carry" not in made:
            if self.maybe(0.3):
                made["push"] = True
            elif self.maybe(0.3):
                made = {key: it for key, it in made.items() if key != "to"} | {"pop": True}
            elif self.maybe(0.2):
                made["clear"] = True
        return made
