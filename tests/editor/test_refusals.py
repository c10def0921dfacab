"""What the editor will not do, and what it asks first."""

import json
from xml.etree import ElementTree

from playwright.sync_api import expect

from tickwise.asset import Document

HOSTILE = "<img src=x onerror=\"document.title='run'\"></text><script>alert(1)</script>"


def test_a_machine_refuses_a_transition_into_a_group_and_says_why(edit, guard):
    ui = edit(guard)
    ui.connect("Stunned", "Calm")
    expect(ui.alert).to_contain_text("Calm")
    expect(ui.alert).to_contain_text("lea")
    expect(ui.button("Undo")).to_be_disabled()
    expect(ui.page.locator(".label")).to_have_count(11)


def test_a_tree_takes_the_same_transition(edit, villager):
    ui = edit(villager)
    ui.click("Show as a diagram")
    ui.connect("Dead", "Live")
    assert "{from: Dead, to: Live}" in ui.save()


def test_a_taken_reserved_or_hostile_name_is_refused(edit, guard):
    ui = edit(guard)
    for name, reason in (("Calm", "already"), ("any", "reserved word"), (HOSTILE, "letters")):
        ui.select("Stunned")
        ui.press("F2")
        ui.enter(name)
        expect(ui.alert).to_contain_text(reason)
    expect(ui.page.locator("img")).to_have_count(0)
    expect(ui.button("Undo")).to_be_disabled()


def test_deleting_an_initial_state_asks_for_its_successor(edit, guard):
    ui = edit(guard)
    ui.select("Calm")
    ui.press("Delete")
    expect(ui.page.locator("dialog .answers button")).to_have_text(["Alert", "Combat", "Stunned"])
    ui.press("Escape")
    expect(ui.button("Undo")).to_be_disabled()
    ui.press("Delete")
    ui.click("Combat")
    text = ui.save()
    assert Document.load(guard).get("locomotion", "initial") == "Combat"
    assert "Patrol" not in text


def test_deleting_the_last_state_asks_for_consent_to_a_draft(edit, guard):
    ui = edit(guard)
    ui.press("ControlOrMeta+A", "Delete")
    ui.page.locator("dialog").get_by_role("button", name="Delete").click()
    assert "initial: null" in ui.save()
    expect(ui.problems).to_contain_text("A draft")


def test_hostile_text_in_a_file_stays_text(edit, tmp_path):
    state = {"logic": HOSTILE, "config": {HOSTILE: HOSTILE, "__proto__": 1}, "on_enter": HOSTILE}
    transition = {"from": "A", "to": HOSTILE, "on": HOSTILE, "when": HOSTILE}
    layer = {"states": {"A": state}, "transitions": [transition]}
    path = tmp_path / "hostile.json"
    path.write_text(json.dumps({"tickwise": 1, "name": HOSTILE, "layers": {"main": layer}}))
    ui = edit(path)
    ui.page.on("dialog", lambda dialog: ui.faults.append(dialog.message))
    ui.select("A")
    expect(ui.input("On enter 1")).to_have_value(HOSTILE)
    expect(ui.problems).to_contain_text("<img src=x")
    ui.page.locator(".label").click()
    expect(ui.heading).to_have_text(f"A → {HOSTILE}")
    with ui.page.expect_download() as started:
        ui.menu("Export", "Export SVG")
    tags = {each.tag.rpartition("}")[2] for each in ElementTree.parse(started.value.path()).iter()}
    assert not tags & {"img", "script"}
    expect(ui.page.locator("body img, body script")).to_have_count(0)
    assert ui.page.title() == "hostile.json \N{EN DASH} Tickwise"
