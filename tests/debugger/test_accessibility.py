"""The debugger passes axe-core in both themes, and works by keyboard alone."""

from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import run
from tests.editor.accessibility import audit
from tickwise.editor.debugger.replay import ReplayViewer


def test_a_recording_is_searched_and_questioned_by_keyboard(show, stack, guard, logic):
    world, path = tw.World(), guard.with_name("night.twr")
    ann = world.add(tw.load(guard, logic), operators=[logic["motor"]]).spawn(key="ann")
    with world.record(path):
        run(world, 9)
        ann.signal("hit")
        run(world, 11)
    viewer = ReplayViewer(lambda kept: tw.Recording(path, logic, history=kept), 2, port=0)
    ui = show(stack.enter_context(viewer).url)
    ui.tab_to(ui.page.get_by_label("Diagram of locomotion"))
    ui.press("ArrowDown", "e")
    expect(ui.state("Calm.Idle")).to_have_count(0)
    while ui.input("Ask why").get_attribute("placeholder") != "Stunned":
        ui.press("ArrowDown")
    expect(ui.why).to_contain_text("Stunned is not active")
    ui.tab_to(ui.button("Break when it is entered"))
    ui.press("Space")
    expect(ui.button("Next stop")).to_be_visible()
    ui.press("b")
    expect(ui.condition).to_contain_text("Stopped at enter Stunned")
    audit(ui.page)
    ui.tab_to(ui.page.get_by_role("tab", name="Data"), "Shift+Tab")
    ui.press("Enter")
    expect(ui.row("distance")).to_be_visible()
    audit(ui.page)
