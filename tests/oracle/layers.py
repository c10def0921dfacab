"""The rules of a layer's tick, written as plainly as can be, walking a graph's tables."""

from collections import defaultdict

import tickwise as tw
from tests.oracle.calls import Place
from tests.oracle.composites import Composites, Own
from tests.oracle.leases import release_all_of
from tests.oracle.timers import Timers, Timing
from tickwise.compiler.tables import ROOT
from tickwise.compiler.walk import event_fields


class Activation:
    def __init__(self, index):
        self.index = index
        self.entered = self.is_paused = self.has_ended = False
        self.runs = self.tries = 0
        self.time = self.previous_time = 0
        self.value = self.previous_value = 0.0
        self.memory = defaultdict(dict)
        self.results = {}
        self.link = None
        self.delays = {}
        # The event that led here, and by transition the one for which it was last eligible.
        self.event, self.events = None, {}

    def advance(self, flicks):
        self.previous_time, self.previous_value = self.time, self.value
        self.time += flicks


class Layer:
    """What a layer remembers between ticks."""

    def __init__(self, table):
        self.root = Activation(ROOT)
        self.path, self.raised, self.last = [], set(), {}
        # The states that each push paused, oldest first, and all that await an exit, as entered.
        self.stack, self.alive = [], []
        self.status, self.timers = tw.Result.RUNNING, Timers()
        state = table.initial if table.kind == "machine" else None
        while state is not None:
            self.path.append(Activation(state))
            state = table.states[state].initial


class LayerTick(Composites):
    def __init__(self, table, layer, tick, values):
        self.table, self.layer, self.tick, self.values = table, layer, tick, values
        self.written = [transition for transition in table.transitions if not transition.implied]
        self.states, self.timing = table.states, Timing(self)

    def place(self, activation, event=None):
        depth = -1 if activation.index == ROOT else self.states[activation.index].depth
        place = Place(self.tick, self.values, activation, (self.table.index, depth))
        place.event, place.progress = event, lambda: self.progress(activation)
        place.timed = self.layer.path if activation.index == ROOT else self.layer.alive
        return place

    def testing(self, source, event=None):
        """The place of a transition's expressions, which can time only the active states."""
        place = self.place(source, event)
        place.timed = self.layer.path
        return place

    def progress(self, activation, before=False):
        duration = None if activation.index == ROOT else self.states[activation.index].duration
        if duration is None:
            return activation.previous_value if before else activation.value
        time = activation.previous_time if before else activation.time
        return min(time / self.timing.flicks(duration, least=1), 1.0)

    def moved(self):
        self.tick.leaf = self.layer.path[-1].index if self.layer.path else -1

    def run(self, signals):
        layer, is_tree = self.layer, self.table.kind == "tree"
        self.values.update(dict.fromkeys(layer.raised, True))
        layer.root.advance(self.tick.flicks)
        self.timing.cool_down()
        self.moved()
        for number, use in enumerate(self.table.evaluators):
            self.place(layer.root).call(use, "update", layer.root.memory[number])
        self.place(layer.root).run(self.table.on_update)
        if is_tree and not layer.path and layer.status == tw.Result.RUNNING:
            layer.path = self.activate(self.select_below(ROOT) or [])
            self.moved()
        self.enter()
        for activation in layer.path:
            activation.advance(self.tick.flicks)
        for activation in layer.path:
            self.callbacks(activation, "update")
        self.timing.keep_time(list(self.leaving(layer.path if is_tree else layer.path[-1:])))
        choice = layer.path and (self.choose_in_tree() if is_tree else self.choose_in_machine())
        if is_tree and layer.path and (choice := self.reselected(choice)):
            self.note_ended(*choice[:2])
        self.values.update(dict.fromkeys(signals, False))
        if choice:
            self.switch(*choice)
        layer.raised = {name for name in signals if self.values[name]}

    def activate(self, indexes):
        return [Activation(index) for index in indexes]

    def enter(self):
        for activation in self.layer.path:
            if not activation.entered:
                activation.entered = True
                self.layer.alive.append(activation)
                state = self.states[activation.index]
                self.layer.last[state.parent] = state.index
                self.callbacks(activation, "enter")
                self.tick.trace.append(("enter", state.path))

    def callbacks(self, activation, role):
        state, place = self.states[activation.index], self.place(activation, activation.event)
        if state.logic:
            result = place.call(state.logic, role, activation.memory["logic"])
            if result and state.logic.logic.script:
                activation.value = 1.0
        for number, task in enumerate(state.tasks):
            if not activation.results.get(number):
                activation.results[number] = place.call(task.use, role, activation.memory[number])
        place.run(state.on_enter if role == "enter" else state.on_update)

    def why(self, finished):
        return tw.Exit.COMPLETED if finished else tw.Exit.INTERRUPTED

    def leave(self, activation):
        state, place, why = self.states[activation.index], self.place(activation), self.why
        for number, task in reversed(list(enumerate(state.tasks))):
            place.call(task.use, "exit", activation.memory[number], why(activation.results[number]))
        if state.logic:
            is_tree = self.table.kind == "tree"
            finished = self.result_of(activation) if is_tree else self.progress(activation) >= 1
            finished = (finished or activation.has_ended) and not activation.is_paused
            place.call(state.logic, "exit", activation.memory["logic"], why(finished))
        place.run(state.on_exit)
        self.timing.exited(state)
        release_all_of((self.table.index, activation.index), self.values)
        self.layer.alive.remove(activation)
        self.tick.trace.append(("exit", state.path))

    def pause_or_resume(self, activation, role):
        state, place = self.states[activation.index], self.place(activation)
        uses = [("logic", state.logic)] * bool(state.logic)
        uses += [(number, task.use) for number, task in enumerate(state.tasks)]
        activation.is_paused = role == "pause"
        if role == "resume":
            self.layer.last[state.parent] = state.index
        for key, use in reversed(uses) if role == "pause" else uses:
            place.call(use, role, activation.memory[key])
        place.run(state.on_pause if role == "pause" else state.on_resume)
        self.tick.trace.append((role, state.path))

    def push_or_exit(self, transition, keep, added):
        """Deal with the active states below `keep`, and with the paused ones that must go."""
        layer, kind = self.layer, transition and transition.stack
        going = layer.path[keep:]
        if kind == "push" and going and going[0].index not in added:
            for activation in reversed(going):
                self.pause_or_resume(activation, "pause")
            layer.stack.append(going)
            going = []
        is_over = kind == "clear" or (not transition and not keep)
        ended = [transition.target] if transition and transition.ends else []
        for paused in layer.stack[::-1]:
            parent = self.states[paused[0].index].parent
            is_orphan = parent in [*ended, *(each.index for each in going)]
            if is_over or is_orphan or any(each.index in added for each in paused):
                layer.stack.remove(paused)
                going += paused
        for activation in [each for each in reversed(layer.alive) if each in going]:
            self.leave(activation)

    def switch(self, transition, source, keep, added):
        layer = self.layer
        before, progress = self.states[layer.path[-1].index].path, source and self.progress(source)
        left_over, active = self.timing.left_over(transition, source), layer.path
        self.push_or_exit(transition, keep, added)
        resumed = layer.stack.pop() if transition and transition.stack == "pop" else []
        layer.path = layer.path[:keep] + self.activate(added) + resumed
        if isinstance(transition, Own):
            layer.path[keep].runs, layer.path[keep].tries = transition.runs, transition.tries
        if transition:
            event = source.events.get(transition.index)
            for activation in layer.path[keep:]:
                activation.event = event
                activation.time += left_over
            place = self.place(source, event)
            place.timed, place.progress = active, lambda: progress
            place.run(transition.do)
            self.timing.fired(transition)
            source.delays.pop(transition.index, None)
            if transition.ends and transition.target == ROOT:
                layer.status = transition.ends
            elif transition.ends:
                layer.path[-1].link = transition.ends
                if transition.ends == tw.SUCCEEDED:
                    self.start_sequences_over(transition.target)
        after = self.states[layer.path[-1].index].path if layer.path else None
        self.tick.trace.append(("switch", before, after))
        self.moved()
        for activation in resumed:
            self.pause_or_resume(activation, "resume")
        if self.table.same_tick:
            self.enter()

    def start_sequences_over(self, link):
        """A state's children are a sequence if a transition leads from one to another."""
        for transition in self.written:
            if transition.enabled and transition.has_target and not transition.from_any:
                source, target = self.states[transition.sources[0]], self.states[transition.target]
                for left, reached in zip(source.chain, target.chain, strict=False):
                    parent = self.states[left].parent
                    is_step = left != reached and parent == self.states[reached].parent
                    if is_step and link in self.states[left].chain[:-1]:
                        self.layer.last.pop(parent, None)

    def is_eligible(self, transition, source):
        if transition.stack == "pop" and not self.layer.stack:
            return False
        if transition.on and not self.timing.has_signal(transition):
            return False
        for window in transition.windows:
            previous, current = self.progress(source, before=True), self.progress(source)
            start, end = window.start, window.end
            if window.clock == "seconds":
                previous, current = source.previous_time, source.time
                start, end = map(self.timing.flicks, (start, end))
            if not (current >= start and (end is None or previous < end)):
                return False
        events = [None]
        if len(transition.on) == 1 and transition.on[0].startswith("event "):
            events = self.tick.arrived(transition.on[0].removeprefix("event "))
        if transition.buffer:
            events = [None]
        # A condition that reads none of them is only tested once, which matters if it draws.
        for event in events if event_fields(transition.condition) else events[:1]:
            if self.holds(transition, source, event):
                source.events[transition.index] = event
                return True
        return False

    def holds(self, transition, source, event):
        if transition.held_for:
            return self.timing.has_held(transition)
        return self.testing(source, event).value(transition.condition)

    def kept_for(self, target):
        """How many active states lie above `target`."""
        above = self.states[target].chain[:-1]
        return sum(activation.index in above for activation in self.layer.path)

    def choose_in_machine(self):
        leaf = self.layer.path[-1]
        own = [t for t in self.table.transitions if t.enabled and leaf.index in t.sources]
        for transition in sorted(own, key=lambda t: -t.priority):
            if self.is_eligible(transition, leaf):
                if transition.stack == "pop":
                    return self.aim(transition, leaf)
                keep = self.kept_for(transition.target)
                chain = self.states[transition.target].chain
                if all(map(self.timing.may_enter, chain[keep:])):
                    return transition, leaf, keep, chain[keep:]
        return None

    def result_of(self, activation):
        state = self.states[activation.index]
        results = [activation.results[number] for number in range(len(state.tasks))]
        deciding = [r for r, task in zip(results, state.tasks, strict=True) if not task.background]
        if state.is_link:
            deciding.append(activation.link)
        if state.duration:
            deciding.append(tw.SUCCEEDED if self.progress(activation) >= 1 else None)
        if tw.FAILED in results + deciding:
            return tw.FAILED
        enough = all if state.complete == "all" else any
        return tw.SUCCEEDED if deciding and enough(r == tw.SUCCEEDED for r in deciding) else None

    def leaving(self, path):
        """Each transition that leaves one of these states or the root, leaf to root."""
        active = [activation.index for activation in self.layer.path]
        for source in (*reversed(path), self.layer.root) if active else ():
            for transition in self.written:
                if not transition.enabled or source.index not in transition.sources:
                    continue
                aims_at_active = transition.has_target and transition.target in active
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
                source.delays[transition.index] = self.timing.flicks(transition.delay, least=1)
                self.timing.use_signals(transition)
        for transition, source in sorted(leaving, key=lambda pair: -pair[0].priority):
            is_due = source.delays.get(transition.index, 1) <= 0
            is_ready = is_due if transition.delay else self.holds_each_tick(transition, source)
            if is_ready and (choice := self.aim(transition, source)):
                return choice
        depth = next((depth for depth, each in enumerate(path) if self.result_of(each)), None)
        return None if depth is None else self.after_completing(path[: depth + 1])

    def after_completing(self, path):
        result, leaving = self.result_of(path[-1]), list(self.leaving(path))
        for source in (*reversed(path), self.layer.root):
            own = sorted((t for t, at in leaving if at is source), key=lambda t: -t.priority)
            turns = [own]
            if source is not self.layer.root:
                state = self.states[source.index]
                early = [t for t in own if t.from_any and (state.repeat, state.retry) != (1, 1)]
                turns = [early, self.again, [t for t in own if t not in early], self.onward]
            for turn in turns:
                if callable(turn):
                    choice, result = turn(source, result)
                else:
                    choice = self.take_up(source, [t for t in turn if result in t.on_results])
                if choice:
                    return None if choice == "wait" else choice
        return None, None, 0, self.select_below(ROOT) or []

    def take_up(self, source, transitions):
        for transition in transitions:
            if transition.delay:
                if transition.index not in source.delays and self.is_eligible(transition, source):
                    source.delays[transition.index] = self.timing.flicks(transition.delay, least=1)
                if source.delays.get(transition.index, 0) > 0:
                    return "wait"
            elif self.is_eligible(transition, source) and (choice := self.aim(transition, source)):
                return choice
        return None

    def aim(self, transition, source):
        target, stack = transition.target, self.layer.stack
        if transition.stack == "pop":
            return (transition, source, self.kept_for(stack[-1][0].index), []) if stack else None
        if transition.ends:
            return transition, source, 0 if target == ROOT else len(self.states[target].chain), []
        keep = self.kept_for(target)
        added = list(self.states[target].chain[keep:])
        below = self.select_below(target) if all(map(self.allows, added)) else None
        return None if below is None else (transition, source, keep, added + below)

    def allows(self, index, running=()):
        require = self.states[index].require
        is_free = index in running or self.timing.may_enter(index)
        return is_free and self.testing(self.layer.root).value(require)

    def select_below(self, index, running=()):
        """The path that continues below a state, or None if it has no selectable child."""
        state = None if index == ROOT else self.states[index]
        if state and (state.select == "self" or not state.children):
            return []
        if state and state.select == "sequence" and index in running[:-1]:
            return []
        for child in self.in_order_of_trying(state, lambda child: self.allows(child, running)):
            below = self.select_below(child, running)
            if below is not None:
                return [child, *below]
        return None

    def in_order_of_trying(self, state, allows):
        if state and state.select in ("sequence", "fallback"):
            steps = self.steps_of(state)
            yield from filter(allows, steps[:1] if state.select == "sequence" else steps)
            return
        if state is None or state.select in ("first", "last"):
            last = [self.layer.last.get(state.index)] if state and state.select == "last" else []
            parent = state or self.table
            listed = [*last, parent.initial, *(state.children if state else self.table.tops)]
            children = (child for child in dict.fromkeys(listed) if child is not None)
            yield from filter(allows, children)
            return
        scores = {c: self.score(state, c) for c in state.children if allows(c)}
        while scores:
            child = max(scores, key=scores.get) if state.select == "utility" else self.draw(scores)
            del scores[child]
            yield child

    def score(self, parent, child):
        score = self.states[child].score
        if score is None or parent.select == "random":
            return 0.0 if parent.select == "utility" else 1.0
        return self.testing(self.layer.root).value(score)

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
