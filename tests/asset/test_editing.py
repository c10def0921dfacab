import difflib

import pytest

from tests.asset.support import GUARD, LIVED_IN, ids_in
from tickwise import CompileError
from tickwise.asset import PRESETS, Document, EditError, InitialStateError


@pytest.fixture
def guard():
    return Document.loads(GUARD)


@pytest.fixture
def lived_in():
    return Document.loads(LIVED_IN)


def changes(before, document):
    """The lines that went and came, without their indentation."""
    lines = difflib.unified_diff(before.splitlines(), document.text.splitlines(), n=0)
    return [line[0] + line[1:].strip() for line in list(lines)[2:] if line[0] in "+-"]


def arrows(layer):
    return [f"{','.join(e.text for e in t.sources)}>{t.target.text}" for t in layer.transitions]


def test_a_graph_built_from_nothing_reads_as_if_written_by_hand():
    door = Document.new("Door")
    door.declare("signals", "push")
    layer = door.add_layer("main")
    shut = door.add_state(layer, "Shut", position=(0, 40.0))
    door.add_state(layer, "Open", duration="2s")
    door.add_transition(layer, shut, "Open", on="push")
    door.add_transition(layer, "Open", "Shut", when="min(progress, 1) >= 1")
    assert door.text == (
        "tickwise: 1\nname: Door\nsignals: [push]\n\n"
        "layers:\n  main:\n    states:\n      Shut:\n      Open: {duration: 2s}\n"
        "    transitions:\n      - {from: Shut, to: Open, on: push}\n"
        '      - {from: Open, to: Shut, when: "min(progress, 1) >= 1"}\n\n'
        "layout:\n  version: 1\n  layers:\n    main:\n      Shut: [0, 40]\n"
    )


@pytest.mark.parametrize("text", [GUARD, LIVED_IN], ids=["guard", "lived in"])
def test_a_model_can_be_written_out(text):
    model = Document.loads(text).asset
    assert Document.from_asset(model).asset == model


def test_a_value_changes_alone_and_keeps_its_comment(lived_in):
    lived_in.set(None, "intents.distance", 50.0)
    lived_in.set("locomotion/Stunned", "duration", "1s")
    lived_in.set("locomotion/Alert.* -> Calm.Idle", "after", "3s")
    assert changes(LIVED_IN, lived_in) == [
        "-distance: 100.0   # far away",
        "+distance: 50.0   # far away",
        "-Stunned: null  # seeing stars",
        "+Stunned: {duration: 1s}  # seeing stars",
        "-after: 2s}   # give up",
        "+after: 3s}   # give up",
    ]


def test_a_rename_keeps_the_id_and_fixes_references_initial_and_layout(lived_in):
    lived_in.rename("locomotion/Calm", "Easy")
    assert ids_in(lived_in.text) == ids_in(LIVED_IN)
    assert [line for line in changes(LIVED_IN, lived_in) if line[0] == "+"] == [
        "+initial: Easy",
        "+Easy:",
        "+id: Calm",
        "+-   from: [Easy.Idle, Patrol]",
        "+- {from: Alert.*,   to: Easy.Idle,",
        "+Easy: [0, 0]   # the origin",
        "+Easy.Idle: [10, 20]",
    ]
    lived_in.rename("locomotion/Easy", "Calm")
    assert lived_in.text == LIVED_IN


def test_a_new_state_may_take_a_name_that_is_another_states_id(guard):
    old = guard.id_of("weapon/Ready")
    guard.rename(old, "Armed")
    assert guard.add_state("weapon", "Ready") != old == guard.id_of("weapon/Armed")


def test_references_that_a_new_name_would_capture_are_lengthened(guard):
    guard.add_state("locomotion", "Attack")
    assert arrows(guard.layers[0])[7] == "Chase>Combat.Attack"


def test_a_moved_state_takes_its_comments_along(lived_in):
    lived_in.move("locomotion/Patrol", "locomotion")
    assert sorted(ids_in(lived_in.text)) == sorted(ids_in(LIVED_IN))
    assert "\n            # Up and down.\n            Patrol: &walker\n" in lived_in.text
    assert "\n                logic: walk   # in logic.py\n" in lived_in.text


def test_a_state_moves_to_another_layer_only_with_all_its_transitions(guard):
    with pytest.raises(EditError, match="Ready -> Step1 cannot follow"):
        guard.move("weapon/Swing", "locomotion")
    guard.delete("weapon/Ready -> Step1", "weapon/Swing.* -> Ready")
    ids = ids_in(guard.text)
    guard.move("weapon/Swing", "locomotion")
    assert arrows(guard.layers[0])[-3:] == ["Step1>Step2", "Step2>Step3", "Step3>Step4"]
    assert sorted(ids_in(guard.text)) == sorted(ids)


def test_editing_an_anchored_value_leaves_its_aliases_as_they_were(lived_in):
    lived_in.set("locomotion/Patrol", "config.speed", 9)
    for name in ("Search", "Alert.Idle", "Écoute"):
        assert lived_in.get(f"locomotion/{name}", "config") == {"speed": 1.5}


def test_a_key_may_have_an_anchor():
    text = (
        "tickwise: 1\nlayers:\n  main:\n    states:\n      &first A:\n      B:\n"
        "    transitions:\n      - {from: *first , to: B}\n"
    )
    document = Document.loads(text)
    document.update(None, {})
    assert (document.text, document.can_undo) == (text, False)
    document.reorder("main/B", 0)
    document.rename("main/A", "Z")
    assert arrows(document.layers[0]) == ["Z>B"]
    assert sorted(ids_in(document.text)) == sorted(ids_in(text))


def test_a_merged_key_is_overridden_beside_its_merge(lived_in):
    lived_in.set("locomotion/Search", "logic", "run")
    assert changes(LIVED_IN, lived_in) == ["+logic: run"]


def test_reordering_keeps_the_initial_state_of_a_machine_but_not_of_a_tree(guard, lived_in):
    guard.reorder("weapon/Swing", 0)
    assert guard.get("weapon", "initial") == "Ready"
    lived_in.reorder("brain/Escape", 0)
    assert lived_in.layers[1].initial == lived_in.id_of("brain/Escape")


def test_transitions_with_equal_ends_keep_their_ids_when_swapped(lived_in):
    *_, first, second = lived_in.layers[0].transitions
    lived_in.reorder(second.id, 3)
    assert lived_in.layers[0].transitions[3:] == (second, first)


def test_a_leaf_that_becomes_a_group_hands_its_transitions_down(guard):
    guard.add_state("locomotion/Stunned", "Dazed")
    assert arrows(guard.layers[0])[::10] == ["any>Dazed", "Stunned.*>Search"]


def test_deleting_a_group_removes_the_transitions_that_touch_it(guard, lived_in):
    guard.delete("locomotion/Alert")
    expected = ["any>Stunned", "Idle>Patrol", "Patrol>Idle", "Chase>Attack", "Attack>Chase"]
    assert arrows(guard.layers[0]) == expected
    lived_in.delete("locomotion/Patrol")
    assert arrows(lived_in.layers[0])[1] == "Calm.Idle>Search"
    assert "# Sleep:" in lived_in.text
    assert "# Up and down." in lived_in.text
    assert "# in logic.py" not in lived_in.text


def test_deleting_an_initial_state_needs_a_successor(guard):
    with pytest.raises(InitialStateError) as refusal:
        guard.delete("weapon/Step1", allow_draft=True)
    assert refusal.value.candidates == tuple(guard.id_of(f"weapon/Step{n}") for n in (2, 3, 4))
    guard.delete("weapon/Step1", successors="weapon/Step3")
    assert guard.get("weapon/Swing", "initial") == "Step3"


def test_deleting_the_last_state_needs_consent_to_a_draft(guard):
    with pytest.raises(InitialStateError, match="draft"):
        guard.delete("weapon/Ready", "weapon/Swing")
    guard.delete("weapon/Ready", "weapon/Swing", allow_draft=True)
    assert guard.text.endswith("  weapon:\n    initial: null\n")
    guard.add_state("weapon", "Empty")
    assert guard.text.endswith("  weapon:\n    states:\n      Empty:\n")


def test_a_duplicate_layer_follows_its_source_with_new_ids_and_the_same_layout(lived_in):
    (copy,) = lived_in.duplicate("locomotion")
    source, twin, _ = lived_in.layers
    assert (twin.id, twin.name, arrows(twin)) == (copy, "locomotion2", arrows(source))
    assert [state.position for state in twin.states] == [s.position for s in source.states]
    assert not {state.id for state in twin.states} & set(ids_in(LIVED_IN))
    lived_in.set("locomotion2/Patrol", "config.speed", 9)
    assert lived_in.get("locomotion/Patrol", "config.speed") == 1.5


def test_a_damaged_layer_can_be_edited_but_not_duplicated():
    draft = Document.loads(GUARD.replace("to: Step4", "to: Step9").replace("logic: slow", "odd: 1"))
    draft.rename("weapon/Step3", "Third")
    assert "{from: Third, to: Step9," in draft.text
    assert draft.get("weapon/Swing") == {"odd": 1}
    with pytest.raises(EditError, match="Step9"):
        draft.duplicate("weapon")


def test_a_duplicate_asset_shares_no_id(guard):
    guard.move("weapon/Step4", "weapon")
    copy = guard.duplicate_asset()
    assert not set(ids_in(copy.text)) & set(ids_in(guard.text))
    assert [arrows(layer) for layer in copy.layers] == [arrows(layer) for layer in guard.layers]
    assert not copy.can_undo


def test_paste_keeps_only_the_transitions_among_the_copies(guard):
    guard.place({"locomotion/Idle": (5, 5)})
    copied = guard.copy("locomotion/Idle", "locomotion/Patrol")
    idle, _ = guard.paste(copied, "weapon", offset=(10, 0))
    assert arrows(guard.layers[1])[5:] == ["Idle>Patrol", "Patrol>Idle"]
    assert {state.id: state.position for state in guard.layers[1].states}[idle] == (15, 5)
    guard.paste(copied, "locomotion/Calm")
    assert arrows(guard.layers[0])[11:] == ["Idle2>Patrol2", "Patrol2>Idle2"]


def test_renaming_a_subtree_or_what_is_in_it_fixes_those_that_link_to_it(lived_in):
    reaching = lived_in.add_transition("brain", "Think", "Escape.Hide")
    lived_in.rename("Flee", "Retreat")
    lived_in.rename("Retreat/Hide", "Cower")
    lived_in.rename("brain/Escape", "Leave")
    lived_in.rename_field("pace", "speed", layer="Retreat")
    expected = {"id": "Escape", "link": "Retreat", "config": {"speed": 2}}
    assert lived_in.get("brain/Leave") == expected
    assert lived_in.get("Retreat/Run", "tasks.0.config.speed") == "$speed"
    assert lived_in.get(reaching, "to") == "Leave.Cower"
    lived_in.delete("Retreat/Cower")
    assert arrows(lived_in.layers[1]) == ["Think>next", "12>failed"]


def test_renaming_a_field_changes_only_its_uses(guard):
    when = "near(distance=2) and distance==Move.distance+distance2-distance and f(a='distance')"
    guard.update("weapon/Ready -> Step1", {"when": when, "do": "emit(distance)"})
    guard.rename_field("distance", "gap")
    guard.rename_field("attack", "swing")
    assert guard.get("weapon/Ready -> Step1") == {
        "from": "Ready",
        "to": "Step1",
        "on": "swing",
        "when": "near(distance=2) and gap==Move.distance+distance2-gap and f(a='distance')",
        "do": "emit(distance)",
    }
    assert (guard.get(None, "intents"), guard.get(None, "signals")) == (
        {"gap": {"default": 100.0, "aliases": ["distance"]}},
        ["hit", "swing"],
    )


def test_a_field_keeps_its_old_names_and_no_other_is_renamed_to_one(guard):
    guard.rename_field("distance", "gap")
    guard.declare("intents", "gap", 5.0)
    assert guard.get(None, "intents.gap") == {"default": 5.0, "aliases": ["distance"]}
    guard.declare("context", "hp", 3)
    with pytest.raises(EditError, match='old saves know "gap" as "distance"'):
        guard.rename_field("hp", "distance")
    guard.rename_field("gap", "distance")
    assert guard.get(None, "intents.distance.aliases") == ["gap"]


def test_renaming_a_field_reaches_into_tasks(lived_in):
    def tasks(field, signal):
        return [
            {"logic": "wait_until", "config": {"condition": f"{field} > 1"}},
            {"logic": "wait_for", "config": {"on": [signal]}},
            {"logic": "say", "config": {"word": "hp", "voice": {"pitch": f"${field}[0]"}}},
        ]

    lived_in.set("brain/Think", "tasks", tasks("hp", "hit"))
    lived_in.rename_field("hp", "life")
    lived_in.rename_field("hit", "struck")
    assert lived_in.get("brain/Think", "tasks") == tasks("life", "struck")


def test_declarations_and_tasks(guard):
    guard.declare("parameters", "team", type="int")
    guard.declare("intents", "damage", 0.0, reduce="sum")
    guard.undeclare("hit")
    guard.set("weapon/Ready", "tasks", ["wait"])
    guard.set("weapon/Ready", "tasks.0.background", True)
    assert [line for line in changes(GUARD, guard) if line[0] == "+"] == [
        "+damage: {default: 0.0, reduce: sum}",
        "+signals: [attack]",
        "+",
        "+parameters:",
        "+team: {type: int}",
        "+Ready: {tasks: [{logic: wait, background: true}]}",
    ]


def test_a_layout_of_another_version_is_left_alone():
    document = Document.loads(LIVED_IN.replace("version: 1", "version: 2"))
    document.rename("locomotion/Calm", "Easy")
    assert "Calm.Idle: [10, 20]" in document.text
    with pytest.raises(EditError, match="unknown version"):
        document.place({"locomotion/Easy": (1, 1)})


@pytest.mark.parametrize(
    ("edit", "arguments", "words"),
    [
        ("rename", ("locomotion/Patrol", "Idle"), 'already has a state "Idle"'),
        ("rename", ("locomotion/Patrol", "any"), "reserved"),
        ("rename", ("locomotion/Patrl", "Walk"), 'did you mean "Patrol"'),
        ("rename", ("locomotion/Idle", "Rest"), "Calm.Idle or Alert.Idle"),
        ("add_state", ("locomotion", '<b>"'), "letters"),
        ("add_transition", ("locomotion", "Calm", "Search"), '"Calm.*"'),
        ("add_transition", ("locomotion", "Search", "Calm"), "only leaves"),
        ("add_transition", ("locomotion", "Search", "brain/Think"), "cannot leave its layer"),
        ("add_transition", ("locomotion", "Search", "next"), "only in a tree"),
        ("add_transition", ("locomotion", "Search", "any"), "one state"),
        ("move", ("locomotion/Calm", "locomotion/Patrol"), "into itself"),
        ("reorder", ("brain", 2), "from 0 to 1"),
        ("delete", ("Flee",), "links to"),
        ("set", ("locomotion/Patrol", "logc", "x"), 'did you mean "logic"'),
        ("set", ("locomotion/Patrol", "id", "x"), "cannot change"),
        ("set", ("locomotion/Patrol", "config.x", object()), "cannot hold"),
        ("set", ("locomotion/Calm", "initial", "Search"), "directly inside"),
        ("set", ("locomotion/any -> Stunned", "window", [0, 1]), "[start, end]"),
        ("set", ("locomotion/any -> Stunned", "to", None), 'needs "to"'),
        ("update", ("locomotion/Patrol", {"logic": "run", "duration": []}), "a duration"),
        ("declare", ("context", "hit", 0), "already declared in signals"),
        ("declare", ("context", "seconds", 0), "reserved"),
        ("place", ({"locomotion/Calm": (1, float("nan"))},), "finite"),
        ("paste", ("a shopping list", "brain"), "not a copy"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(lived_in, edit, arguments, words):
    with pytest.raises(EditError) as refusal:
        getattr(lived_in, edit)(*arguments)
    assert words in str(refusal.value)
    assert (lived_in.text, lived_in.can_undo) == (LIVED_IN, False)


def test_a_step_is_undone_whole_and_redone_with_the_same_ids(guard):
    with guard.step():
        state = guard.add_state("weapon", "Block")
        with pytest.raises(EditError):
            guard.add_state("weapon", "Parry", duration=[])
        assert "Block" in guard.text
        transition = guard.add_transition("weapon", "Ready", state)
    assert "Parry" not in guard.text
    assert guard.undo()
    assert (guard.text, guard.can_undo) == (GUARD, False)
    with pytest.raises(ZeroDivisionError), guard.step():
        guard.delete("weapon")
        raise ZeroDivisionError
    assert guard.redo()
    assert guard.id_of("weapon/Ready -> Block") == transition


def test_an_edit_that_changes_nothing_is_no_step(lived_in):
    lived_in.set("locomotion/Patrol", "config", {"speed": 1.5})
    lived_in.place({"locomotion/Calm": (0.0, 0.0)})
    assert not lived_in.can_undo


def test_a_file_that_an_edit_would_lose_part_of_is_not_opened():
    with pytest.raises(CompileError, match="duplicate-key"):
        Document.loads(GUARD + "name: Other\n")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_under_a_name_is_a_graph_of_its_own(preset):
    hero = Document.preset(preset, "Hero")
    assert (hero.name, hero.get(None, "id"), hero.can_undo) == ("Hero", None, False)
    assert not set(ids_in(hero.text)) & set(ids_in(Document.preset(preset).text))
