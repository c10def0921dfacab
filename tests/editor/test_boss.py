"""A boss with a script, a stun, a cooldown and a chart, built and played with the mouse.

Names and values are typed, but no key gives a command, and no YAML is written.
"""

import runpy

from playwright.sync_api import expect

import tickwise as tw

LOGIC = """
import tickwise as tw

class Shot(tw.Event):
    number: int = 0

@tw.state
async def barrage(outbox: tw.Outbox, volleys: int = 3) -> None:
    for n in range(volleys):
        outbox.emit(Shot(n))
        await tw.wait(300.0)
"""


class Mouse:
    """A click on the file's name ends the typing."""

    def __init__(self, ui):
        self.ui = ui

    def type(self, text):
        self.ui.page.keyboard.type(text)
        self.ui.page.locator("h1").click()
        self.ui.settle()

    def fill(self, label, text):
        self.ui.input(label).click(click_count=3)
        self.type(text)

    def pick(self, label, offer):
        self.ui.input(label).click()
        self.ui.page.get_by_role("listbox").get_by_role("option", name=offer).click()
        self.type("")

    def add_state(self, name, x, y):
        self.ui.page.mouse.click(*self.ui.spot(x, y), button="right")
        self.ui.page.get_by_role("menuitem", name="Add state").click()
        self.type(name)


def build_the_fight(ui, mouse):
    for name, x, y in (("Rest", 160, 220), ("Attack", 620, 220), ("Stunned", 620, 480)):
        mouse.add_state(name, x, y)
    ui.connect("Attack", "Stunned")
    mouse.pick("On signal", "stun")
    ui.choose("Stack", "push")
    ui.select("Stunned")
    ui.click("Add pop")
    mouse.fill("After", "600s")
    ui.connect("Rest", "Attack")
    ui.connect("Attack", "Rest")
    mouse.pick("On signal", "calm")
    ui.select("Attack")
    ui.choose("Logic", "barrage")
    mouse.fill("volleys", "2")
    mouse.fill("Cooldown", "900s")


def build_the_mood(ui, mouse):
    ui.menu("Add layer", "Chart layer")
    mouse.type("mood")
    mouse.add_state("Proud", 200, 260)
    mouse.add_state("Shaken", 620, 260)
    ui.choose("Type", "final")
    ui.connect("Proud", "Shaken")
    mouse.pick("On event", "stun")


def test_a_boss_is_built_drawn_and_debugged_with_the_mouse(edit, tmp_path):
    (tmp_path / "logic.py").write_text(LOGIC)
    ui = edit(tmp_path / "boss.yaml")
    mouse, page = Mouse(ui), ui.page
    ui.tab("Data")
    mouse.fill("Add signal", "stun")
    mouse.fill("Add signal", "calm")
    build_the_fight(ui, mouse)
    expect(ui.state("Attack")).to_contain_text("cooldown900s")
    expect(ui.label("Attack -> Stunned")).to_contain_text("push")
    build_the_mood(ui, mouse)
    expect(ui.state("Shaken").locator(".sign.final")).to_be_visible()
    expect(ui.problems).to_contain_text("No problems")

    ui.tab("main")
    ui.click("Play")
    expect(page.get_by_role("region", name="Scripts")).to_contain_text("await tw.wait(300.0)")
    ui.click("Raise calm")
    expect(ui.state("Attack").locator(".badge")).to_contain_text("cooling")
    ui.click("Restart")
    expect(ui.state("Attack").locator(".tone-active")).to_be_visible()
    ui.click("Raise stun")
    expect(ui.state("Attack").locator(".badge")).to_contain_text("paused")
    ui.tab("mood")
    expect(ui.state("Shaken").locator(".tone-active")).to_be_visible()
    ui.click("Save")
    expect(page.get_by_test_id("save-state")).to_have_text("Saved")
    assert tw.check(ui.path, runpy.run_path(str(tmp_path / "logic.py"))).ok
