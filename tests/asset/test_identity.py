import pytest

from tests.asset.support import GUARD, ids_in
from tickwise.asset import Document, Layer, State
from tickwise.asset.names import StateIndex, field_name_problem, name_problem


def test_ids_never_change_between_releases():
    guard = Document.loads(GUARD)
    assert guard.id_of("locomotion/Attack") == "9de840c5cd8c0d58c055a25788a60109"
    assert guard.id_of("locomotion/any -> Stunned") == "a49179993b8e9fa8d00d1adc62d2eba1"


def test_a_rename_by_hand_that_gives_the_old_name_as_the_id_keeps_every_id():
    renamed = GUARD.replace("Swing.*", "Combo.*").replace("Swing:", "Combo:\n        id: Swing")
    assert ids_in(renamed) == ids_in(GUARD)


def test_the_spelling_of_an_end_is_no_part_of_an_id():
    assert ids_in(GUARD.replace("to: Chase", "to: Combat.Chase")) == ids_in(GUARD)


def test_transitions_with_the_same_ends_differ():
    ids = ids_in(GUARD + "      - {from: Ready, to: Step1}\n")
    assert len(set(ids)) == len(ids) == len(ids_in(GUARD)) + 1


def test_a_whole_path_wins_over_a_tail():
    groups = [State(name, states=[State("Idle"), State("Run")]) for name in "AB"]
    index = StateIndex(Layer("main", states=[*groups, State("Idle")]))
    assert (index.find("Idle"), index.find("Run"), index.find("B.Run")) == ((6,), (2, 5), (5,))
    assert [index.shortest(at) for at in (1, 6)] == ["A.Idle", "Idle"]
    assert index.resolve("B.*") == ("group", (3,))


def test_a_state_inside_itself_is_numbered_once():
    state = State("A")
    state.states.append(state)
    index = StateIndex(Layer("main", states=[state]))
    assert (index.paths, [parent for parent, _ in index.repeated]) == (["A"], [0])


@pytest.mark.parametrize("name", ["Idle", "走る", "Wall Slide", "wall-slide", "2H", "हिन्दी"])
def test_valid_names(name):
    assert name_problem(name) is None


@pytest.mark.parametrize("name", ["", "any", "a.b", "a/b", " a", 'a"', "a\n", "a -> b", "x" * 201])
def test_invalid_names(name):
    assert name_problem(name)


@pytest.mark.parametrize("name", ["a b", "2x", "_a", "not", "owner", "min", "\ufb01re"])
def test_invalid_field_names(name):
    assert field_name_problem(name)
