"""A checked controller. Nothing in it changes once it is loaded, so animators share it."""

from collections.abc import Mapping, Sequence

from tickwise.animation.charts import chart_of
from tickwise.animation.layers import Layer, Parameter, key_of
from tickwise.animation.motions import Clip, trees
from tickwise.animation.protocol import Outline
from tickwise.animation.tabulating import tabulate
from tickwise.diagram import Chart


class Controller:
    """What an animator plays and when. Get one from `load_controller`."""

    def __init__(
        self,
        name: str,
        parameters: Sequence[Parameter],
        clips: Mapping[str, Clip],
        layers: Sequence[Layer],
        text: str,
    ) -> None:
        # What it was read from, which a recording keeps.
        self.text = text
        self.name = name
        self.parameters = tuple(parameters)
        self.clips = dict(clips)
        self.layers = tuple(layers)
        self.indices = {parameter.name: index for index, parameter in enumerate(parameters)}
        self.kinds = tuple(parameter.kind for parameter in parameters)
        self.layout = key_of([layer.name for layer in layers], list(self.indices))
        leaves = (leaf for layer in layers for s in layer.states.values() for leaf in s.mix.leaves)
        self.outline = Outline(
            name,
            dict(zip(self.indices, self.kinds, strict=True)),
            {layer.name: () if layer.source else tuple(layer.states) for layer in layers},
            tuple(dict.fromkeys(marker.name for leaf in leaves for marker in leaf.markers)),
        )
        self.tables = tabulate(self.layout, parameters, layers, self.outline.markers)
        self.clip_with = {float(clip.key): clip for clip in clips.values()}
        self.layer_numbers = {layer.name: number for number, layer in enumerate(layers)}

    def __repr__(self) -> str:
        return f"<Controller {self.name!r}>"

    def chart(self) -> Chart:
        """Its shape, for `tickwise.diagram`."""
        return chart_of(self.name, self.layers, self.parameters)

    def counts(self) -> dict[str, int]:
        """How many `layers`, `parameters`, `states` and `blend_trees` it has."""
        states = [s for layer in self.layers if not layer.source for s in layer.states.values()]
        mixes = [state.mix for state in states]
        mixes += [mix for layer in self.layers for mix in layer.motions.values()]
        return {
            "layers": len(self.layers),
            "parameters": len(self.parameters),
            "states": len(states),
            "blend_trees": sum(1 for mix in mixes for _ in trees(mix.motion)),
        }
