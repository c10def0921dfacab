"""The file is the truth, and others may change it."""

from playwright.sync_api import expect

from tests.editor.driver import Driver


def add_state_outside(path):
    path.write_text(path.read_text().replace("      Stunned:\n", "      Stunned:\n      Dead:\n"))


def edit_inside(ui):
    ui.select("Calm.Idle")
    ui.fill("Duration", "9s")


def test_an_outside_change_is_loaded_when_nothing_is_unsaved(edit, guard):
    ui = edit(guard)
    add_state_outside(guard)
    expect(ui.state("Dead")).to_be_attached()
    expect(ui.alert).to_have_count(0)
    expect(ui.page.get_by_test_id("save-state")).to_have_text("Saved")


def test_with_unsaved_edits_it_asks_and_loading_can_be_undone(edit, guard):
    ui = edit(guard)
    edit_inside(ui)
    add_state_outside(guard)
    expect(ui.alert).to_contain_text("you have unsaved edits")
    assert "Dead" not in ui.states()
    ui.click("Load the file")
    assert "Dead" in ui.states()
    expect(ui.input("Duration")).to_have_value("")
    ui.click("Undo")
    expect(ui.input("Duration")).to_have_value("9s")


def test_saving_over_an_outside_change_needs_consent(edit, guard):
    ui = edit(guard)
    edit_inside(ui)
    add_state_outside(guard)
    outside = guard.read_text()
    ui.click("Keep my version")
    ui.press("ControlOrMeta+S")
    ui.click("Cancel")
    assert guard.read_text() == outside
    ui.press("ControlOrMeta+S")
    ui.click("Save over it")
    assert "9s" in guard.read_text()
    assert "Dead" not in guard.read_text()


def test_a_file_that_breaks_is_reported_until_it_is_mended(edit, guard):
    original = guard.read_text()
    ui = edit(guard)
    guard.write_text(original + "oops: [")
    expect(ui.alert).to_contain_text("cannot be read: line")
    assert len(ui.states()) == 10
    guard.write_text(original)
    expect(ui.alert).to_have_count(0)


def test_a_second_window_follows_the_first(edit, guard):
    ui = edit(guard)
    other = Driver(ui.page.context.new_page(), ui.url, guard)
    edit_inside(other)
    expect(ui.state("Calm.Idle")).to_contain_text("9s")


def test_closing_warns_only_of_unsaved_edits(edit, guard):
    ui = edit(guard)
    warnings = []
    ui.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    ui.select("Stunned")
    ui.page.reload()
    ui.settle()
    assert warnings == []
    edit_inside(ui)
    ui.page.reload()
    assert warnings == ["beforeunload"]
    expect(ui.input("Duration")).to_have_value("9s")
