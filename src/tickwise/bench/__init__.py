"""Benchmarks, in named suites. `tickwise bench` runs them."""

from types import MappingProxyType

# Each name is a module or package here with `run(quick: bool) -> Iterator[frame.Table]`.
SUITES = MappingProxyType(
    {
        "guard": "The guard on both engines, beside hand-written Python and C and other libraries.",
        "footprint": "A guard's bytes, memory over many ticks, and the cost of spawning.",
        "events": "The cost of an event, from 1,000 to 100,000 actors, and beside a guard.",
        "vectors": "Logic with tw.Vec2 beside the same logic with x and y, on both engines.",
        "scripts": "A boss's pattern as a script, beside states by hand and plain generators.",
        "flocking": "Birds that see each other: 400 beside Mesa, and up to 1,000,000 beside C.",
        "charts": "An event through three regions, beside python-statemachine and XState.",
        "exploring": "Exploring the guard completely: a step beside a plain tick, and memory.",
        "spawning": "Births and deaths among 100,000 actors, and wolves and sheep beside NumPy.",
        "shapes": "A deep hierarchy and a tree with events, beside hand-written Python and C.",
        "scale": "1,000 states beside 12, and the time to import, compile natively and reload.",
        "soak": "A million eventful ticks on each engine: memory, and late ticks beside early.",
        "growth": "Ten times the states, layers, actors, history and events.",
        "timeline": "Rollback beside ordinary ticks, and saves beside numpy.save.",
        "compile": "Checking thousands of states, beside only parsing their YAML.",
        "editor": "Opening, editing and dragging in a layer of 500 states.",
        "debugger": "A tick of 1,000 guards with the debugger detached, attached and watching.",
        "animation": "Guards that each drive an animator, beside plain ones.",
        "perch": "Flocks of 1,000 to 50,000 that land and leave, at equal density.",
        "tree": "A villager as a tree layer on both engines, beside py_trees.",
    }
)
