"""A running graph as the page draws it: what was compiled, with linked trees in their places."""

from tickwise.asset import Document
from tickwise.compiler.graph import Graph
from tickwise.diagram.tables import asset_of
from tickwise.editor.view import Json, graph_view
from tickwise.inspect.track import raised_fields
from tickwise.layout.row import Layout

_MOST_PLOTTED_ELEMENTS = 4


def chart_view(population: str, graph: Graph, layout: Layout) -> Json:
    series = plottable(layout)
    return {
        "population": population,
        "version": version_of(graph, layout),
        "layers": _layers(graph),
        "fields": [
            {
                "name": each.name,
                "role": each.role,
                "type": str(each.type),
                "members": list(each.type.enum.__members__) if each.type.enum else [],
                "series": [name for name, (field, _) in series.items() if field == each.name],
            }
            for each in layout.variables.values()
            if not each.is_internal
        ],
    }


def version_of(graph: Graph, layout: Layout) -> str:
    """It changes when the drawing would. A fingerprint leaves out names and operators' fields."""
    fields = tuple((name, str(each.type)) for name, each in layout.variables.items())
    return f"{graph.fingerprint} {hash((graph.text, graph.bundle, fields))}"


def plottable(layout: Layout) -> dict[str, tuple[str, int | None]]:
    """The field and the element behind each name that can be plotted, such as "at[1]"."""
    names: dict[str, tuple[str, int | None]] = {}
    raised = raised_fields(layout)
    for name, variable in layout.variables.items():
        if name in raised:
            continue
        if variable.type.length is None:
            names[name] = (name, None)
        else:
            elements = range(min(variable.type.length, _MOST_PLOTTED_ELEMENTS))
            names |= {f"{name}[{n}]": (name, n) for n in elements}
    return names


def _layers(graph: Graph) -> list[Json]:
    """As the editor shows the asset. What a link mounts is only in the compiled tables."""
    written = graph_view(Document.loads(graph.text, graph.file))["layers"] if graph.text else []
    layers = {layer["id"]: layer for layer in written if not layer["isSubtree"]}
    tables = graph.tables.layers
    expanded = {t.id for t in tables if t.id not in layers or any(s.is_link for s in t.states)}
    if expanded:
        for layer in graph_view(Document.from_asset(asset_of(graph.tables)))["layers"]:
            if layer["id"] in expanded:
                layers[layer["id"]] = _in_own_words(layer, layers.get(layer["id"], layer))
    return [layers[table.id] for table in tables]


def _in_own_words(compiled: Json, written: Json) -> Json:
    """The compiled shape with the asset's captions. Its positions leave no room for a link."""
    own = {each["id"]: each for each in (*written["states"], *written["transitions"])}
    for state in compiled["states"]:
        state |= own.get(state["id"], {}) | {"children": state["children"], "position": None}
    for transition in compiled["transitions"]:
        as_written = own.get(transition["id"], transition)
        ends = (*as_written["sources"], as_written["target"])
        # The asset alone cannot find an end that lies inside a link.
        if all(end["kind"] != "unknown" for end in ends):
            transition |= as_written
    return compiled
