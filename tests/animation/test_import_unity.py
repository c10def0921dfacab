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
