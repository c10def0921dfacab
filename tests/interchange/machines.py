"""Random XState machines. Every action folds a number of its own into `trace`, so order shows."""

import random
from itertools import count

EVENTS = ("a", "b", "c", "d.x", "d.y")
# A step of a script that lets this many milliseconds pass.
WAIT = 125


class Machines:
    """It keeps to what SCXML and XState define alike.

    So nothing aims at a history from inside its parent, where XState's exits depend on what is
    remembered, and a machine has timers in one state only, since ties between them are not defined.
    """

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count(1)
        # Each state with the ids of those above it and its own.
        self.states = []
        self.machine = self.state((), self.random.choice(["compound"] * 3 + ["parallel"]))
        self.machine["context"] = {"trace": 0, "fuel": 25}
        for state, chain in self.states:
            if state["type"] not in ("final", "history"):
                self.add_transitions(state, chain)
        state, chain = self.random.choice(self.states)
        if state["type"] not in ("final", "history"):
            state["after"] = {WAIT * n: self.transition(chain) for n in (1, 2) if self.chance(0.7)}
        self.script = self.random.choices([*EVENTS, "unknown", WAIT, WAIT], k=30)

    def chance(self, odds):
        return self.random.random() < odds

    def state(self, above, kind):
        state = {"id": f"s{len(self.states)}", "type": kind}
        chain = (*above, state["id"])
        self.states.append((state, chain))
        if kind == "history":
            state["history"] = self.random.choice(["shallow", "deep"])
            return state
        if above or self.chance(0.3):
            state.update(entry=self.actions(), exit=self.actions())
        if kind in ("atomic", "final"):
            return state
        kinds = ["atomic"] * len(chain)
        kinds += ["compound", "compound", "parallel"] * (len(chain) < 4 and len(self.states) < 10)
        chosen = self.random.choices(kinds, k=self.random.randint(2, 3))
        chosen += ["final"] * (kind == "compound" and self.chance(0.6 if above else 0.15))
        chosen += ["history"] * (bool(above) and self.chance(0.4))
        children = [self.state(chain, each) for each in chosen]
        state["states"] = {child["id"]: child for child in children}
        if kind == "compound":
            state["initial"] = self.random.choice(children[:2])["id"]
        return state

    def actions(self):
        folded = f"{{{{(context.trace * 31 + {next(self.numbers)}) % 1000003}}}}"
        actions = [{"type": "xstate.assign", "assignment": {"trace": folded}}]
        raised = {"type": "xstate.raise", "event": {"type": "inner"}}
        return actions + [raised] * self.chance(0.1)

    def add_transitions(self, state, chain):
        names = self.random.sample([*EVENTS, "inner", "d.*"], self.random.randint(0, 2))
        names += ["*"] * (state["type"] == "atomic" and self.chance(0.02))
        state["on"] = {
            name: [
                self.transition(chain, name in ("inner", "*")) for _ in range(1 + self.chance(0.3))
            ]
            for name in names
        }
        if self.chance(0.08):
            state["always"] = self.transition(chain, burns=True, must_move=True)
        if len(chain) > 1 and "states" in state and self.chance(0.6):
            state["onDone"] = self.transition(chain, burns=True)

    def transition(self, chain, burns=False, must_move=False):
        """One that `burns` fuel can take part in a loop, which ends when the fuel does."""
        transition = {"actions": self.actions(), "reenter": len(chain) > 1 and self.chance(0.3)}
        guards = [f"context.trace % 3 != {self.random.randrange(3)}"] * self.chance(0.3)
        if burns:
            guards.append("context.fuel > 0")
            burnt = {"type": "xstate.assign", "assignment": {"fuel": "{{context.fuel - 1}}"}}
            transition["actions"].append(burnt)
        if guards:
            transition["guard"] = f"{{{{{' && '.join(guards)}}}}}"
        targets = [
            other[-1]
            for state, other in self.states[1:]
            if state["type"] != "history" or other[-2] not in chain
        ]
        if must_move or self.chance(0.8):
            transition["target"] = f"#{self.random.choice(targets)}"
        return transition
