"""The chart of an asset, which needs neither its logic nor a compile."""

from dataclasses import replace

from tickwise.asset.model import (
    Asset,
    Condition,
    Duration,
    KeyPath,
    Layer,
    Parent,
    State,
    Transition,
)
from tickwise.asset.names import ANY, GROUP_SUFFIX, ROOT, StateIndex
from tickwise.asset.source import Source
from tickwise.asset.steps import STEP_WORDS, step_pairs
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import suggestion
from tickwise.data.time import format_duration, to_flicks
from tickwise.diagram.chart import Arrow, Box, Chart, Shape

# The box that pops lead to.
_RESUME = "back to paused"


def chart_of_asset(asset: Asset) -> Chart:
    source = Source(asset.text, asset.file)
    boxes, arrows = [], []
    for number, layer in enumerate([*asset.layers, *asset.subtrees]):
        panel = _Panel(layer, str(number), source)
        arrows += panel.steps() + panel.starts()
        arrows += [arrow for transition in layer.transitions for arrow in panel.arrows(transition)]
        kind = "subtree" if number >= len(asset.layers) else layer.kind
        boxes.append(panel.box(() if kind == "machine" else (kind,)))
    if source.diagnostics:
        raise CompileError(source.diagnostics)
    return Chart(asset.name, tuple(boxes), tuple(arrows))


class _Panel:
    def __init__(self, layer: Layer, key: str, source: Source) -> None:
        self.layer = layer
        self.key = key
        self.source = source
        self.index = StateIndex(layer)
        # The words that arrows have used, each of which gets a box.
        self.words: dict[str, Box] = {}
        # By state: the transitions that have no target, and the forks that are drawn inside it.
        self.reactions: dict[int, list[str]] = {}
        self.forks: dict[int, list[Box]] = {}
        # By state: the box at which its initial dot points, if that is not its usual child.
        self.entries: dict[int, str] = {}

    def box(self, notes: tuple[str, ...]) -> Box:
        box = self._box(ROOT, self.layer.name, notes, self.layer)
        first = [self.words.pop(ANY)] if ANY in self.words else []
        return replace(box, children=(*first, *box.children, *self.words.values()))

    def _box(self, number: int, name: str, notes: tuple[str, ...], parent: Parent) -> Box:
        inside = self.index.children_of(number)
        states = [(child, self.index.states[child]) for child in inside]
        children = tuple(self._box(at, state.name, _notes(state), state) for at, state in states)
        by_order = getattr(parent, "select", None) in (None, "first", "last")
        usual = [at for at, state in states if state.history is None]
        initial, shape = None, _shape(parent)
        if usual and by_order and not parent.no_initial and shape != "parallel":
            initial = self.index.child(number, parent.initial) if parent.initial else usual[0]
        if initial is not None:
            initial = self.index.start_for(initial, self.layer.kind == "machine")
        start = None if initial is None else self._key(initial)
        notes = (*notes, *self.reactions.get(number, ()))
        children = (*children, *self.forks.get(number, ()))
        start = self.entries.get(number, start)
        return Box(self._key(number), name, notes, children, start, shape=shape)

    def _key(self, end: int | str) -> str:
        if isinstance(end, str):
            self.words.setdefault(end, Box(f"{self.key}:{end}", end, pseudo=True))
        return f"{self.key}:{end}"

    def steps(self) -> list[Arrow]:
        pairs = step_pairs(self.index)
        return [Arrow(self._key(a), self._key(b), STEP_WORDS[select]) for select, a, b in pairs]

    def starts(self) -> list[Arrow]:
        """A chart's arrows to the default of a history, and to deep or several initial states."""
        index, arrows = self.index, []
        holders: list[Parent] = [self.layer, *index.states] if self.layer.kind == "chart" else []
        for number, holder in enumerate(holders, ROOT):
            is_history = _shape(holder).endswith("history")
            scope = index.parents[number] if is_history else number
            found = [at for name in holder.initials for at in index.descendants(scope, name)[:1]]
            if is_history:
                arrows += [Arrow(self._key(number), self._key(at)) for at in found]
            elif len(found) > 1 or any(index.parents[at] != number for at in found):
                fork = self.entries[number] = self._fork(number)
                arrows += [Arrow(fork, self._key(at)) for at in found]
        return arrows

    def _fork(self, parent: int) -> str:
        forks = self.forks.setdefault(parent, [])
        forks.append(Box(f"{self.key}:fork {parent} {len(forks)}", "", shape="fork"))
        return forks[-1].key

    def _holder_of(self, ends: list[int]) -> int:
        """The innermost state that has all of `ends` inside it, and is not parallel."""
        index = self.index
        holder = index.parents[min(ends)]
        while holder != ROOT and (
            index.states[holder].parallel or max(ends) not in index.subtree(holder)
        ):
            holder = index.parents[holder]
        return holder

    def _sources(self, transition: Transition) -> list[int | str]:
        named = enumerate(transition.sources)
        ends = (self._end(transition, name, ("from", at)) for at, name in named)
        return [end for end in ends if end is not None]

    def _forked(self, transition: Transition) -> list[Arrow]:
        named = enumerate(transition.targets)
        ends = (self._end(transition, name, ("to", at)) for at, name in named)
        sources, targets = self._sources(transition), [end for end in ends if end is not None]
        states = [end for end in (*sources, *targets) if isinstance(end, int)]
        fork = self._fork(self._holder_of(states) if states else ROOT)
        arrows = [Arrow(self._key(source), fork, _label(transition)) for source in sources]
        return arrows + [Arrow(fork, self._key(target)) for target in targets]

    def arrows(self, transition: Transition) -> list[Arrow]:
        if transition.other_targets:
            return self._forked(transition)
        if not transition.target and not transition.pop:
            for end in self._sources(transition):
                state = end if isinstance(end, int) else ROOT
                self.reactions.setdefault(state, []).append(_label(transition) or "always")
            return []
        target = _RESUME if transition.pop else self._end(transition, transition.target, ("to",))
        label, interrupts = _label(transition), transition.push or transition.pop
        arrows = []
        for source in self._sources(transition):
            aim = self._next(source) if target == "next" else target
            if aim is not None:
                arrows.append(Arrow(self._key(source), self._key(aim), label, interrupts))
        return arrows

    def _next(self, source: int | str | None) -> int | None:
        if not isinstance(source, int):
            return None
        after = self.index.subtree(source).stop
        parents = self.index.parents
        return after if after < len(parents) and parents[after] == parents[source] else None

    def _end(self, transition: Transition, name: str, path: KeyPath) -> int | str | None:
        kind, matches = self.index.resolve(name)
        if kind == "word":
            return name
        matches = matches or self._mount_of(name)
        if len(matches) == 1:
            return matches[0]
        mark, where = transition.marks.get(path), f"in layer {self.layer.name}"
        if matches:
            hint = "write " + " or ".join(self.index.paths[match] for match in matches[:4])
            self.source.error(
                "ambiguous-state", f'"{name}" fits several states {where}', mark, hint
            )
        else:
            known = map(self.index.shortest, range(len(self.index.states)))
            hint = suggestion(name.removesuffix(GROUP_SUFFIX), known)
            self.source.error("unknown-state", f'no state "{name}" {where}', mark, hint)
        return None

    def _mount_of(self, name: str) -> tuple[int, ...]:
        """`Link.Inner` is drawn at the state that has the link."""
        while name := name.rpartition(".")[0]:
            if matches := tuple(at for at in self.index.find(name) if self.index.states[at].link):
                return matches
        return ()


def _shape(parent: Parent) -> Shape:
    if not isinstance(parent, State):
        return "state"
    if parent.history is not None:
        return "deep history" if parent.history == "deep" else "history"
    return "parallel" if parent.parallel and parent.states else "final" if parent.final else "state"


def _notes(state: State) -> tuple[str, ...]:
    doing = [state.logic, *(task.logic for task in state.tasks), _duration(state.duration)]
    notes = (
        not state.enabled and "(disabled)",
        state.tags and " ".join(f"#{tag}" for tag in state.tags),
        _shape(state) == "parallel" and "parallel",
        state.defer and f"{', '.join(state.defer)} / defer",
        state.despawn and "despawns",
        state.cooldown is not None and f"cooldown {_duration(state.cooldown)}",
        state.require is not None and f"if {_condition(state.require)}",
        state.score and f"score {state.score}",
        state.select and f"select {state.select}",
        state.reselect is not None and f"reselect {_duration(state.reselect)}",
        _times("repeat", state.repeat),
        _times("retry", state.retry),
        state.link and f"link {state.link}",
        ", ".join(filter(None, doing)),
    )
    return tuple(note for note in notes if note)


def _times(key: str, count: int | None) -> str:
    return f"{key} {'for ever' if count is True else count}" if count else ""


def _label(transition: Transition) -> str:
    """As statecharts write it: triggers [condition] / actions."""
    buffer = "" if transition.buffer is None else f" (buffer {_duration(transition.buffer)})"
    carry = " (carry)" if transition.carry else ""
    triggers = [
        " or ".join(transition.on) + buffer,
        "" if transition.after is None else f"after {_duration(transition.after)}{carry}",
        *(_window(clock, span) for clock, span in (transition.window or {}).items()),
    ]
    conditions: list[Condition] = [] if transition.when is None else [transition.when]
    if transition.rules is not None:
        conditions.append({"any": [rule.when or [] for rule in transition.rules if rule.enabled]})
    parts = (
        ", ".join(filter(None, triggers)),
        conditions and f"[{_condition(conditions)}]",
        transition.held_for is not None and f"for {_duration(transition.held_for)}",
        transition.do and "/ " + "; ".join(map(_one_line, transition.do)),
        transition.internal and "(internal)",
        transition.delay is not None and f"(delay {_duration(transition.delay)})",
        transition.priority and f"(priority {transition.priority})",
        not transition.enabled and "(disabled)",
    )
    text = " ".join(part for part in parts if isinstance(part, str) and part)
    keys = (key.upper() for key in ("push", "pop", "clear") if getattr(transition, key))
    return " ".join(filter(None, (*keys, text)))


def _one_line(statement: str) -> str:
    lines = filter(None, map(str.strip, statement.splitlines()))
    return "; ".join(lines).replace(":; ", ": ")


def _window(clock: str, span: list[Duration]) -> str:
    spelt = [_duration(end) if clock == "seconds" else str(end).removesuffix(".0") for end in span]
    return f"{clock} {'..'.join(spelt)}"


def _duration(duration: Duration | None) -> str:
    try:
        return "" if duration is None else format_duration(to_flicks(duration))
    except ValueError:
        return str(duration)


def _condition(condition: Condition, *, nested: bool = False) -> str:
    if not isinstance(condition, list | dict):
        text = " ".join(str(condition).split())
        return f"({text})" if nested and " or " in text else text
    word, parts = (
        next(iter(condition.items())) if isinstance(condition, dict) else ("all", condition)
    )
    if len(parts) <= 1:
        return _condition(parts[0], nested=nested) if parts else str(word == "all").lower()
    text = (" and " if word == "all" else " or ").join(_condition(p, nested=True) for p in parts)
    return f"({text})" if nested else text
