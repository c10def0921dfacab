"""A small Unity project, written here, with what the real samples lack."""

import pytest
import yaml

from tickwise.animation import AnimationError, Animator
from tickwise.animation.importing import import_controller

HEAD = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
WALK, MODEL, MASK = "1" * 32, "2" * 32, "3" * 32

CONTROLLER = f"""{HEAD}--- !u!91 &9100000
AnimatorController:
  m_Name: Hero
  m_AnimatorParameters:
  - {{m_Name: Move Speed, m_Type: 1, m_DefaultFloat: .5}}
  - {{m_Name: on, m_Type: 9}}
  m_AnimatorLayers:
  - {{m_Name: Base, m_StateMachine: {{fileID: 1}}, m_DefaultWeight: 0}}
  - m_Name: Arms
    m_SyncedLayerIndex: 0
    m_DefaultWeight: 0.5
    m_BlendingMode: 1
    m_Mask: {{fileID: 31900000, guid: {MASK},
      type: 2}}
--- !u!1107 &1
AnimatorStateMachine:
  m_Name: Base
  m_ChildStates:
  - {{m_State: {{fileID: -2}}, m_Position: {{x: 10, y: -20.5, z: 0}}}}
  - {{m_State: {{fileID: 3}}, m_Position: {{x: 30, y: 40, z: 0}}}}
  m_DefaultState: {{fileID: 3}}
--- !u!1102 &-2
AnimatorState:
  m_Name: exit
  m_Mirror: 1
  m_Motion: {{fileID: 77, guid: {MODEL}, type: 3}}
--- !u!1102 &3
AnimatorState:
  m_Name: Walk
  m_Motion: {{fileID: 7400000, guid: {WALK}, type: 2}}
  m_Transitions:
  - {{fileID: 4}}
  - {{fileID: 5}}
--- !u!1101 &4
AnimatorStateTransition:
  m_DstState: {{fileID: 3}}
  m_HasExitTime: 1
  m_ExitTime: 1
--- !u!1101 &5
AnimatorStateTransition:
  m_Solo: 1
  m_Conditions:
  - {{m_ConditionMode: 3, m_ConditionEvent: Move Speed, m_EventTreshold: 0.25}}
  - {{m_ConditionMode: 1, m_ConditionEvent: on}}
  m_DstState: {{fileID: -2}}
  m_TransitionDuration: 0.1
  m_HasFixedDuration: 1
  m_InterruptionSource: 2
"""
FILES = {
    "Clips/Walk.anim.meta": f"fileFormatVersion: 2\nguid: {WALK}\n",
    "Clips/Walk.anim": f"""{HEAD}--- !u!74 &7400000
AnimationClip:
  m_Name: Walk
  m_AnimationClipSettings: {{m_StartTime: 0, m_StopTime: 0.8, m_LoopTime: 1}}
  m_Events:
  - {{time: 0.2, functionName: Step, data: left}}
""",
    "Hero.fbx.meta": f"""guid: {MODEL}
ModelImporter:
  internalIDToNameTable:
  - first: {{74: 77}}
    second: Punch
  animations:
    clipAnimations:
    - {{name: Kick, firstFrame: 0, lastFrame: 9}}
    - {{name: Punch, firstFrame: 10, lastFrame: 25, events: [{{time: 0.5, functionName: Hit}}]}}
""",
    "Arms.mask.meta": f"guid: {MASK}\n",
    "Arms.mask": f"""{HEAD}--- !u!319 &31900000
AvatarMask:
  m_Elements:
  - {{m_Path: Hips, m_Weight: 0}}
  - {{m_Path: Hips/Arm, m_Weight: 1}}
""",
}


@pytest.fixture
def hero(tmp_path):
    for name, text in (FILES | {"Controllers/Hero.controller": CONTROLLER}).items():
        path = tmp_path / "Assets" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def test_clips_masks_and_positions_are_found_across_the_project(hero):
    asset = yaml.safe_load(import_controller(hero, fps=30).text)
    assert asset["clips"] == {
        "Punch": {"length": 0.5, "loop": False, "markers": {"Hit": 0.5}},
        "Walk": {"length": 0.8, "loop": True, "markers": {"Step": 0.25}},
    }
    assert asset["layers"]["Arms"] == {
        "weight": 0.5, "mode": "additive", "mask": {"Hips": 0, "Arm": 1}, "sync": "Base",
        "motions": {},
    }  # fmt: skip
    assert asset["layout"]["layers"] == {"Base": {"Exit": [10, -20.5], "Walk": [30, 40]}}
    assert asset["layers"]["Base"]["transitions"] == [
        {"from": "Walk", "to": "Walk", "exit_time": 1, "enabled": False},
        {
            "from": "Walk", "to": "Exit", "when": "`Move Speed` > 0.25 and on", "fade": "0.1s",
            "interrupt": "next",
        },
    ]  # fmt: skip


def test_the_result_plays_under_the_original_parameter_names(hero):
    animator = Animator(import_controller(hero).controller)
    assert (animator.state(), animator.get("Move Speed"), animator.pose()[0].weight) == (
        "Walk",
        0.5,
        1,
    )
    animator.set("on")
    animator.advance(0.05)
    assert (animator.state(), animator.fade()) == ("Exit", 0.5)


def test_all_that_is_lost_is_listed(hero):
    assert [each.message for each in import_controller(hero).diagnostics] == [
        'layer "Base": "exit" is now called "Exit"',
        'the length of clip "Punch" is unknown, so it counts as 1s: it has 15 frames, and the '
        ".meta of Hero.fbx gives no frame rate",
        'layer "Base": state "exit" loses its mirroring',
        'the argument of event "Step" in clip "Walk" is left out',
    ]


def test_a_clip_that_is_not_found_is_a_warning(hero):
    found = import_controller(hero, clips=hero.parent).diagnostics
    assert [each.code for each in found].count("unknown-clip-length") == 2
    assert {each.severity for each in found} == {"warning"}


def test_a_condition_on_a_deleted_parameter_disables_its_transition(hero):
    hero.write_text(CONTROLLER.replace("m_ConditionEvent: on", "m_ConditionEvent: gone"))
    result = import_controller(hero)
    assert 'parameter "gone" does not exist' in result.diagnostics[-1].message
    assert yaml.safe_load(result.text)["layers"]["Base"]["transitions"][1]["enabled"] is False


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_encodings_and_line_ends_make_no_difference(hero, encoding, newline):
    clean = import_controller(hero).text
    hero.write_text(CONTROLLER, encoding, newline=newline)
    assert import_controller(hero).text == clean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no AnimatorController"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (CONTROLLER.replace("  m_Solo", "<<<<<<< HEAD\n  m_Solo"), "merge conflict"),
        (CONTROLLER[: CONTROLLER.index("--- !u!1107")], "cut short"),
        (CONTROLLER.replace("m_ExitTime: 1", "m_ExitTime: NaN"), "finite number"),
        (f"{HEAD}--- !u!221 &1\nAnimatorOverrideController:\n  m_Name: x\n", "only overrides"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_imported_says_why(hero, text, words):
    hero.write_text(text)
    with pytest.raises(AnimationError, match=words):
        import_controller(hero)


RUN, BASE, ARMED = "4" * 32, "5" * 32, "6" * 32


def clip_text(name, seconds, number=7400000):
    fields = f"  m_Name: {name}\n  m_AnimationClipSettings: {{m_StopTime: {seconds}}}\n"
    return f"--- !u!74 &{number}\nAnimationClip:\n{fields}"


def write_override(path, base, *pairs):
    clips = "".join(f"  - {{m_OriginalClip: {old}, m_OverrideClip: {new}}}\n" for old, new in pairs)
    fields = f"  m_Name: {path.stem}\n  m_Controller: {base}\n  m_Clips:\n{clips}"
    path.write_text(f"{HEAD}--- !u!221 &22100000\nAnimatorOverrideController:\n{fields}")
    return path


def link(guid, number=7400000):
    return f"{{fileID: {number}, guid: {guid}}}"


@pytest.fixture
def armed(hero):
    """The place for an override controller, in a project that also has the clip Run."""
    for name, guid in [("Hero.controller", BASE), ("Run.anim", RUN), ("Armed.asset", ARMED)]:
        hero.with_name(f"{name}.meta").write_text(f"guid: {guid}\n")
    hero.with_name("Run.anim").write_text(HEAD + clip_text("Run", 3))
    return hero.with_name("Armed.asset")


def test_an_override_controller_replaces_clips_and_an_empty_slot_keeps_its_own(hero, armed):
    pairs = (link(WALK), link(RUN)), (link(MODEL, 77), "{fileID: 0}")
    result = import_controller(write_override(armed, link(BASE, 9100000), *pairs), fps=30)
    asset = yaml.safe_load(result.text)
    assert asset["animator"] == "Armed"
    assert asset["layers"]["Base"]["states"] == {"Exit": {"clip": "Punch"}, "Walk": {"clip": "Run"}}
    assert {name: clip["length"] for name, clip in asset["clips"].items()} == {
        "Punch": 0.5,
        "Run": 3,
    }
    assert {each.location.file for each in result.diagnostics} == {str(hero)}


def test_an_override_reaches_a_blend_tree_and_a_clip_inside_the_base_file(hero, armed):
    tree = "--- !u!206 &6\nBlendTree:\n  m_BlendParameter: Move Speed\n  m_Childs:\n"
    tree += f"  - {{m_Motion: {{fileID: 8}}}}\n  - {{m_Motion: {link(RUN)}, m_Threshold: 1}}\n"
    walk = f"{{fileID: 7400000, guid: {WALK}, type: 2}}"
    hero.write_text(CONTROLLER.replace(walk, "{fileID: 6}") + tree + clip_text("Inner", 1, 8))
    pairs = (link(BASE, 8), link(RUN)), (link(RUN), link(WALK))
    samples = (
        Animator(import_controller(write_override(armed, link(BASE, 9100000), *pairs)).controller)
        .pose()[0]
        .samples
    )
    assert [(each.clip, each.weight) for each in samples] == [("Run", 0.5), ("Walk", 0.5)]


def test_an_override_of_an_override_wins_over_it(armed):
    pairs = (link(WALK), link(RUN)), (link(MODEL, 77), link(RUN))
    write_override(armed, link(BASE, 9100000), *pairs)
    outer = armed.with_name("Elite.overrideController")
    write_override(outer, link(ARMED, 22100000), (link(MODEL, 77), link(WALK)))
    states = yaml.safe_load(import_controller(outer).text)["layers"]["Base"]["states"]
    assert states == {"Exit": {"clip": "Walk"}, "Walk": {"clip": "Run"}}


@pytest.mark.parametrize(
    ("base", "words"),
    [(link("7" * 32), "point --clips"), (link(ARMED, 22100000), "give it a Controller")],
)
def test_an_override_with_no_base_says_why(armed, base, words):
    with pytest.raises(AnimationError, match=words):
        import_controller(write_override(armed, base))


NESTED = f"""{HEAD}--- !u!91 &9100000
AnimatorController:
  m_AnimatorParameters: [{{m_Name: done, m_Type: 9}}, {{m_Name: hurt, m_Type: 4}}]
  m_AnimatorLayers: [{{m_Name: Base, m_StateMachine: {{fileID: 1}}}}]
--- !u!1107 &1
AnimatorStateMachine:
  m_ChildStates: [{{m_State: {{fileID: 10}}}}, {{m_State: {{fileID: 11}}}}]
  m_ChildStateMachines: [{{m_StateMachine: {{fileID: 2}}}}]
  m_EntryTransitions: [{{fileID: 21}}]
  m_AnyStateTransitions: []
  m_DefaultState: {{fileID: 10}}
--- !u!1107 &2
AnimatorStateMachine:
  m_Name: Combat
  m_ChildStateMachines: [{{m_StateMachine: {{fileID: 3}}}}]
  m_DefaultState: {{fileID: 12}}
--- !u!1107 &3
AnimatorStateMachine:
  m_Name: Melee
  m_ChildStates: [{{m_State: {{fileID: 12}}}}]
  m_DefaultState: {{fileID: 12}}
--- !u!1101 &20
AnimatorStateTransition:
  m_Conditions: [{{m_ConditionMode: 1, m_ConditionEvent: done}}]
  m_DstStateMachine: {{fileID: 1}}
--- !u!1109 &21
AnimatorTransition:
  m_Conditions: [{{m_ConditionMode: 1, m_ConditionEvent: hurt}}]
  m_DstState: {{fileID: 11}}
--- !u!1102 &10
AnimatorState:
  m_Name: Idle
--- !u!1102 &11
AnimatorState:
  m_Name: Limp
--- !u!1102 &12
AnimatorState:
  m_Name: Slash
  m_Transitions: []
"""


@pytest.mark.parametrize("holder", ["m_Transitions", "m_AnyStateTransitions"])
@pytest.mark.parametrize(("hurt", "state"), [(False, "Idle"), (True, "Limp")])
def test_a_transition_up_to_the_layer_goes_through_its_entry(hero, holder, hurt, state):
    hero.write_text(NESTED.replace(f"{holder}: []", f"{holder}: [{{fileID: 20}}]"))
    result = import_controller(hero)
    animator = Animator(result.controller)
    animator.play("Slash")
    animator.set("hurt", hurt)
    animator.set("done")
    animator.advance(0.1)
    assert (animator.state(), result.diagnostics) == (state, ())
