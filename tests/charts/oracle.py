"""A plain interpreter of charts, after appendix D of SCXML 1.0 and the rules in docs/charts.md.

It works on sets of states, and shares no code with Tickwise. Time is in tenths of a second.
"""

import re
from collections import deque

MOST_STEPS = 300


class EndlessError(Exception):
    """The chart is in a long loop, or one of its queues is full."""


class Node:
    def __init__(self, name, keys, parent, nodes):
        self.name, self.keys, self.parent, self.order = name, keys, parent, len(nodes)
        nodes[name] = self
        inside = [Node(*each, self, nodes) for each in keys.get("states", {}).items()]
        self.histories = [node for node in inside if "history" in node.keys]
        self.children = [node for node in inside if "history" not in node.keys]
        self.is_parallel, self.is_final = keys.get("parallel"), keys.get("final")
        self.transitions = []

    @property
    def above(self):
        """Its ancestors, nearest first."""
        return [self.parent, *self.parent.above] if self.parent else []

    @property
    def path(self):
        return ".".join(node.name for node in [self, *self.above][-2::-1])


class Transition:
    def __init__(self, keys, nodes):
        self.keys, self.source = keys, nodes[keys["from"]]
        self.targets = [nodes[name] for name in keys.get("to", [])]
        on = keys.get("on", [])
        named = [on] if isinstance(on, str) else on
        self.on = [f"done.state.{keys['from']}" if n == "completed" else n for n in named]
        self.after = round(keys["after"] * 10) if "after" in keys else None
        self.is_timer = self.after is not None and not self.on


class Event:
    def __init__(self, name, amount=None):
        self.name, self.amount = name, amount


class Oracle:
    def __init__(self, asset):
        (layer,) = asset["layers"].values()
        self.signals, self.nodes = asset["signals"], {}
        self.root = Node("any", layer, None, self.nodes)
        for keys in sorted(layer["transitions"], key=lambda keys: -keys.get("priority", 0)):
            self.nodes[keys["from"]].transitions.append(Transition(keys, self.nodes))
        self.context = dict(asset["context"])
        self.active, self.has_begun = set(), False
        self.remembered, self.cooling, self.updates = {}, {}, {}
        self.times, self.spent, self.tried = {self.root: 0}, set(), set()
        self.raised, self.deferred, self.sent = deque(), [], []
        self.amount, self.steps = 1, 0

    @property
    def leaves(self):
        return [node for node in self._ordered(self.active) if not node.children]

    @property
    def has_ended(self):
        return any(node.is_final and node.parent is self.root for node in self.active)

    def tick(self, tenths, level, signals, events):
        """Returns each entry and exit, in order. A number among `events` is a Pay."""
        self.level, self.up, self.log, self.tried = level, set(signals), [], set()
        self.cooling = {node: left - tenths for node, left in self.cooling.items()}
        self.times[self.root] += tenths
        for letter in self.sent:
            letter["left"] -= tenths
        self._run(self.root.keys.get("on_update"), self.times[self.root])
        if not self.has_begun:
            self.has_begun = True
            entering = set(), set(), {}
            self._add_targets(self._initial(self.root), self.root, *entering)
            self._enter(*entering)
        for node in self._ordered(self.active):
            self.times[node] += tenths
            self.updates[node] += 1
            self._run(node.keys.get("on_update"), self.times[node])
        signals = [name for name in self.signals if name in self.up]
        self.steps = 0
        self._complete(None)
        for given in (*events, *signals):
            self.steps = 0
            self._complete(Event("Pay", given) if isinstance(given, int) else Event(given))
        self.steps = 0
        self._take_timers(tenths)
        return self.log

    def _take_timers(self, tenths):
        while True:
            due = [(-letter["left"], letter) for letter in self.sent]
            for node in self._ordered(self.active | (set() if self.has_ended else {self.root})):
                timers = (t for t in node.transitions if t.is_timer)
                waiting = (t for t in timers if t not in self.spent and t not in self.tried)
                due += [(self.times[node] - timer.after, timer) for timer in waiting]
            late, first = max(due, key=lambda pair: pair[0], default=(-1, None))
            if late < 0:
                return
            if isinstance(first, dict):
                self.sent = [letter for letter in self.sent if letter is not first]
                self._complete(Event(first["name"]))
            elif self._is_eligible(first):
                self.spent.add(first)
                could_wait = "when" in first.keys or first.source is self.root
                could_wait |= any("cooldown" in node.keys for node in self._sure_to_enter(first))
                is_carried = first.keys["carry"] and (not could_wait or late < tenths)
                self._microstep([first], late if is_carried else 0)
                self._complete(None)
            else:
                self.tried.add(first)

    def _complete(self, event):
        while True:
            if event and self._is_deferred(event):
                self._keep(self.deferred, event)
            elif event:
                self.amount = event.amount or self.amount
                if enabled := self._select(event):
                    self._microstep(enabled)
            while enabled := self._select(None):
                self._microstep(enabled)
            if self.raised:
                event = self.raised.popleft()
                continue
            self.amount = 1
            event = next((each for each in self.deferred if not self._is_deferred(each)), None)
            if event is None:
                return
            self.deferred.remove(event)

    def _keep(self, queue, item):
        if len(queue) == 16:
            raise EndlessError
        queue.append(item)

    def _is_deferred(self, event):
        return any(self._matches(node.keys.get("defer", []), event) for node in self.active)

    def _matches(self, patterns, event):
        if event.name in self.signals:
            return event.name in patterns
        stems = (pattern.removesuffix(".*") for pattern in patterns)
        return any(stem == "*" or f"{event.name}.".startswith(f"{stem}.") for stem in stems)

    def _select(self, event):
        enabled = []
        for leaf in () if self.has_ended else self.leaves:
            for each in (t for node in [leaf, *leaf.above] for t in node.transitions):
                fits = self._matches(each.on, event) if event else not (each.on or each.is_timer)
                if fits and self._is_eligible(each):
                    enabled += [each] * (each not in enabled)
                    break
        kept = []
        for new in enabled:
            rivals = [old for old in kept if self._exit_set(old) & self._exit_set(new)]
            if all(old.source in new.source.above for old in rivals):
                kept = [*(old for old in kept if old not in rivals), new]
        return kept

    def _is_eligible(self, transition):
        time, targets = self.times[transition.source], transition.targets
        if transition.source is self.root and targets and self.active.issuperset(targets):
            return False
        resting = (node for node in self._sure_to_enter(transition) if "cooldown" in node.keys)
        return (
            time >= (transition.after or 0)
            and eval(_as_python(transition.keys.get("when", "True")), self._names(time))
            and all(n not in self.active and self.cooling.get(n, 0) <= 0 for n in resting)
        )

    def _sure_to_enter(self, transition):
        entering = set(), set(), None
        if transition.targets:
            self._add_targets(transition.targets, self._domain(transition), *entering)
        return entering[0]

    def _domain(self, transition):
        source = transition.source
        is_kept = transition.keys.get("internal") or source is self.root
        holders = [source] if is_kept else source.above
        return next(node for node in holders if all(node in t.above for t in transition.targets))

    def _exit_set(self, transition):
        domain = self._domain(transition) if transition.targets else None
        return {node for node in self.active if domain in node.above}

    def _microstep(self, transitions, carried=0):
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise EndlessError
        were_up, self.up = self.up, set()
        times = [self.times[transition.source] for transition in transitions]
        leaving = self._ordered(set().union(*map(self._exit_set, transitions)))[::-1]
        for node in leaving:
            for history in node.histories:
                is_deep = history.keys["history"] == "deep"
                inside = (leaf for leaf in self.leaves if node in leaf.above)
                children = (child for child in node.children if child in self.active)
                self.remembered[history] = list(inside if is_deep else children)
        for node in leaving:
            self._exit(node)
        for transition, time in zip(transitions, times, strict=True):
            self._run(transition.keys.get("do"), time)
        entering = set(), set(), {}
        for transition in (each for each in transitions if each.targets):
            self._add_targets(transition.targets, self._domain(transition), *entering)
        self._enter(*entering, carried)
        self.raised.extend(Event(name) for name in sorted(self.up))
        self.up |= were_up

    def _exit(self, node):
        if "logic" in node.keys:
            self.context["trail"] = (self.context["trail"] * 31 + self.updates[node]) % 1000003
        self._run(node.keys["on_exit"], self.times[node])
        self.cooling[node] = round(node.keys.get("cooldown", 0) * 10)
        self.spent.difference_update(node.transitions)
        self.tried.difference_update(node.transitions)
        self.active.remove(node)
        self.log.append(("exit", node.path))

    def _initial(self, node):
        return [self.nodes[name] for name in node.keys.get("initial", [])] or node.children[:1]

    def _add_targets(self, targets, domain, *entering):
        """`entering` is the states, those entered by default, and the histories that have none.

        If the last is None, it stops at histories.
        """
        for target in targets:
            self._add_with_descendants(target, *entering)
        for target in targets:
            for node in target.above[: target.above.index(domain) + 1]:
                entering[0].update([node] if node is not domain else [])
        for target in targets:
            for node in target.above[: target.above.index(domain) + 1]:
                if not ("history" in target.keys and node is target.parent):
                    self._add_regions(node, *entering)

    def _add_with_descendants(self, node, states, by_default, histories):
        entering = states, by_default, histories
        if "history" not in node.keys:
            states.add(node)
            if node.children and not node.is_parallel:
                by_default.add(node)
                self._add_targets(self._initial(node), node, *entering)
            self._add_regions(node, *entering)
        elif histories is None:
            states.add(node)
        elif node in self.remembered:
            self._add_targets(self.remembered[node], node.parent, *entering)
        else:
            histories[node.parent] = node
            self._add_targets(
                self._initial(node) or node.parent.children[:1], node.parent, *entering
            )

    def _add_regions(self, node, states, *others):
        for child in node.children if node.is_parallel else ():
            if not any(each is child or child in each.above for each in states):
                self._add_with_descendants(child, states, *others)

    def _enter(self, states, by_default, histories, carried=0):
        for node in self._ordered(states | set(histories)):
            if node in states:
                self.active.add(node)
                self.times[node], self.updates[node] = carried, 3
                self._run(node.keys["on_enter"], carried)
                self.log.append(("enter", node.path))
            if node in by_default:
                self._run(node.keys["on_initial"], carried)
            if node in histories:
                self._run(histories[node].keys["on_initial"], self.times[node])
            if node.is_final and node.parent is not self.root:
                self.raised.append(Event(f"done.state.{node.parent.name}"))
                for above in node.parent.above:
                    if not above.is_parallel or not self._is_complete(above):
                        break
                    self.raised.append(Event(f"done.state.{above.name}"))

    def _is_complete(self, node):
        if node.is_parallel:
            return all(map(self._is_complete, node.children))
        return any(child.is_final and child in self.active for child in node.children)

    def _run(self, statements, time):
        for statement in statements or ():
            exec(_as_python(statement), self._names(time), self.context)
        if len(self.raised) > 200:
            raise EndlessError

    def _names(self, time):
        def send(name, after, id):
            self._keep(self.sent, {"name": name, "id": id, "left": round(after * 10)})

        def cancel(identity):
            self.sent = [letter for letter in self.sent if letter["id"] != identity]

        return self.context | {
            "level": self.level,
            "seconds": time / 10,
            "up": "up" in self.up,
            "Pay": Event("Pay", self.amount),
            "in_state": lambda name: self.nodes[name] in self.active,
            "signal": self.up.add,
            "enqueue": lambda name: self.raised.append(Event(name)),
            "send": send,
            "cancel": cancel,
        }

    def _ordered(self, nodes):
        return sorted(nodes, key=lambda node: node.order)


def _as_python(text):
    text = re.sub(r"raise ([\w.]+)", r"enqueue(\1)", text)
    return re.sub(r"((?:enqueue|send|cancel|signal|in_state)\(|id=)([\w.]+)", r"\1'\2'", text)
