"""The algorithm in appendix D of SCXML 1.0, on a document's own elements.

It departs from it in one rule, which docs/charts.md states: a parallel state can be the domain
of a transition. Times are in milliseconds.
"""

from collections import deque
from xml.etree import ElementTree

STATES = ("state", "parallel", "final")


class EndlessError(Exception):
    """The document is in a long loop, or has more events waiting than a chart can hold."""


def children(element):
    return [child for child in element if child.tag in STATES]


class Session:
    def __init__(self, text):
        self.root = root = ElementTree.fromstring(text)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        self.parent = {child: element for element in root.iter() for child in element}
        self.order = {element: place for place, element in enumerate(root.iter())}
        self.by_id = {e.get("id"): e for e in root.iter() if e.tag in (*STATES, "history")}
        self.data = {data.get("id"): int(data.get("expr")) for data in root.iter("data")}
        self.configuration, self.history = set(), {}
        self.internal, self.external = deque(), []
        self.now, self.steps, self.is_running = 0, 0, True
        self._enter([(root, self._initial(root))])
        self._settle()
        self.wait(0)

    @property
    def leaves(self):
        return [state.get("id") for state in self._atomic()]

    def send(self, name):
        self.steps = 0
        self._take(name)
        self.wait(0)

    def wait(self, time):
        self.now += time
        while due := [letter for letter in self.external if letter[0] <= self.now]:
            letter = min(due, key=lambda letter: letter[0])
            self.external.remove(letter)
            self._take(letter[1])

    def _take(self, name):
        if self.is_running:
            self._microstep(self._select(name))
            self._settle()

    def _settle(self):
        while self.is_running:
            if not (enabled := self._select(None)):
                if not self.internal:
                    return
                enabled = self._select(self.internal.popleft())
            self._microstep(enabled)
        for state in self.configuration:
            self._run(*state.findall("onexit"))

    def _atomic(self):
        return sorted((s for s in self.configuration if not children(s)), key=self.order.get)

    def _above(self, state):
        return (
            [self.parent[state], *self._above(self.parent[state])] if state in self.parent else []
        )

    def _named(self, ids):
        return [self.by_id[each] for each in ids.split()]

    def _targets(self, transition):
        return self._named(transition.get("target", ""))

    def _initial(self, state):
        if (transition := state.find("initial/transition")) is not None:
            return self._targets(transition)
        return self._named(state.get("initial", "")) or children(state)[:1]

    def _select(self, name):
        enabled = []
        for leaf in self._atomic():
            offered = (
                t for state in [leaf, *self._above(leaf)] for t in state.findall("transition")
            )
            fitting = (t for t in offered if _matches(t.get("event"), name) and self._holds(t))
            if (first := next(fitting, None)) is not None and first not in enabled:
                enabled.append(first)
        kept = []
        for new in enabled:
            rivals = [old for old in kept if self._exit_set(old) & self._exit_set(new)]
            if all(self.parent[old] in self._above(self.parent[new]) for old in rivals):
                kept = [*(old for old in kept if old not in rivals), new]
        return kept

    def _domain(self, transition):
        source, targets = self.parent[transition], self._effective(self._targets(transition))
        is_spared = transition.get("type") == "internal" and source.tag == "state"
        holders = [source] * is_spared + self._above(source)
        return next(each for each in holders if all(each in self._above(t) for t in targets))

    def _effective(self, targets):
        return [
            state
            for target in targets
            for state in (
                self._effective(self.history.get(target) or self._targets(target[0]))
                if target.tag == "history"
                else [target]
            )
        ]

    def _exit_set(self, transition):
        if not transition.get("target"):
            return set()
        domain = self._domain(transition)
        return {state for state in self.configuration if domain in self._above(state)}

    def _microstep(self, transitions):
        self.steps += 1
        if self.steps > 200 or len(self.internal) > 100:
            raise EndlessError
        leaving = sorted(set().union(*map(self._exit_set, transitions)), key=self.order.get)[::-1]
        for state in leaving:
            for history in state.findall("history"):
                if history.get("type") == "deep":
                    self.history[history] = [s for s in self._atomic() if state in self._above(s)]
                else:
                    self.history[history] = [s for s in children(state) if s in self.configuration]
        for state in leaving:
            self._run(*state.findall("onexit"))
            self.configuration.remove(state)
        self._run(*transitions)
        self._enter([(self._domain(t), self._targets(t)) for t in transitions if t.get("target")])

    def _enter(self, moves):
        self.entering, self.defaults = set(), {}
        for domain, targets in moves:
            self._add_all(targets, domain)
        for state in sorted(self.entering | set(self.defaults), key=self.order.get):
            if state in self.entering:
                self.configuration.add(state)
                self._run(*state.findall("onentry"))
            self._run(*self.defaults.get(state, ()))
            if state.tag == "final":
                self._finish(self.parent[state])

    def _finish(self, state):
        if state is self.root:
            self.is_running = False
            return
        self.internal.append(f"done.state.{state.get('id')}")
        if self.parent[state].tag == "parallel" and self._is_final(self.parent[state]):
            self._finish(self.parent[state])

    def _is_final(self, state):
        if state.tag == "parallel":
            return all(map(self._is_final, children(state)))
        return any(s.tag == "final" and s in self.configuration for s in children(state))

    def _add_all(self, targets, domain):
        for target in targets:
            self._add_with_descendants(target)
        for target in self._effective(targets):
            above = self._above(target)
            for state in above[: above.index(domain) + 1]:
                self.entering.update([state] * (state is not domain))
                self._add_regions(state)

    def _add_with_descendants(self, state):
        if state.tag == "history":
            if state not in self.history:
                self.defaults.setdefault(self.parent[state], []).append(state[0])
            self._add_all(self.history.get(state) or self._targets(state[0]), self.parent[state])
            return
        self.entering.add(state)
        if state.tag == "state" and children(state):
            self.defaults[state] = state.findall("initial/transition")
            self._add_all(self._initial(state), state)
        self._add_regions(state)

    def _add_regions(self, state):
        for child in children(state) if state.tag == "parallel" else ():
            if not any(each is child or child in self._above(each) for each in self.entering):
                self._add_with_descendants(child)

    def _holds(self, element):
        return self._value(element.get("cond", "true"))

    def _value(self, source):
        for theirs, ours in (("===", "=="), ("&&", "and"), ("||", "or"), ("!In", "not In")):
            source = source.replace(theirs, ours)
        names = {"In": lambda key: self.by_id[key] in self.configuration}
        return eval(source, {"true": True, "false": False, **names, **self.data})

    def _run(self, *holders):
        for element in (each for holder in holders for each in holder):
            if element.tag == "assign":
                self.data[element.get("location")] = self._value(element.get("expr"))
            elif element.tag == "raise":
                self.internal.append(element.get("event"))
            elif element.tag == "send":
                due = self.now + int(element.get("delay", "0ms").removesuffix("ms"))
                self.external.append((due, element.get("event"), element.get("id")))
                if len(self.external) > 16:
                    raise EndlessError
            elif element.tag == "cancel":
                self.external = [it for it in self.external if it[2] != element.get("sendid")]
            elif element.tag == "if":
                self._run(self._branch(element))

    def _branch(self, element):
        branches = [(element, [])]
        for child in element:
            if child.tag in ("elseif", "else"):
                branches.append((child, []))
            else:
                branches[-1][1].append(child)
        return next((body for head, body in branches if self._holds(head)), [])


def _matches(descriptors, name):
    if descriptors is None or name is None:
        return descriptors is name
    stems = (each.removesuffix("*").removesuffix(".") for each in descriptors.split())
    return any(not stem or f"{name}.".startswith(f"{stem}.") for stem in stems)
