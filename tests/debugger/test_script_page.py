"""The source of a script in the page, through the real commands."""

import pytest
from playwright.sync_api import expect

from tests.debugger.kit import launched
from tests.debugger.test_commands import HOSTILE, tickwise

ASSET = """
tickwise: 1
name: Boss
layers:
  main:
    states:
      Barrage: {logic: barrage}
      Rest: {logic: rest}
    transitions:
      - {from: Barrage, to: Rest, on: completed}
      - {from: Rest, to: Barrage, on: completed}
"""
LOGIC = f"""\
import tickwise as tw

class Gun(tw.Context):
    shots: int = 0

@tw.state
async def barrage(gun: tw.Write[Gun]):
    for n in range(3):
        gun.shots += 1  # {HOSTILE}
        await reload(0.5)

async def reload(seconds):
    await tw.wait(seconds)

@tw.state
async def rest():
    await tw.wait(0.25)
"""


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "boss.yaml").write_text(ASSET)
    (tmp_path / "boss_logic.py").write_text(LOGIC)
    return [tmp_path / "boss.yaml", "--logic", tmp_path / "boss_logic.py"]


def test_a_click_on_a_line_stops_there_and_the_line_follows_an_edit(show, arguments, tmp_path):
    with launched("-m", "tickwise", "run", *arguments, "--debug") as (_, url):
        ui = show(url)
        ui.page.mouse.click(*ui.grip("Barrage"))
        ui.click("Break on line 9 of barrage")
        expect(ui.condition).to_contain_text("barrage, line 9")
        expect(ui.page.locator(".source .hit")).to_contain_text(f"gun.shots += 1  # {HOSTILE}")
        expect(ui.page.locator(".source [aria-current]")).to_contain_text("await tw.wait(seconds)")
        (tmp_path / "boss_logic.py").write_text("# One more line.\n" + LOGIC)
        expect(ui.button("Break on line 10 of barrage")).to_have_attribute("aria-pressed", "true")
        ui.click("Resume")
        expect(ui.condition).to_contain_text("barrage, line 10")
        ui.page.close()


def test_a_report_marks_the_line_in_any_tick(show, arguments, tmp_path):
    tickwise("run", *arguments, "--ticks", 100, "--record", tmp_path / "run.twr")
    tickwise("replay", tmp_path / "run.twr", *arguments[1:], "--html", tmp_path / "run.html")
    ui = show((tmp_path / "run.html").as_uri())
    said, marked = ui.page.get_by_test_id("script"), ui.page.locator(".source .awaiting code")
    expect(said).to_have_text("rest line 17: waits 0.08333 s more")
    ui.go_to(45)
    expect(said).to_have_text("barrage line 10, in reload, line 13: waits 0.25 s more; n = 1")
    expect(marked).to_have_text(["await reload(0.5)", "await tw.wait(seconds)"])
    ui.go_to(90)
    expect(said).to_have_text(["barrage has ended", "rest starts in the next update"])
    ui.click("Hide the source")
    expect(ui.page.locator(".source")).to_have_count(0)
