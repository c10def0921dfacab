"""Any run of edits keeps ids, references and comments, and undoing it restores the bytes."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.asset.support import GUARD, LIVED_IN, ids_in
from tickwise.asset import Document, EditError
from tickwise.asset.nodes import parse, to_data
from tickwise.asset.source import Source

FILES = {
    "guard": GUARD.encode(),
    "lived in": LIVED_IN.encode(),
    "windows": LIVED_IN.rstrip().replace("\n", "\r\n").encode("utf-16"),
    "json": json.dumps(to_data(parse(Source(LIVED_IN))), indent=2).encode(),
}
NAMES = ["Idle", "Calm", "Search", "New", "Wall Slide", "null", "1e3", "走る", "any", "a.b", "Flee"]
STATE_KEYS = [
    ("logic", "walk"),
    ("logic", None),
    ("config.speed", 2.5),
    ("config.speed", None),
    ("config.label", 'a: "b", #c\n'),
    ("config", {"path": [1, 2]}),
    ("duration", "1s"),
    ("duration", []),
    ("tasks", ["wait", {"logic": "run", "background": True}]),
    ("on_enter", ["hp = min(hp, 2)"]),
]
TRANSITION_KEYS = [
    ("when", {"all": ["hp > 1", {"any": []}]}),
    ("when", "hp > 2"),
    ("when", None),
    ("do.0", "hp = 0"),
    ("do", None),
    ("on", None),
    ("rules", []),
    ("window", {"progress": [0.1, 0.5]}),
    ("priority", 3),
]


def every(document, attribute):
    layers = (*document.subtrees, *document.layers)
    return [part for layer in layers for part in getattr(layer, attribute)]


def random_edit(document, pick):
    """The name of an edit and its arguments, which may well be refused."""
    layers = [layer.id for layer in (*document.layers, *document.subtrees)] or ["none"]
    states = [state.id for state in every(document, "states")] or ["none"]
    transitions = [transition.id for transition in every(document, "transitions")] or ["none"]
    anything, parents = states + layers + transitions, states + layers
    layer = pick([layer for layer in document.layers if layer.states] or [None])
    near = [state.id for state in layer.states] if layer else ["none"]
    edits = [
        lambda: ("add_layer", pick(NAMES), pick([None, 0])),
        lambda: ("add_state", pick(parents), pick(NAMES), pick([None, 0]), pick([None, (1, 2)])),
        lambda: ("add_transition", layer and layer.id, pick(near), pick(near), pick([None, 0])),
        lambda: ("rename", pick([*parents, None]), pick(NAMES)),
        lambda: ("move", pick(states), pick(parents), pick([None, 0])),
        lambda: ("move", pick(near), pick(near)),
        lambda: ("reorder", pick(anything), pick([0, 1, 2])),
        lambda: ("delete", pick(anything)),
        lambda: ("duplicate", pick(anything)),
        lambda: ("paste", document.copy(pick(states), pick(states)), pick(parents)),
        lambda: ("set", pick(states), *pick(STATE_KEYS)),
        lambda: ("set", pick(transitions), *pick(TRANSITION_KEYS)),
        lambda: ("set", pick(transitions), pick(["from", "to"]), pick(near)),
        lambda: ("set", pick(parents), "initial", pick(near)),
        lambda: ("place", {pick(states): pick([None, (3, 4.5)])}),
        lambda: ("declare", pick(["intents", "context"]), pick(["hp", "ammo"]), 1),
        lambda: ("rename_field", pick(["hp", "hit", "distance"]), pick(["life", "gap"])),
        lambda: ("undeclare", pick(["hit", "attack", "distance", "hp"])),
    ]
    return pick(edits)()


def meaning(document):
    """What an edit to other things must leave alone, by id."""
    facts = {
        transition.id: [end.state or end.text for end in (*transition.sources, transition.target)]
        for transition in every(document, "transitions")
    }
    return facts | {state.id: state.position for state in every(document, "states")}


def check_edit(document, name, arguments):
    before, ids, facts = document.text, set(ids_in(document.text)), meaning(document)
    keep = {"allow_draft": True, "successors": []}
    try:
        try:
            getattr(document, name)(*arguments)
        except EditError as error:
            keep["successors"] = getattr(error, "candidates", None)
            if keep["successors"] is None:
                raise
            document.delete(*arguments, **keep)
    except EditError as error:
        assert not re.search("cannot be written|unreadable", str(error))
        assert document.text == before
        return
    now = ids_in(document.text)
    assert len(now) == len(set(now))
    parts = every(document, "states") + every(document, "transitions")
    assert {part.id for part in parts} <= set(now)
    if name == "delete":
        assert set(now) < ids
    elif name.startswith("add_"):
        assert set(now) > ids
        assert len(now) == len(ids) + 1
    elif name in ("duplicate", "paste"):
        assert set(now) > ids
    else:
        assert set(now) == ids
    if name in ("rename", "reorder", "duplicate", "rename_field", "add_transition", "add_layer"):
        assert facts.items() <= meaning(document).items()
    if name not in ("delete", "set", "undeclare", "place", "move", "declare"):
        for comment in re.findall(r"# [\w .]+", before):
            assert comment in document.text


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
@settings(derandomize=True, deadline=None, max_examples=20)
@given(random=st.randoms(use_true_random=True))
def test_edits_keep_ids_and_undo_restores_the_bytes(file, random):
    document = Document.loads(FILES[file])
    versions = [document.to_bytes()]
    for _ in range(10):
        name, *arguments = random_edit(document, random.choice)
        check_edit(document, name, arguments)
        if document.to_bytes() != versions[-1]:
            versions.append(document.to_bytes())
    if file == "json":
        json.loads(document.text)
    if file == "windows":
        assert not re.search("(?<!\r)\n", document.text)
    for version in reversed(versions[:-1]):
        assert document.undo()
        assert document.to_bytes() == version
    assert not document.undo()
    assert document.to_bytes() == FILES[file]
    for version in versions[1:]:
        assert document.redo()
        assert document.to_bytes() == version


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=100)
@given(text=st.text(st.sampled_from("a1 .:#,-'\"\\[{*&!|>?~\n\t\x85\u2028é😀"), max_size=6))
def test_any_text_reads_back(text):
    document = Document.loads(GUARD)
    document.update("locomotion/Patrol", {"config": {text: text}})
    document.set("weapon/Swing", "on_enter", text)
    again = Document.loads(document.to_bytes())
    assert again.get("locomotion/Patrol", "config") == {text: text}
    assert again.get("weapon/Swing", "on_enter") == text
