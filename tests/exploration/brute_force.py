"""Tries a dense grid of input in every situation, and knows nothing of what a graph reads.

Only two things keep it finite: times far past any in the graph wrap, and so do two counters.
"""

import itertools
import random
from collections import defaultdict
from contextlib import suppress

import numpy as np

import tickwise as tw
from tests.exploration import logic
from tickwise.api.tools import executor_of
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot

FLICKS = 705_600_000
STREAMS = [random.Random(seed).getrandbits(63) for seed in range(48)]
GRID = {
    "x": [0.0, -2.0, -1.25, -1.0, 1.0, 1.25, 1.5, 2.0],
    "k": [0, -1, 1, 2, 3, 4],
    "held": [False, True],
}


class TooLargeError(Exception):
    pass


class BruteForce:
    """`depths` has the fewest ticks to each situation, which is a row and the events in flight."""

    def __init__(self, graph, text, hz, longest, most_events, most_steps):
        self.graph, self.hz, self.longest, self.steps_left = graph, hz, longest, most_steps
        self.world = tw.World(hz=hz, history=0)
        self.crowd = self.world.add(graph)
        self.crowd.spawn()
        self.layout = layout = executor_of(self.crowd).layout
        grid = {
            name: values if f"{name} " in text or f"({name})" in text else values[:1]
            for name, values in GRID.items()
        }
        grid["held"] = GRID["held"][: 1 + ("listen" in text)]
        letters = ["bell"] * ("bell" in layout.messages.kinds)
        letters += [logic.Pay(n) for n in range(3)] * ("Pay" in layout.messages.kinds)
        grid["events"] = [
            each
            for size in range(most_events + 1)
            for each in itertools.product(letters, repeat=size)
        ]
        grid |= {
            "s": [False, True],
            "t": [False, True],
            "stream": STREAMS if layout.random else [0],
        }
        self.inputs = [
            dict(zip(grid, each, strict=True)) for each in itertools.product(*grid.values())
        ]
        self.nights = [False, True] if layout.shared else [None]
        self.depths, self.shown, self.after = {}, {}, defaultdict(set)
        # By what the game can see after a tick, the fewest ticks to it.
        self.seen, self.entered, self.fault_depth = {}, defaultdict(set), None
        self.bells, self.entries = defaultdict(int), defaultdict(set)
        self.crowd.on_event(lambda actor, _: self.ring(actor))
        self.crowd.on_fault(lambda *_: None)
        for layer in graph.tables.layers:
            for state in layer.states:
                self.listen(layer.name, state.path)

    def listen(self, layer, path):
        def note(actor):
            self.entries[actor.id].add(f"{layer}.{path}")

        self.crowd.on_enter(path, layer)(note)

    def ring(self, actor):
        self.bells[actor.id] += "bell" in self.layout.messages.kinds

    def run(self, deepest=None):
        if len(self.inputs) * 20 > self.steps_left:
            raise TooLargeError
        level, depth = self.situations(), 0
        self.first, self.shown[level[0]], self.depths[level[0]] = level[0], self.looks()[0], 0
        while level and depth != deepest:
            depth, found = depth + 1, []
            for night in self.nights:
                pairs = list(itertools.product(level, self.inputs))
                self.tick(pairs, night)
                faulted = (self.layout.flags.column(self.rows) & 1).tolist()
                results = zip(self.crowd.ids.tolist(), self.situations(), self.looks(), strict=True)
                for (source, _), bad, (actor, result, look) in zip(
                    pairs, faulted, results, strict=True
                ):
                    if bad:
                        self.fault_depth = self.fault_depth or depth
                        continue
                    self.after[source].add(result)
                    self.entered[source] |= self.entries[actor]
                    self.seen.setdefault(look, depth)
                    if result not in self.depths:
                        self.depths[result], self.shown[result] = depth, look
                        found.append(result)
            level = found
        return self

    @property
    def rows(self):
        return executor_of(self.crowd).store.rows

    def tick(self, pairs, night):
        self.steps_left -= len(pairs)
        if self.steps_left < 0:
            raise TooLargeError
        crowd = self.crowd
        # Despawning would run every exit.
        store = executor_of(crowd).store
        store.install(PopulationSnapshot(self.layout, PopulationHeader(), store.rows[:0]))
        actors = crowd.spawn_many(len(pairs))
        self.rows[:] = np.frombuffer(b"".join(row for (row, _), _ in pairs), np.uint8).reshape(
            len(pairs), -1
        )
        for block, names in ((crowd.intents, GRID), (crowd.signals, "st")):
            for name in names:
                getattr(block, name)[:] = [given[name] for _, given in pairs]
        if self.layout.random:
            self.layout.random.column(self.rows)[:] = [given["stream"] for _, given in pairs]
        for at, ((_, bells), given) in enumerate(pairs):
            for event in ("bell",) * bells + given["events"]:
                actors[at].send(event)
        if night is not None:
            self.world.shared(logic.Sky).night = night
        self.bells.clear()
        self.entries.clear()
        with suppress(tw.TickError):
            self.world.tick()

    def situations(self):
        layout, rows = self.layout, self.rows.copy()
        rows[:, : layout.input_size] = 0
        for cell in filter(None, (layout.random, layout.cells["spare"])):
            cell.column(rows)[:] = 0
        hits = layout.cells["hits"].column(rows)
        hits[:] = np.minimum(hits, 5)
        for layer in layout.layers if self.longest else ():
            timers = {own["seconds"].cell for own in layer.locals.values() if "seconds" in own}
            for cell in (*timers, *layer.timers.holds.values()):
                times = cell.column(rows)
                times[times > (self.longest + 0.75) * FLICKS] -= FLICKS * 6 // 10
        return [
            (bytes(r), self.bells[a]) for r, a in zip(rows, self.crowd.ids.tolist(), strict=True)
        ]

    def looks(self):
        return looks_of(self.layout, self.rows)

    def dead_end_depth(self, goal):
        live = {each for each, look in self.shown.items() if goal in look[0]}
        live |= {each for each, states in self.entered.items() if goal in states}
        before = defaultdict(set)
        for source, results in self.after.items():
            for result in results:
                before[result].add(source)
        waiting = list(live)
        while waiting:
            fresh = before[waiting.pop()] - live
            live |= fresh
            waiting += fresh
        return min((depth for each, depth in self.depths.items() if each not in live), default=None)


def looks_of(layout, rows):
    """For each row: its active states, and its bounded counters."""
    regions = [(layer.table, region.state) for layer in layout.layers for region in layer.regions]
    cells = [*(cell for _, cell in regions), *(layout.cells[name] for name in ("n0", "n1", "m"))]
    lines = list(zip(*(cell.column(rows).tolist() for cell in cells), strict=True))
    looks = {}
    for line in set(lines):
        states = frozenset(
            f"{table.name}.{table.states[at].path}"
            for (table, _), leaf in zip(regions, line, strict=False)
            if leaf >= 0
            for at in table.states[leaf].chain
        )
        looks[line] = (states, *line[-3:])
    return [looks[line] for line in lines]
