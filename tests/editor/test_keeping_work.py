"""Through the real command: nothing that was typed, tuned or written elsewhere is lost unsaid."""

import re

from playwright.sync_api import expect

from tests.asset.support import COMMENTED, GUARD
from tickwise.asset import Document

LOGIC = ("--logic", "guard_logic.py")


def test_undoing_an_outside_change_needs_consent_to_save_even_in_a_new_file(command, guard):
    guard.unlink()
    ui = command(guard, *LOGIC)
    ui.add_state("Mine", ui.spot(200, 200))
    guard.write_text(GUARD)
    ui.click("Load the file")
    ui.click("Undo")
    assert ui.states() == ["Mine"]
    ui.click("Redo")

    ui.select("Calm.Idle")
    ui.fill("Duration", "9s")
    guard.write_text(theirs := ui.save().replace("speed: 4.0", "speed: 7.0"))
    expect(ui.state("Combat.Chase")).to_contain_text("7.0")
    ui.click("Undo")
    ui.click("Save")
    ui.click("Cancel")
    assert guard.read_text() == theirs
    ui.click("Save")
    ui.click("Save over it")
    assert guard.read_text() == theirs.replace("speed: 7.0", "speed: 4.0")


def test_the_forms_keep_the_comments_of_lines_that_remain(command, guard):
    guard.write_text(COMMENTED)
    ui = command(guard, *LOGIC)
    ui.select("Idle")
    ui.fill("On enter 2", "")
    ui.label("Idle -> Walk").click()
    ui.choose("When needs", "any")
    ui.label("Run -> Idle").click()
    ui.press("Delete")
    expected = COMMENTED.replace("          - rage = 0     # calm down\n", "")
    expected = expected.replace("      - {from: Run, to: Idle, on: attack}\n", "")
    expected = re.sub(r"(?m)^(?= +(# both|- hp >|- distance))", "  ", expected)
    assert ui.save() == expected.replace("  when:\n", "  when:\n          any:\n")


def test_refused_text_stays_in_its_input_and_stops_a_save(command, guard):
    ui = command(guard, *LOGIC)
    ui.label("Chase -> Attack").click()
    ui.fill("After", "1s")
    ui.input("Priority").fill("high")
    for save in (lambda: ui.press("ControlOrMeta+S"), lambda: ui.click("Save")):
        save()
        expect(ui.alert).to_contain_text("Not saved")
        expect(ui.input("Priority")).to_have_value("high")
        expect(ui.input("Priority")).to_be_focused()
    assert guard.read_text() == GUARD
    ui.press("Escape")
    assert "after: 1s" in ui.save()

    for start, label in (
        (lambda: ui.press("Escape", "N"), "Name of the new state"),
        (lambda: ui.press("F2"), "State name"),
        (lambda: ui.menu("Add layer", "Machine layer"), "Name of the new layer"),
    ):
        start()
        ui.enter("any")
        expect(ui.alert).to_contain_text("reserved word")
        ui.press("ControlOrMeta+S")
        expect(ui.alert).to_contain_text("Not saved")
        ui.press("End")
        ui.enter(label[-4:].strip())
        expect(ui.input(label)).to_have_count(0)
    ui.save()
    expect(ui.notice).to_contain_text("as a draft")
    layers = Document.load(guard).layers
    assert (layers[0].states[-1].name, layers[-1].name) == ("anyname", "anyayer")


def test_an_edit_says_what_else_it_changed_and_asks_before_it_causes_an_error(command, guard):
    ui = command(guard, *LOGIC)
    ui.select("Calm.Patrol")
    ui.fill("reach", "7.5")
    ui.input("Logic").focus()
    ui.choose("Logic", "walk")
    expect(ui.notice).to_contain_text("walk does not take: reach = 7.5.")
    expect(ui.input("Logic")).to_be_focused()
    ui.press("ControlOrMeta+Z")
    expect(ui.input("reach")).to_have_value("7.5")
    ui.input("reach").focus()
    ui.press("ControlOrMeta+Z")
    expect(ui.input("reach")).to_have_value("")

    ui.drag(ui.grip("Combat.Attack"), ui.grip("Stunned"))
    expect(ui.notice).to_contain_text('"any → Stunned" is now "any → Attack".')
    ui.press("ControlOrMeta+Z")

    ui.tab("Data")
    for answer, outcome in (("Cancel", "No problems"), ("Make it anyway", "1 error")):
        ui.click("Remove hit")
        expect(ui.page.locator("dialog")).to_contain_text('"hit"')
        ui.click(answer)
        expect(ui.problems).to_contain_text(outcome)
    expect(ui.problems).not_to_contain_text("under")
