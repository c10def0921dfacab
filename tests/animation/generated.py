"""Seeded controllers that use every key, and input for them."""

import json
from random import Random

from tickwise.animation import loads_controller

CLIPS = [f"c{number}" for number in range(6)]
MARKERS = ["m0", "m1", "m2"]
PARAMETERS = {"go": "trigger", "hit": "trigger", "up": False, "n": 0, "x": 0.0, "y": 1.0}
TESTS = [
    "go", "go", "hit", "up", "not up", "n == 1", "n != 0", "n > 1", "n <= 0",
    "x > 0.5", "x < 0", "y >= 1", "y <= 0.25",
]  # fmt: skip
INTERRUPTS = ["none", "current", "next", "current_then_next", "next_then_current"]
POINTS = [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [0.7, 0.7], [-0.5, 1.5]]


def controller(seed):
    """The text of a controller, and its bindings."""
    chance = Random(seed)
    layers, paths = {}, []
    for number in range(chance.randint(1, 3)):
        layers[f"l{number}"], states = _layer(chance, f"L{number}")
        paths += states
    if chance.random() < 0.3:
        shown = {path: _motion(chance) for path in paths if path.startswith("L0")}
        layers["copy"] = {"sync": "l0", "motions": shown, "weight_by": "x"}
        paths = [f"l{path[1]}.{path}" for path in paths]
    clips = {name: _clip(chance) for name in CLIPS}
    clips["c0"]["markers"] = {name: chance.random() for name in MARKERS}
    document = {"tickwise": 1, "animator": "Made", "parameters": PARAMETERS, "clips": clips}
    text = json.dumps(document | {"layers": layers}, indent=1)
    return text, {
        "parameters": {0: "x", 1: "n", 2: "y", 15: "up"},
        "triggers": {0: "go", 7: "hit"},
        "states": dict(enumerate(chance.sample(paths, min(len(paths), 5)))),
        "markers": dict(zip([0, 62], sorted(loads_controller(text).outline.markers), strict=False)),
    }


def number(chance):
    """Often one that lies on a threshold or a point."""
    return chance.choice([0.0, 1.0, 0.5, -1.0, *(chance.uniform(-1, 2) for _ in range(4))])


def orders(chance):
    """One tick's intents for the rig's graph."""
    lanes = {0: number(chance), 1: chance.randrange(3), 2: number(chance), 15: chance.randrange(2)}
    lane = chance.choice([*lanes, -1, -1, -1, -1])
    trigger = chance.choice([0, 0, 7, *[-1] * 12])
    command = chance.choice([1, 1, 1, 2])
    return {"lane": lane, "value": lanes.get(lane, 0.0), "trigger": trigger, "command": command}


def _some(chance, share, **keys):
    return {key: value for key, value in keys.items() if chance.random() < share}


def _moment(chance):
    return chance.choice([0, 0.25, 0.5, 1, round(chance.random(), 3)])


def _clip(chance):
    length = chance.choice([100, 250, 500, 1000, chance.randint(60, 1500)])
    markers = {name: _moment(chance) for name in chance.sample(MARKERS, chance.randrange(3))}
    return {"length": f"{length}ms", "loop": chance.random() < 0.6, "markers": markers}


def _motion(chance, depth=0):
    if depth == 2 or chance.random() < 0.55 + 0.3 * depth:
        return {"clip": chance.choice(CLIPS)}
    kinds = ["1d", "1d", "simple_directional", "freeform_directional", "freeform_cartesian"]
    kind = chance.choice([*kinds, "direct"])
    children = [
        _motion(chance, depth + 1)
        | _some(chance, 0.15, speed=chance.choice([0.5, 2, -1]), offset=0.3)
        for _ in range(chance.randint(2, 5))
    ]
    if kind == "direct":
        children = [child | {"weight": chance.choice("xy")} for child in children]
        return {"blend": kind, "children": children} | _some(chance, 0.5, normalize=True)
    if kind == "1d":
        by, places = chance.choice("xy"), sorted(chance.sample([-1, 0, 0.5, 1, 1.7], len(children)))
    else:
        by, places = ["x", "y"], chance.sample(POINTS, len(children))
    children = [child | {"at": at} for child, at in zip(children, places, strict=True)]
    return {"blend": kind, "by": by, "children": children}


def _state(chance):
    state = _motion(chance) if chance.random() < 0.9 else {}
    state |= _some(chance, 0.2, markers={"m2": _moment(chance)})
    if chance.random() < 0.1:
        return state | {"time_by": chance.choice("xy")}
    speed = chance.choice([0.5, 3, -1])
    return state | _some(chance, 0.2, speed=speed, speed_by=chance.choice("xy"))


def _condition(chance):
    text = chance.choice(TESTS)
    while chance.random() < 0.3:
        text += f" {chance.choice(['and', 'or'])} {chance.choice(TESTS)}"
    return text


def _machine(chance, name, paths, machines):
    """Adds the paths of its states and sub-machines to those lists."""
    states = {}
    for number in range(chance.randint(2, 3)):
        child = f"{name.rpartition('.')[2]}{number}"
        path = f"{name}.{child}" if name in machines else child
        if path.count(".") < 2 and chance.random() < 0.2:
            machines.append(path)
            states[child] = _machine(chance, path, paths, machines)
        else:
            paths.append(path)
            states[child] = _state(chance)
    entry = [{"to": chance.choice(list(states)), "when": _condition(chance)}]
    return {"states": states} | _some(chance, 0.4, entry=entry)


def _transition(chance, source, targets, is_machine):
    way = {"from": source, "to": chance.choice(targets)}
    if is_machine:
        return way | {"when": _condition(chance)}
    if source != "any" or chance.random() < 0.2:
        way |= _some(chance, 0.5, exit_time=chance.choice([_moment(chance), 0.8, 1.5]))
    if "exit_time" not in way or source == "any" or chance.random() < 0.3:
        way["when"] = _condition(chance)
    way |= _some(chance, 0.7, fade=chance.choice(["50ms", "200ms", "600ms", "25%"]))
    way |= _some(chance, 0.4, interrupt=chance.choice(INTERRUPTS), ordered=False)
    way |= _some(chance, 0.2, offset=_moment(chance))
    return way | _some(chance, 0.4 * (source == "any"), to_self=True)


def _layer(chance, name):
    paths, machines = [], []
    layer = _machine(chance, name, paths, machines)
    sources = [*paths, *chance.choices([*paths, *machines], k=len(paths))]
    ways = [
        _transition(chance, source, [*paths, *machines, "exit"], source in machines)
        for source in sources
    ]
    ways += [
        _transition(chance, "any", paths + machines, False) for _ in range(chance.randrange(3))
    ]
    chance.shuffle(ways)
    return layer | {"transitions": ways} | _some(chance, 0.2, weight=0.5, weight_by="y"), paths
