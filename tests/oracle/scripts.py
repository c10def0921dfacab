"""Scripts in generated graphs. The oracle runs each as a coroutine of CPython's.

A coroutine cannot be copied, so its memory is a log of its updates, which are run again each time.
"""

from types import SimpleNamespace

from tests.oracle.timed_graphs import below
from tests.scripts.driver import Driver


def run_script(place, script, role, memory, config):
    log, emitted, driver = memory.setdefault("log", []), [], Driver()
    if role == "update":
        pings = [SimpleNamespace(kind="Ping", **vars(m.event)) for m in place.tick.arrived("Ping")]
        log.append((place.activation.time, place.values["a"], place.values["b"], pings))
    told = SimpleNamespace()
    driver.start(driver.bound(script)(told, SimpleNamespace(emit=emitted.append), **config))
    for time, told.a, told.b, pings in log:
        emitted.clear()
        driver.update(time - driver.now, pings)
    if role == "exit":
        emitted.clear()
        driver.exit()
    for event in emitted:
        place.tick.emit(event)
    driver.exit()
    return driver.result


def add_scripts(asset, graphs):
    def use():
        config = {"tag": next(graphs.numbers)}
        routine = {"logic": "routine", "config": config | {"turns": graphs.pick(0, 1, 1, 2)}}
        return graphs.pick(routine, routine, routine, {"logic": "listen", "config": config})

    for layer in (*asset["layers"].values(), *asset["subtrees"].values()):
        is_machine = layer.get("kind") == "machine"
        for _, state, _ in below(layer):
            if "link" not in state and graphs.maybe(0.5 if is_machine else 0.15):
                state.pop("duration", None)
                state.update(use())
            elif not is_machine and graphs.maybe(0.4):
                state["tasks"] = [*state.get("tasks", []), use()]
                state.setdefault("complete", "any")
        for transition in layer["transitions"]:
            if is_machine and "on" not in transition and graphs.maybe(0.5):
                transition["on"] = "completed"
