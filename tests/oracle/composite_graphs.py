"""Adds sequences, fallbacks, `repeat`, `retry` and `reselect` to a generated asset."""

from tests.oracle.timed_graphs import below


def add_composites(graphs, asset):
    maybe, pick = graphs.maybe, graphs.pick
    for layer in (*asset["layers"].values(), *asset["subtrees"].values()):
        if layer.get("kind") == "machine":
            continue
        # With all its transitions, a tree seldom stays in a state until that completes.
        # Those on an event stay, because their targets may read it.
        layer["transitions"] = [
            each
            for each in layer["transitions"]
            if each.get("on") in ("Ping", "Noise", "Pair") or maybe(0.5)
        ]
        for _, state, _ in below(layer):
            if "states" in state or "link" in state:
                if maybe(0.6):
                    state["select"] = pick("sequence", "fallback")
                if maybe(0.7):
                    state.pop("tasks", None)
                    state.pop("duration", None)
                if state.get("select") not in ("sequence", "self") and maybe(0.6):
                    state["reselect"] = pick(0, "150ms", "300ms", "$b")
            elif maybe(0.6):
                config = {
                    "tag": next(graphs.numbers),
                    "updates": pick(0, 1, 2),
                    "fails": maybe(0.4),
                }
                state["tasks"] = [{"logic": "Job", "config": config}]
            for key in ("repeat", "retry"):
                if maybe(0.25):
                    state[key] = pick(2, 2, 3, True)
