"""The rules of a layer's tick, written as plainly as can be, walking a graph's tables."""

from collections import defaultdict

import tickwise as tw
from tests.oracle.calls import Place
from tests.oracle.leases import release_all_of
from tickwise.compiler.tables import ROOT


class Activation:
    def __init__(self, index, duration=None):
        self.index, self.duration = index, duration
        self.entered = False
        self.time = self.previous_time = 0
        self.value = self.previous_progress = 0.0
        self.memory = defaultdict(dict)
        self.results = {}
        self.link = None
        self.delays = {}

    @property
    def progress(self):
        return min(self.time / self.duration, 1.0) if self.duration else self.value

    def advance(self, flicks):
        self.previous_time, self.previous_progress = self.time, self.progress
        self.time += flicks


class Layer:
    """What a layer remembers between ticks."""

    def __init__(self, table):
        self.root = Activation(ROOT)
        self.path, self.raised, self.last = [], set(), {}
        self.status = tw.Result.RUNNING
        state = table.initial if table.kind == "machine" else None
        while state is not None:
            self.path.append(Activation(state, table.states[state].duration))
            state = table.states[state].initial


class LayerTick:
    def __init__(self, table, layer, tick, values):
        self.table, self.layer, self.tick, self.values = table, layer, tick, values
        self.states = table.states

    def place(self, activation):
        depth = -1 if activation.index == ROOT else self.states[activation.index].depth
        return Place(self.tick, self.values, activation, (self.table.index, depth))

    def run(self, signals):
        layer, is_tree = self.layer, self.table.kind == "tree"
        self.values.update(dict.fromkeys(layer.raised, True))
        layer.root.advance(self.tick.flicks)
        for number, use in enumerate(self.table.evaluators):
            self.place(layer.root).call(use, "update", layer.root.memory[number])
        if is_tree and not layer.path and layer.status == tw.Result.RUNNING:
            layer.path = self.activate(self.select_below(ROOT) or [])
        self.enter()
        for activation in layer.path:
            activation.advance(self.tick.flicks)
        for activation in layer.path:
            self.callbacks(activation, "update")
        choice = layer.path and (self.choose_in_tree() if is_tree else self.choose_in_machine())
        self.values.update(dict.fromkeys(signals, False))
        if choice:
            self.switch(*choice)
        layer.raised = {name for name in signals if self.values[name]}

    def activate(self, indexes):
        return [Activation(index, self.states[index].duration) for index in indexes]

    def enter(self):
        for activation in self.layer.path:
            if not activation.entered:
                activation.entered = True
                state = self.states[activation.index]
                self.layer.last[state.parent] = state.index
                self.callbacks(activation, "enter")
                self.tick.trace.append(("enter", state.path))

    def callbacks(self, activation, role):
        state, place = self.states[activation.index], self.place(activation)
        if state.logic:
            place.call(state.logic, role, activation.memory["logic"])
        for number, task in enumerate(state.tasks):
            if not activation.results.get(number):
                activation.results[number] = place.call(task.use, role, activation.memory[number])
        place.run(state.on_enter if role == "enter" else state.on_update)

    def leave(self, activation):
        state, place = self.states[activation.index], self.place(activation)

        def why(finished):
            return tw.Exit.COMPLETED if finished else tw.Exit.INTERRUPTED

        for number, task in reversed(list(enumerate(state.tasks))):
            place.call(task.use, "exit", activation.memory[number], why(activation.results[number]))
        if state.logic:
            is_tree = self.table.kind == "tree"
            finished = self.result_of(activation) if is_tree else activation.progress >= 1
            place.call(state.logic, "exit", activation.memory["logic"], why(finished))
        place.run(state.on_exit)
        release_all_of((self.table.index, activation.index), self.values)
        self.tick.trace.append(("exit", state.path))

    def switch(self, transition, source, keep, added):
        layer = self.layer
        before = self.states[layer.path[-1].index].path
        for activation in reversed(layer.path[keep:]):
            self.leave(activation)
        layer.path = layer.path[:keep] + self.activate(added)
        if transition:
            self.place(source).run(transition.do)
            source.delays.pop(transition.index, None)
            if transition.ends and transition.target == ROOT:
                layer.status = transition.ends
            elif transition.ends:
                layer.path[-1].link = transition.ends
                if transition.ends == tw.SUCCEEDED:
                    self.start_sequences_over(transition.target)
        after = self.states[layer.path[-1].index].path if layer.path else None
        self.tick.trace.append(("switch", before, after))
        if self.table.same_tick:
            self.enter()

    def start_sequences_over(self, link):
        """A state's children are a sequence if a transition leads from one to another."""
        for transition in self.table.transitions:
            if transition.enabled and not transition.ends and not transition.from_any:
                source, target = self.states[transition.sources[0]], self.states[transition.target]
                for left, reached in zip(source.chain, target.chain, strict=False):
                    parent = self.states[left].parent
                    is_step = left != reached and parent == self.states[reached].parent
                    if is_step and link in self.states[left].chain[:-1]:
                        self.layer.last.pop(parent, None)

    def is_eligible(self, transition, source):
        if transition.on and not any(self.values[name] for name in transition.on):
            return False
        for window in transition.windows:
            previous, current = source.previous_progress, source.progress
            if window.clock == "seconds":
                previous, current = source.previous_time, source.time
            if not (current >= window.start and (window.end is None or previous < window.end)):
                return False
        return self.place(source).value(transition.condition)

    def kept_for(self, target):
        """How many active states lie above `target`."""
        above = self.states[target].chain[:-1]
        return sum(activation.index in above for activation in self.layer.path)

    def choose_in_machine(self):
        leaf = self.layer.path[-1]
        own = [t for t in self.table.transitions if t.enabled and leaf.index in t.sources]
        for transition in sorted(own, key=lambda t: -t.priority):
            if self.is_eligible(transition, leaf):
                keep = self.kept_for(transition.target)
                return transition, leaf, keep, self.states[transition.target].chain[keep:]
        return None

    def result_of(self, activation):
        state = self.states[activation.index]
        results = [activation.results[number] for number in range(len(state.tasks))]
        deciding = [r for r, task in zip(results, state.tasks, strict=True) if not task.background]
        if state.is_link:
            deciding.append(activation.link)
        if state.duration:
            deciding.append(tw.SUCCEEDED if activation.progress >= 1 else None)
        if tw.FAILED in results + deciding:
            return tw.FAILED
        enough = all if state.complete == "all" else any
        return tw.SUCCEEDED if deciding and enough(r == tw.SUCCEEDED for r in deciding) else None

    def leaving(self, path):
        """Each transition that leaves one of these states or the root, leaf to root."""
        active = [activation.index for activation in self.layer.path]
        for source in (*reversed(path), self.layer.root):
            for transition in self.table.transitions:
                if not transition.enabled or source.index not in transition.sources:
                    continue
                aims_at_active = not transition.ends and transition.target in active
                if transition.from_any and (aims_at_active or source.index == active[-1]):
                    source.delays.pop(transition.index, None)
                else:
                    yield transition, source

    def holds_each_tick(self, transition, source):
        return not transition.on_results and self.is_eligible(transition, source)

    def choose_in_tree(self):
        path = self.layer.path
        leaving = list(self.leaving(path))
        for transition, source in leaving:
            if transition.index in source.delays:
                source.delays[transition.index] -= self.tick.flicks
            elif transition.delay and self.holds_each_tick(transition, source):
                source.delays[transition.index] = transition.delay
        for transition, source in sorted(leaving, key=lambda pair: -pair[0].priority):
            is_due = source.delays.get(transition.index, 1) <= 0
            is_ready = is_due if transition.delay else self.holds_each_tick(transition, source)
            if is_ready and (choice := self.aim(transition, source)):
                return choice
        depth = next((depth for depth, each in enumerate(path) if self.result_of(each)), None)
        return None if depth is None else self.after_completing(path[: depth + 1])

    def after_completing(self, path):
        result = self.result_of(path[-1])
        waiting = [pair for pair in self.leaving(path) if result in pair[0].on_results]
        for transition, source in sorted(waiting, key=lambda p: (-p[1].index, -p[0].priority)):
            if transition.delay:
                if transition.index not in source.delays and self.is_eligible(transition, source):
                    source.delays[transition.index] = transition.delay
                if source.delays.get(transition.index, 0) > 0:
                    return None
            elif self.is_eligible(transition, source) and (choice := self.aim(transition, source)):
                return choice
        return None, None, 0, self.select_below(ROOT) or []

    def aim(self, transition, source):
        target = transition.target
        if transition.ends:
            return transition, source, 0 if target == ROOT else len(self.states[target].chain), []
        keep = self.kept_for(target)
        added = list(self.states[target].chain[keep:])
        below = self.select_below(target) if all(map(self.allows, added)) else None
        return None if below is None else (transition, source, keep, added + below)

    def allows(self, index):
        return Place(self.tick, self.values).value(self.states[index].require)

    def select_below(self, index):
        """The path that continues below a state, or None if it has no selectable child."""
        state = None if index == ROOT else self.states[index]
        if state and (state.select == "self" or not state.children):
            return []
        for child in self.in_order_of_trying(state):
            below = self.select_below(child) if self.allows(child) else None
            if below is not None:
                return [child, *below]
        return None

    def in_order_of_trying(self, state):
        if state is None or state.select in ("first", "last"):
            last = [self.layer.last.get(state.index)] if state and state.select == "last" else []
            parent = state or self.table
            listed = [*last, parent.initial, *(state.children if state else self.table.tops)]
            yield from (child for child in dict.fromkeys(listed) if child is not None)
            return
        scores = {c: self.score(state, c) for c in state.children if self.allows(c)}
        while scores:
            child = max(scores, key=scores.get) if state.select == "utility" else self.draw(scores)
            del scores[child]
            yield child

    def score(self, parent, child):
        score = self.states[child].score
        if score is None or parent.select == "random":
            return 0.0 if parent.select == "utility" else 1.0
        return Place(self.tick, self.values).value(score)

    def draw(self, scores):
        weights = {c: score for c, score in scores.items() if score > 0} or dict.fromkeys(
            scores, 1.0
        )
        left = self.tick.stream.random() * sum(weights.values())
        for child, weight in weights.items():
            left -= weight
            if left < 0:
                return child
        return child
