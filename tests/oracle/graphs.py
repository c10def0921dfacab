"""Makes graphs and input from a source of random choices."""

import itertools

from tests.oracle.composite_graphs import add_composites
from tests.oracle.scripts import add_scripts
from tests.oracle.timed_graphs import Timings

TENTHS = ["100ms", "200ms", "300ms", "0.5s"]
SIGNALS = ["s0", "s1"]
FEATURES = ("events", "leases", "claims", "stack", "timers", "composites")
# Only one layer may change a kind of lease, so each has its own.
LEASES = {0: "Bench", 1: "Desk"}
EVENTS = ["Ping", "Noise", "Pair", "bell"]
PAYLOADS = {"Ping": "Ping.amount", "Noise": "Noise.amount", "Pair": "Pair.both[a % 2]"}
ROUTES = [
    {"event": "Ping", "signal": "s0"},
    {"event": "Noise", "signal": "s1"},
    {"event": "Ping", "intent": "d", "field": "amount"},
    {"event": "Noise", "intent": "d", "field": "amount"},
    {"event": "Ping", "intent": "e", "adapter": "signed"},
    {"event": "Noise", "intent": "e", "field": "amount"},
    {"event": "Pair", "intent": "pair", "field": "both"},
]


class Graphs:
    """`size` is about the states in a layer. `features` are of `FEATURES`, or "scripts"."""

    def __init__(self, random, size=6, features=()):
        self.random, self.size, self.features = random, size, features
        self.numbers = itertools.count()

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, *options):
        return self.random.choice(options)

    def uses(self, feature, chance):
        return feature in self.features and self.maybe(chance)

    def some(self, options, least=0):
        return self.random.sample(options, self.random.randint(least, len(options)))

    def asset(self, kinds):
        self.subtrees = {}
        layers = {f"L{number}": self.layer(number, kind) for number, kind in enumerate(kinds)}
        asset = {
            "tickwise": 1,
            "name": "Made",
            "intents": {"a": 0, "b": 0.0},
            "signals": SIGNALS,
            "context": {"c0": 0, "c1": 0, "c2": 0},
            "subtrees": self.subtrees,
            "layers": layers,
        }
        if "composites" in self.features:
            add_composites(self, asset)
        if "timers" in self.features:
            Timings(self).add_to(asset)
        if "scripts" in self.features:
            add_scripts(asset, self)
        if "events" in self.features:
            asset["events"] = [*self.some(ROUTES, least=2), {"event": "bell", "signal": "s1"}]
            asset["intents"] |= {"d": self.fed("int"), "e": self.fed("int")}
            asset["intents"]["pair"] = self.fed("int[2]")
        return asset

    def fed(self, kind):
        reducers = ["last", "sum", "min", "max", *["in_order"] * 3]
        intent = {"type": kind, "reduce": self.pick(*reducers)}
        return intent | ({"capacity": self.pick(2, 3)} if self.maybe(0.3) else {})

    def operators(self):
        """Their names in `logic`, for `world.add`, which must allow unconsumed operations."""
        claimants = ["walk", "leap", "pan", "Zoom", "Ride", "march"]
        chosen = self.some(claimants, least=2) if "claims" in self.features else []
        chosen.insert(self.random.randint(0, len(chosen)), "record")
        return chosen

    def layer(self, number, kind, is_subtree=False):
        paths = []
        layer = {"states": self.states(number, kind, paths, (), is_subtree)}
        make = self.tree_transition if kind == "tree" else self.machine_transition
        priorities = self.random.sample(range(-20, 60), 80)
        count = self.random.randint(1, min(80, 2 * len(paths)))
        layer["transitions"] = [make(number, paths, priorities.pop()) for _ in range(count)]
        if "stack" in self.features:
            layer["transitions"] = list(map(self.with_stack, layer["transitions"]))
        for transition in layer["transitions"]:
            self.read_payload(number, transition, {path[-1]: state for path, state in paths})
        if self.maybe(0.3):
            layer["initial"] = self.pick(*layer["states"])
        if not is_subtree:
            layer |= {"kind": kind, "switch": self.pick("next_tick", "same_tick")}
            if self.maybe(0.2):
                layer["evaluators"] = ["watch"]
            if self.maybe(0.3):
                layer["on_update"] = self.statement(number)
        return layer

    def read_payload(self, number, transition, states):
        """Let a transition that is on one event, and its target, read the event's fields."""
        field = PAYLOADS.get(str(transition.get("on")))
        if field and self.maybe(0.6):
            test = self.pick(
                "> 1", "% 2 == a % 2", "in (2, 3, 7)", "> 8 * random()", "> seconds * 9"
            )
            transition["when"] = f"{field} {test}"
        if field and self.maybe(0.6):
            transition["do"] = f"c{number} = {field}"
        if field and transition.get("to") in states and self.maybe(0.6):
            states[transition["to"]]["on_enter"] = f"emit(Mark(tag=-7, phase={field}))"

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
                child["score"] = self.pick("a", "b", "0", "1.5", "2 - a", "random()", "tally")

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
        if self.uses("events", 0.3):
            state = self.pick(self.talk(), self.talk(), {"logic": "hear"})
        if number in LEASES and self.uses("leases", 0.4):
            state = self.lease_user(number)
        if state.get("logic") != "creep" and self.maybe(0.3):
            state["duration"] = self.pick(*TENTHS)
        for key in ("on_enter", "on_update", "on_exit"):
            if self.maybe(0.2):
                state[key] = self.statement(number)
        for key in ("on_pause", "on_resume"):
            if self.uses("stack", 0.15):
                state[key] = self.statement(number)
        if kind == "tree":
            if self.maybe(0.3):
                state["require"] = self.condition(clocks=False)
            if self.maybe(0.6):
                state["tasks"] = [self.task(number) for _ in range(self.random.randint(1, 3))]
                state["complete"] = self.pick("any", "all")
        return state

    def talk(self):
        config = {
            "to": self.pick(-1, -1, 0, 1, 2, 3, 9999),
            "event": self.pick(0, 0, 1, 1, 2),
            "phases": self.random.randint(1, 7),
        }
        return {"logic": "Talk", "config": config}

    def lease_user(self, number):
        config = {
            "slot": self.pick(-1, -1, 0, 1, 2),
            "priority": self.pick(0, 0, 1, -1),
            "claims": self.pick(0, 1, 1, 1, 2, 3, 4),
            "releases": self.pick(0, 0, 1, 2, 2, 4),
            "beats": self.maybe(0.6),
        }
        return {"logic": f"Use{LEASES[number]}", "config": config}

    def task(self, number):
        if number in LEASES and self.uses("leases", 0.25):
            config = {"slot": self.pick(-1, 0, 1), "priority": self.pick(0, 1)}
            return {"logic": "hold", "config": {"lease": LEASES[number], **config}}
        if self.uses("events", 0.15):
            return self.pick(self.talk(), {"logic": "wait_for", "config": {"on": self.events()}})
        config = {
            "tag": next(self.numbers),
            "updates": self.pick(0, 1, 2, 3, 5, 99),
            "fails": self.maybe(0.25),
        }
        return {"logic": "Job", "config": config, "background": self.maybe(0.25)}

    def events(self):
        return self.pick(*EVENTS, ["s0", self.pick(*EVENTS)])

    def statement(self, number):
        if self.uses("events", 0.4):
            return self.pick(
                "emit(bell)",
                "emit(Ping(amount=a))",
                "emit(Noise(amount=c0 % 3))",
                f"c{number} = d + e",
                "emit(Mark(tag=-3, phase=d, value=e + pair[0] / 2 + pair[1] / 64))",
            )
        if self.uses("claims", 0.3):
            return f"Jump.height = {self.pick('0', 'a')}"
        value = self.pick("1", "a", "c0 % 5", "c1 % 5 - c2 % 3", "(7 if s0 else 2)")
        if self.maybe(0.2):
            value = self.pick("round(b * 6)", "floor(-b * 3)", "int(random() * 5)", "Sky.winds[-1]")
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
        if self.uses("events", 0.15):
            return self.pick("d > 2", "e % 2 == 1", "pair[0] > pair[1]")
        if self.uses("leases", 0.15):
            return self.pick("is_seated", "not is_seated")
        simple = [
            f"a {self.pick('<', '==', '>=', '!=')} {self.random.randint(0, 3)}",
            f"c{self.random.randint(0, 2)} % 2 == 0",
            f"adds_up(to={self.random.randint(0, 2)})",
            self.pick("not s0", "s1 or b > 0.5", "0 < b * 2 <= 1", "max(a, b) > abs(b - 1)"),
            self.pick("dt > 0.15", "6 // (a - 4) < -1", "b ** 2 < 0.3"),
            self.pick("a in (0, 2)", "a not in [1, 3]", "a in Sky.winds", "len(Sky.winds) > a"),
            self.pick("chance(0.4)", "random() < b", "Sky.night", "tally(scale=0.5) > 1"),
            self.pick("sqrt(a) > 1.2", "clamp(a, 1, 2) == a", "round(b, 1) == 0.2"),
        ]
        return self.pick(*simple, *(["seconds > 0.25", "progress >= 0.5"] if clocks else []))

    def trigger(self, number, priority):
        transition = {}
        if self.maybe(0.4):
            transition["on"] = self.pick(*SIGNALS, SIGNALS)
        if self.uses("events", 0.35):
            transition["on"] = self.events()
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

    def with_stack(self, transition):
        key = self.pick("push", "push", "push", "pop", "pop", "clear", None, None)
        if key is None or (key == "push" and transition["to"] in ("succeeded", "failed")):
            return transition
        left_out = ("to", "carry") if key == "pop" else ()
        return {k: v for k, v in transition.items() if k not in left_out} | {key: True}

    def tick(self):
        """A tick's length in seconds, and its intents and signals."""
        given = {name: True for name in SIGNALS if self.maybe(0.3)}
        if self.maybe(0.6):
            given["a"] = self.pick(0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 4)
        if self.maybe(0.3):
            given["b"] = self.pick(0.0, 0.25, 0.5, 1.0)
        return self.pick(0.1, 0.1, 0.1, 0.05, 0.35), given

    def commands(self, actors):
        """What the game does to the actors with these ids before a tick, each as a list."""
        commands = []
        for actor in actors:
            commands += [["recover", actor]] * self.maybe(0.8)
            commands += [["suspend", actor]] * self.maybe(0.04)
            commands += [["resume", actor]] * self.maybe(0.4)
            for name, value in self.tick()[1].items():
                is_signal = value is True
                commands.append(
                    ["signal", actor, name] if is_signal else ["set", actor, name, value]
                )
            if self.uses("events", 0.1):
                commands.append(["set", actor, "d", self.pick(0, 1, 50)])
            while self.uses("events", 0.2):
                commands.append(["send", actor, self.pick("Ping", "Noise"), self.pick(1, 2, 7)])
        if self.uses("events", 0.1):
            commands.append(["broadcast", self.pick("Ping", "Noise"), 3])
        if self.maybe(0.2):
            commands.append(["share", *self.pick(("night", self.maybe(0.5)), ("winds", [3, 0, 1]))])
        if self.uses("leases", 0.1):
            commands.append(["revoke", self.pick(*LEASES.values()), self.pick(0, 1)])
        if self.uses("leases", 0.05):
            commands.append(["resize", self.pick(*LEASES.values()), self.pick(1, 2, 4)])
        return commands

    def case(self, kinds, count=4, ticks=25, bystanders=0):
        """All that a comparison needs, as JSON can hold it. Actors alternate between two
        populations, so that the order of their ids is not the order in which they tick.
        """
        is_tight = self.uses("events", 0.2)
        return {
            "asset": self.asset(kinds),
            "operators": self.operators(),
            "inbox": self.pick(2, 4, 16),
            "outbox": self.pick(4, 8) if is_tight else 200,
            "actors": count,
            "bystanders": bystanders,
            "ticks": [
                {"dt": self.tick()[0], "commands": self.commands(range(1, count + 1))}
                for _ in range(ticks)
            ],
        }
