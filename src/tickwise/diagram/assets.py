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
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import suggestion
from tickwise.data.time import format_duration, to_flicks
from tickwise.diagram.chart import Arrow, Box, Chart


def chart_of_asset(asset: Asset) -> Chart:
    source = Source(asset.text, asset.file)
    boxes, arrows = [], []
    for number, layer in enumerate([*asset.layers, *asset.subtrees]):
        panel = _Panel(layer, str(number), source)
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

    def box(self, notes: tuple[str, ...]) -> Box:
        box = self._box(ROOT, self.layer.name, notes, self.layer)
        first = [self.words.pop(ANY)] if ANY in self.words else []
        return replace(box, children=(*first, *box.children, *self.words.values()))

    def _box(self, number: int, name: str, notes: tuple[str, ...], parent: Parent) -> Box:
        inside = self.index.children_of(number)
        states = [(child, self.index.states[child]) for child in inside]
        children = tuple(self._box(at, state.name, _notes(state), state) for at, state in states)
        by_order = getattr(parent, "select", None) in (None, "first", "last")
        initial = None
        if inside and by_order and not parent.no_initial:
            initial = self.index.child(number, parent.initial) if parent.initial else inside[0]
        start = None if initial is None else self._key(initial)
        return Box(self._key(number), name, notes, children, start)

    def _key(self, end: int | str) -> str:
        if isinstance(end, str):
            self.words.setdefault(end, Box(f"{self.key}:{end}", end, pseudo=True))
        return f"{self.key}:{end}"

    def arrows(self, transition: Transition) -> list[Arrow]:
        target = self._end(transition, transition.target, ("to",))
        label = _label(transition)
        arrows = []
        for position, name in enumerate(transition.sources):
            source = self._end(transition, name, ("from", position))
            aim = self._next(source) if target == "next" else target
            if source is not None and aim is not None:
                arrows.append(Arrow(self._key(source), self._key(aim), label))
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


def _notes(state: State) -> tuple[str, ...]:
    doing = [state.logic, *(task.logic for task in state.tasks), _duration(state.duration)]
    notes = (
        state.require is not None and f"if {_condition(state.require)}",
        state.score and f"score {state.score}",
        state.select and f"select {state.select}",
        state.link and f"link {state.link}",
        ", ".join(filter(None, doing)),
    )
    return tuple(note for note in notes if note)


def _label(transition: Transition) -> str:
    """As statecharts write it: triggers [condition] / actions."""
    triggers = [
        " or ".join(transition.on),
        "" if transition.after is None else f"after {_duration(transition.after)}",
        *(_window(clock, span) for clock, span in (transition.window or {}).items()),
    ]
    conditions: list[Condition] = [] if transition.when is None else [transition.when]
    if transition.rules is not None:
        conditions.append({"any": [rule.when or [] for rule in transition.rules if rule.enabled]})
    parts = (
        ", ".join(filter(None, triggers)),
        conditions and f"[{_condition(conditions)}]",
        transition.do and "/ " + "; ".join(transition.do),
        transition.delay is not None and f"(delay {_duration(transition.delay)})",
        transition.priority and f"(priority {transition.priority})",
        not transition.enabled and "(disabled)",
    )
    return " ".join(part for part in parts if isinstance(part, str) and part)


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
