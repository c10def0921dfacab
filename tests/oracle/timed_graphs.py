"""Adds the timing keys, and the functions that name states, to a generated asset."""

import json

DURATIONS = ["100ms", "150ms", "300ms", "0.5s", "$b", "$b"]
RESULTS = ("succeeded", "failed", "completed")


def below(parent, above=()):
    """Each state's name and keys, with the names of those above it."""
    for name, state in parent.get("states", {}).items():
        yield name, state, above
        yield from below(state, (*above, name))


class Timings:
    def __init__(self, graphs):
        self.maybe, self.pick = graphs.maybe, graphs.pick

    def add_to(self, asset):
        layers = asset["layers"]
        self.names = [f"{key}.{name}" for key in layers for name, _, _ in below(layers[key])]
        for layer in layers.values():
            self.pick(*below(layer))[1]["tags"] = ["marked"]
        for layer in (*layers.values(), *asset["subtrees"].values()):
            states = list(below(layer))
            for name, state, above in states:
                self.state(name, state, above, layer.get("kind") != "machine")
            # The first of any siblings stays enabled, so that a machine can begin.
            for parent in (layer, *(state for _, state, _ in states)):
                for state in list(parent.get("states", {}).values())[1:]:
                    if self.maybe(0.08):
                        state["enabled"] = False
            chains = {name: (*above, name) for name, _, above in states}
            for transition in layer["transitions"]:
                self.transition(transition, chains)

    def test(self, timed):
        times = [f"seconds({name}) > 0.25" for name in timed]
        state = f"in_state({self.pick(*self.names)})"
        return self.pick(state, f"not {state}", "has_tag(marked)", "not has_tag(marked)", *times)

    def state(self, name, state, above, is_tree):
        if self.maybe(0.3):
            state["cooldown"] = self.pick(*DURATIONS)
        if self.maybe(0.15):
            state["tags"] = ["marked"]
        if "duration" in state and self.maybe(0.3):
            state["duration"] = "$b"
        if is_tree and self.maybe(0.1):
            state["require"] = self.test(above)
        for key in ("on_enter", "on_update", "on_exit"):
            if key not in state and self.maybe(0.1):
                time = f"seconds({self.pick(name, *above)})"
                state[key] = f"emit(Mark(tag=-8, phase=1 if {self.test(())} else 0, value={time}))"

    def transition(self, transition, chains):
        source = transition["from"]
        source = source[0] if isinstance(source, list) else source
        timed = chains.get(source.removesuffix(".*"), ())
        # A wildcard leaves out its target, and so perhaps all of the group.
        timed = timed[:1] if source.endswith(".*") else timed
        reads_event = any(
            f"{event}." in json.dumps(transition) for event in ("Ping", "Noise", "Pair")
        )
        if "when" not in transition and self.maybe(0.3):
            transition["when"] = self.test(timed)
        if timed and "do" not in transition and self.maybe(0.2):
            transition["do"] = f"emit(Mark(tag=-9, value=seconds({self.pick(*timed)})))"
        if "when" in transition and not reads_event and self.maybe(0.4):
            transition["for"] = self.pick(*DURATIONS)
        on = transition.get("on", "completed")
        if on not in (*RESULTS, "Ping", "Noise", "Pair") and self.maybe(0.6):
            transition["buffer"] = self.pick(*DURATIONS)
        for key in ("after", "delay"):
            if key in transition and self.maybe(0.4):
                transition[key] = self.pick(*DURATIONS)
        if "seconds" in transition.get("window", ()) and self.maybe(0.3):
            transition["window"] = {"seconds": self.pick(["$b", 0.6], [0.1, "$b"])}
        has_target = transition.get("to", "failed") not in RESULTS
        if "after" in transition and has_target and self.maybe(0.6):
            transition["carry"] = True
