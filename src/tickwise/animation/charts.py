"""A controller as boxes and arrows."""

from collections.abc import Sequence

from tickwise.animation.layers import Layer, Machine, Node, Parameter, State, Transition
from tickwise.animation.motions import BlendTree, Mix
from tickwise.data.time import format_duration
from tickwise.diagram import Arrow, Box, Chart


def chart_of(name: str, layers: Sequence[Layer], parameters: Sequence[Parameter]) -> Chart:
    charts = [_LayerChart(layer, number, parameters) for number, layer in enumerate(layers)]
    boxes = tuple(chart.box() for chart in charts)
    return Chart(name, boxes, tuple(arrow for chart in charts for arrow in chart.arrows))


class _LayerChart:
    def __init__(self, layer: Layer, number: int, parameters: Sequence[Parameter]) -> None:
        self.parameters = parameters
        self.layer = layer
        self.number = number
        self.arrows: list[Arrow] = []
        self.is_reentered = False

    def box(self) -> Box:
        layer = self.layer
        notes = ["additive"] if layer.additive else []
        notes += [f"weight {layer.weight:g}"] if layer.weight != 1 else []
        if layer.source:
            return Box(self._key(layer.root), layer.name, (*notes, f"in step with {layer.source}"))
        return self._machine(layer.root, layer.name, tuple(notes))

    def _key(self, node: Node, word: str = "") -> str:
        return f"{self.number}.{node.path}..{word}"

    def _machine(self, machine: Machine, label: str, notes: tuple[str, ...] = ()) -> Box:
        children = [self._child(child) for child in machine.children]
        ways = {"any": [] if machine.parent else self.layer.any_state, "entry": machine.entry}
        self._add_arrows(self._key(machine, "any"), ways["any"], machine)
        # A default state may lie deeper than a child, which only an arrow can show.
        is_deep = machine.initial is not None and machine.initial not in machine.children
        if machine.entry or is_deep or (self.is_reentered and not machine.parent):
            ways["entry"] = [*machine.entry, Transition(0, machine.initial)]
        self._add_arrows(self._key(machine, "entry"), ways["entry"], machine)
        words = [word for word, listed in ways.items() if listed]
        if any(way.target is None for child in machine.children for way in child.transitions):
            words.append("exit")
        children += [Box(self._key(machine, word), word, pseudo=True) for word in words]
        initial = self._key(machine.initial) if machine.initial else None
        initial = self._key(machine, "entry") if ways["entry"] else initial
        return Box(self._key(machine), label, notes, tuple(children), initial)

    def _child(self, child: Node) -> Box:
        assert child.parent is not None
        self._add_arrows(self._key(child), child.transitions, child.parent)
        name = child.path.rpartition(".")[2]
        if isinstance(child, State):
            return Box(self._key(child), name, self._motion(child.mix))
        return self._machine(child, name)

    def _motion(self, mix: Mix) -> tuple[str, ...]:
        if isinstance(mix.motion, BlendTree):
            names = dict.fromkeys(self.parameters[i].name for i in mix.motion.inputs)
            return (f"{mix.motion.type} blend by {', '.join(names) or 'nothing'}",)
        return (f"clip {mix.motion.name}",) if mix.motion else ()

    def _add_arrows(self, source: str, ways: list[Transition], inside: Machine) -> None:
        for way in ways:
            target = self._key(way.target) if way.target else self._key(inside, "exit")
            if way.target is self.layer.root:
                target = self._key(way.target, "entry")
                self.is_reentered = True
            self.arrows.append(Arrow(source, target, _label(way)))


def _label(way: Transition) -> str:
    parts = [way.when] if way.when else []
    parts += [] if way.exit_time is None else [f"at {way.exit_time:.3g}"]
    parts += [f"fade {format_duration(way.fade)}"] if way.fade else []
    parts += [f"fade {way.fade_share:.0%}"] if way.fade_share else []
    return ", ".join(parts)
