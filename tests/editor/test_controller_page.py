"""An animation controller in the editor's page."""

import json

import pytest
from playwright.sync_api import expect

from tests.editor.accessibility import audit
from tests.editor.driver import middle
from tests.editor.test_controller_edits import HERO
from tickwise.animation import load_controller

BUILT = """\
tickwise: 1
animator: Hero

parameters:
  speed: 0.0
  swing: trigger

clips:
  idle: {length: 1s, loop: true}
  slash: {length: 500ms, markers: {hit: 200ms}}

layers:
  body:
    states:
      Move:
        blend: 1d
        by: speed
        children:
          - {clip: idle, at: 0}
          - {clip: slash, at: 1.1}
      Fight:
        entry:
          - {to: Slash, when: speed > 1}
        states:
          Slash: {clip: slash}
    transitions:
      - {from: any, to: Slash, when: swing, fade: 100ms, to_self: true}
      - {from: Slash, to: exit, exit_time: 1}
"""


def type_into(page, label, text):
    page.input(label).focus()
    page.press("ControlOrMeta+A", "Delete")
    page.enter(text)


def operate(page, control, key="Enter"):
    control.focus()
    page.press(key)


def find(page, name):
    page.page.evaluate("document.activeElement.blur()")
    page.press("/")
    page.enter(name)


def test_a_controller_is_built_with_the_keyboard(edit, tmp_path):
    (tmp_path / "hero.yaml").write_text("tickwise: 1\nanimator: New\n")
    page = edit(tmp_path / "hero.yaml")
    operate(page, page.button("Add layer"))
    page.enter("body")
    operate(page, page.page.get_by_role("tab", name="Parameters"))
    type_into(page, "Name of the controller", "Hero")
    for name in ("speed", "swing"):
        type_into(page, "Add parameter", name)
    page.choose("Type of swing", "trigger")
    operate(page, page.page.get_by_role("tab", name="Clips"))
    for name in ("idle", "slash"):
        type_into(page, "Add clip", name)
    operate(page, page.input("Loop of idle"), "Space")
    type_into(page, "Length of slash", "500ms")
    type_into(page, "Add marker to slash", "hit")
    type_into(page, "Times of marker hit of slash", "200ms")

    page.press("N")
    page.enter("Move")
    page.choose("Motion", "1d")
    for _ in range(2):
        operate(page, page.button("Add child"))
    operate(page, page.page.get_by_role("button", name="Child 2, slash, at 1."), "ArrowRight")
    page.press("N")
    page.enter("Slash")
    page.press("Shift+T")
    type_into(page, "Condition", "swing")
    type_into(page, "Exit time", "")
    type_into(page, "Fade", "100ms")
    operate(page, page.input("May restart its target"), "Space")
    find(page, "Slash")
    page.press("T")
    page.enter("exit")
    find(page, "Slash")
    page.press("ControlOrMeta+G")
    page.enter("Fight")
    find(page, "Fight.Slash")
    operate(page, page.button("Add entry transition"))
    type_into(page, "Condition", "sped > 1")
    expect(page.input("Condition")).to_have_attribute("aria-invalid", "true")
    audit(page.page)
    page.press("ControlOrMeta+Z")
    type_into(page, "Condition", "speed > 1")

    assert page.save().partition("\nlayout:")[0] == BUILT
    assert load_controller(page.path).counts()["states"] == 2


def test_a_synced_layer_and_the_canvas_are_edited_with_the_mouse(edit, tmp_path):
    (tmp_path / "hero.yaml").write_text(HERO)
    page = edit(tmp_path / "hero.yaml")
    page.connect("Fight.Stab", "Move")
    page.fill("Fade", "25%")
    page.select("Fight.Slash")
    page.press("ControlOrMeta+C", "ControlOrMeta+V")
    page.select("Move")
    page.press("Delete")
    page.press("ControlOrMeta+Z")
    page.tab("cape")
    page.choose("Motion of Move", "clip")
    page.choose("Motion of Fight.Slash", "")
    page.fill("Mask", "neck, spine")

    text = page.save()
    assert "- {from: Stab, to: Move, exit_time: 1, fade: 25%}" in text
    assert "Slash 2: {clip: slash, speed_by: speed}" in text
    assert "    mask: [neck, spine]\n    motions:\n      Move: {clip: idle}\nlayout" in text


def write_sheet(folder):
    pygame = pytest.importorskip("pygame")
    picture = pygame.Surface((48, 16))
    for number, colour in enumerate(("red", "green", "blue")):
        picture.fill(colour, (16 * number, 0, 16, 16))
    pygame.image.save(picture, folder / "art.png")
    frames = [{"frame": {"x": x, "y": 0, "w": 16, "h": 16}, "duration": 100} for x in (0, 16, 32)]
    tags = [{"name": name, "from": n, "to": n} for n, name in enumerate(("idle", "run", "slash"))]
    sheet = {"frames": frames, "meta": {"image": "art.png", "frameTags": tags}}
    (folder / "art.json").write_text(json.dumps(sheet))


def test_the_preview_follows_sliders_triggers_and_the_blend_space(edit, tmp_path):
    write_sheet(tmp_path)
    (tmp_path / "hero.yaml").write_text(HERO.replace("sync: body", "sync: body\n    weight: 0"))
    page = edit(tmp_path / "hero.yaml")
    body, sprite = page.input("Animator layer body"), page.page.locator(".sprite")
    expect(sprite).to_have_attribute("aria-label", "Sprite from art.json, frame 0")
    page.input("Preview speed").fill("3")
    expect(body.get_by_label("Clip run")).to_contain_text("75%")
    expect(sprite).to_have_attribute("aria-label", "Sprite from art.json, frame 1")

    page.select("Move")
    space = page.input("Blend space")
    page.page.mouse.click(middle(space)[0], middle(space)[1] + 15)
    expect(page.input("Preview value of speed")).to_have_value("2")
    page.drag(middle(space.locator("circle").last), middle(space))
    expect(page.input("At of child 2")).to_have_value("2")
    expect(body.get_by_label("Clip run")).to_contain_text("100%")

    for name in ("Step", "Trigger swing", "Step", "Step", "Step"):
        page.click(name)
    expect(body).to_contain_text("Fading from Move: 50%")
    expect(page.state("Move")).to_contain_text("fading out")
    page.tab("Parameters")
    audit(page.page)
    page.press("P")
    expect(page.input("Latest feedback")).to_contain_text("marker hit in Fight.Slash")
