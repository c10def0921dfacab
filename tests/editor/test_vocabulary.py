"""The words that the inspector offers for completing an expression."""

import tickwise as tw
from tests.runtime.test_value_expressions import LOGIC, asset
from tickwise.asset import Document
from tickwise.editor import vocabulary
from tickwise.editor.view import graph_view


def offered(stem):
    context = "{aim: {type: Vec3}, spare: {type: Loot}, stops: {type: Vec2, up_to: 2}}"
    graph = graph_view(Document.loads("tickwise: 1\n" + asset(context=context)))
    names = (term["name"] for term in vocabulary.terms(graph, tw.Catalog(LOGIC)))
    return [name.removeprefix(stem) for name in names if name.startswith(stem)]


def test_a_vector_offers_its_components_and_methods():
    assert offered("pos.")[:3] == ["x", "y", "length()"]
    assert offered("pos.") == offered("Map.exit.") == offered("Found.loot.at.")
    assert set(offered("aim.")) ^ set(offered("pos.")) == {"z", "angle()", "rotated()"}


def test_a_record_offers_its_members_and_can_be_built():
    assert offered("held.")[:4] == offered("spare.")[:4] == ["kind", "count", "at", "at.x"]
    assert (offered("Loot"), offered("Vec")) == (["()"], ["2()", "3()"])


def test_a_list_in_the_context_offers_its_statements():
    changes = ["append()", "insert()", "remove()", "pop()", "clear()"]
    assert (offered("route."), offered("stops."), offered("Found.way.")) == (changes, changes, [])
