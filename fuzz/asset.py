"""Assets: `tw.check`, and opening, editing and saving a document."""

from contextlib import suppress
from pathlib import Path

import tickwise as tw
from fuzz import mutations, outcomes, sources
from tests.compiler import kit
from tests.compiler.test_any_input import RICH
from tests.formats import siege
from tests.timeline import town
from tickwise.asset import Document, EditError, reader

_FORMATS = (reader.GRAPH, reader.SUBTREE, reader.STATE, reader.TRANSITION, reader.DECLARATION)
_WORDS = (
    "machine", "tree", "same_tick", "next_tick", "first", "last", "random", "utility", "weighted",
    "self", "next", "succeeded", "failed", "completed", "all", "sum", "max", "int", "float", "bool",
    "uint8", "float32", "ActorId", '"float[999999999]"', "seconds", "progress", "asset.yaml",
    "chart", "deep", "shallow", "sequence", "fallback", "Vec2", "Vec3", "str", "done.state", '"*"',
    "2min", "1h", "$delay", "raise go", "send(go)", "chance(0.5)", "in_state(A)", "has_tag(a)",
)  # fmt: skip
# By a word that only their assets have.
_LOGIC = {b"Town": tw.Catalog(town), b"Archer": tw.Catalog(siege), b"": kit.LOGIC}

mutate = mutations.of_text((*_WORDS, *(key for each in _FORMATS for key in each.keys)))


def seeds() -> list[bytes]:
    return [RICH.encode(), *sources.yaml_texts(controllers=False)]


def read(data: bytes) -> None:
    file = Path("asset.yaml")
    file.write_bytes(data)
    report = tw.check(file, next(logic for word, logic in _LOGIC.items() if word in data))
    outcomes.check_report(report.ok, report.diagnostics)
    if report.graph:
        outcomes.run_graph(report.graph)
    try:
        document = Document.load(file)
    except tw.CompileError as error:
        outcomes.check_report(False, error.diagnostics)
    else:
        _edit(document, data)


def _edit(document: Document, data: bytes) -> None:
    """Unedited, and after an undo, it saves the bytes that it read. Edits keep ids."""
    assert document.to_bytes() == data
    for layer in document.layers[:1]:
        with suppress(EditError):
            document.rename(layer.id, "renamed")
            added = document.add_state(layer.id, "Added", position=(1, 2))
            document.add_transition(layer.id, added, added, after="1s")
            for state in layer.states[-1:]:
                document.duplicate(state.id)
                document.delete(state.id, successors=added)
        document.save()
        assert Document.load("asset.yaml").layers[0].id == layer.id
    while document.undo():
        pass
    assert document.to_bytes() == data
