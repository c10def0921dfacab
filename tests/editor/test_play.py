"""Play: the editor runs its graph, unsaved edits included, with no game."""

from playwright.sync_api import expect

LOGIC = """\
import tickwise as tw


class Damage(tw.Event):
    amount: int = 0


@tw.state
def shout(outbox: tw.Outbox) -> None:
    outbox.spawn("Echo")
"""
SENTRY = """\
tickwise: 1
name: Sentry
parameters: {reach: {type: float}}
intents: {distance: 100.0}
signals: [reset]
context: {hp: 10, share: 0.0}
layers:
  mind:
    states:
      Idle:
      Chase:
      Hurt: {logic: shout, on_enter: share = 1 / hp}
    transitions:
      - {from: Idle, to: Chase, when: distance < reach}
      - {from: Chase, to: Hurt, on: Damage, do: hp -= Damage.amount}
      - {from: Hurt, to: Idle, on: reset}
"""


def test_a_graph_is_played_questioned_and_edited_with_no_game(edit, tmp_path):
    (tmp_path / "logic.py").write_text(LOGIC)
    (path := tmp_path / "sentry.yaml").write_text(SENTRY)
    echo = "{tickwise: 1, name: Echo, layers: {life: {states: {Gone: {despawn: true}}}}}"
    (tmp_path / "echo.yaml").write_text(echo)
    ui = edit(path)
    page, condition = ui.page, ui.page.get_by_test_id("condition")

    def expect_active(state):
        expect(ui.state(state).locator(".state.tone-active")).to_be_visible()

    ui.press("p")
    expect_active("Idle")
    # A parameter with no default starts at zero, and a new value restarts the actor.
    expect(ui.input("Set reach")).to_have_value("0.0")
    ui.fill("Set reach", "5")
    expect(ui.input("Set reach")).to_have_value("5.0")
    ui.fill("Set distance", "7")
    ui.press("Space")
    expect(condition).to_contain_text("Paused")
    ui.press("s")
    ui.label("Idle -> Chase").click()
    expect(page.get_by_test_id("why")).to_contain_text("distance = 7")

    # An edit takes effect unsaved, and one with an error leaves the last good graph playing.
    ui.tab("Edit")
    ui.fill("When", "distance < nothing")
    expect(page.get_by_text("the last version without any plays on")).to_be_visible()
    ui.fill("When", "distance < 2 * reach")
    page.mouse.click(*ui.grip("Chase"), button="right")
    page.get_by_role("menuitem", name="Break when it is entered").click()
    ui.click("Set a condition on enter Chase")
    ui.enter("hp > 0")
    expect(page.locator(".breakpoints code")).to_have_text("if hp > 0")
    ui.click("Resume")
    expect(condition).to_contain_text("Stopped at enter Chase")
    expect_active("Chase")
    assert path.read_text() == SENTRY

    ui.press("Escape", "ArrowLeft", "ArrowLeft")
    expect_active("Idle")
    ui.press("End")
    ui.fill("amount", "many")
    expect(ui.alert).to_contain_text("cannot set amount")
    ui.fill("amount", "4")
    ui.click("Resume")
    expect_active("Hurt")
    expect(ui.input("Set hp")).to_have_value("6")
    ui.click("Raise reset")
    expect(condition).to_contain_text("Stopped at enter Chase")

    # A fault ends the play but not the editor, and a restart keeps the breakpoint and the intent.
    ui.fill("Set hp", "4")
    expect(ui.input("Set hp")).to_have_value("4")
    ui.click("Send")
    ui.click("Resume")
    expect(page.get_by_test_id("note")).to_contain_text("A fault has stopped the actor")
    ui.tab("Decisions")
    expect(page.locator(".traceback")).to_contain_text("ZeroDivisionError")
    ui.press("r")
    expect(ui.input("Set hp")).to_have_value("10")
    ui.click("Resume")
    expect(condition).to_contain_text("Stopped at enter Chase")

    ui.press("p")
    expect(page.locator(".timeline, .state.tone-active")).to_have_count(0)
    ui.label("Idle -> Chase").click()
    ui.fill("When", "nothing")
    ui.click("Play")
    expect(ui.alert).to_contain_text("The graph has errors")
    ui.press("ControlOrMeta+Z", "p")
    expect_active("Idle")
    expect(ui.input("Set distance")).to_have_value("100.0")
