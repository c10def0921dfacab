"""A running graph as the page draws it: what was compiled, with linked trees in their places."""

from tickwise.asset import Document
from tickwise.compiler.graph import Graph
from tickwise.data.packed import ListType, RecordType
from tickwise.diagram.tables import asset_of
from tickwise.editor.debugger.animation import BRIDGE_FIELDS, is_shown
from tickwise.editor.debugger.listings import script_uses, scripts_view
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
        "scripts": scripts_view(layout),
        "fields": [
            {
                "name": each.name,
                "role": each.role,
                "type": str(each.type),
                "members": list(each.type.enum.__members__) if each.type.enum else [],
                "series": [name for name, (field, _) in series.items() if field == each.name],
            }
            for each in layout.variables.values()
            if is_shown(each)
        ],
        "events": [
            {"name": event.name, "fields": [(each.name, str(each.type)) for each in event.fields]}
            for event in layout.messages.received
            if not event.name.startswith("done.state.")
        ],
    }


def version_of(graph: Graph, layout: Layout) -> str:
    """It changes when the drawing would. A fingerprint leaves out names and operators' fields."""
    fields = tuple((name, str(each.type)) for name, each in layout.variables.items())
    scripts = tuple(each[:-1] for use in script_uses(layout) for each in use.listings)
    return f"{graph.fingerprint} {hash((graph.text, graph.bundle, fields, scripts))}"


def plottable(layout: Layout) -> dict[str, tuple[str, int | None]]:
    """The field and the part behind each name that can be plotted: "at[1]", "pos.x"."""
    names: dict[str, tuple[str, int | None]] = {}
    raised = raised_fields(layout)
    for name, variable in layout.variables.items():
        if name in raised or name in BRIDGE_FIELDS:
            continue
        kind = variable.type
        if isinstance(kind, ListType):
            names[f"len({name})"] = (name, None)
        elif isinstance(kind, RecordType) and kind.length is None:
            numbers = [(n, m.name) for n, m in enumerate(kind.members) if not m.type.is_packed]
            names |= {f"{name}.{m}": (name, n) for n, m in numbers[:_MOST_PLOTTED_ELEMENTS]}
        elif kind.is_packed:
            continue
        elif kind.length is None:
            names[name] = (name, None)
        else:
            elements = range(min(kind.length, _MOST_PLOTTED_ELEMENTS))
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
