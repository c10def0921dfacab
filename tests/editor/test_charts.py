"""Reading and changing a chart, through the real command."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.editor.driver import middle


@pytest.fixture
def ui(command, tmp_path):
    return command(Path(shutil.copy(Path(__file__).with_name("radio.yaml"), tmp_path)))


def test_a_chart_is_drawn_in_its_notation_and_its_targets_can_be_changed(ui):
    expect(ui.state("Playing.Resume").locator(".sign text")).to_have_text("H*")
    expect(ui.state("Broken").locator(".sign.final")).to_have_count(1)
    expect(ui.page.locator(".state.region .name")).to_have_text(["Band", "Sound"])
    expect(ui.state("Playing.Band").locator(".initial")).to_have_count(0)
    expect(ui.label("Standby -> AM, Muted").locator(".tag-text")).to_have_text(["fork", "fork"])
    expect(ui.label("Audible -> (stay)")).to_contain_text("volume += 1")
    expect(ui.label("Band -> FM").locator(".tag-text")).to_contain_text("internal")

    ui.label("Standby -> AM, Muted").first.click()
    ui.drag(middle(ui.page.locator('.grip[data-end="to.1"]')), ui.grip("Playing.Sound.Audible"))
    expect(ui.input("To")).to_have_value("AM, Audible")
    ui.fill("To", "")
    assert "{from: Standby, on: alarm, id: " in ui.save()
    ui.fill("To", "FM, Muted")
    ui.select("Playing.Sound.Muted")
    ui.press("Delete")
    assert "{from: Standby, to: [FM], on: alarm, id: " in ui.save()
    tw.load(ui.path)


def test_the_forms_have_a_charts_keys(ui):
    ui.fill("Starts in", "AM, Muted")
    expect(ui.label("main -> AM")).to_contain_text("initial")
    ui.select("Playing.Resume")
    ui.choose("Type", "shallow history")
    ui.fill("Default", "AM")
    expect(ui.label("Resume -> AM")).to_contain_text("default")
    ui.select("Playing.Band.AM")
    ui.choose("Type", "final")
    ui.select("Playing.Sound.Muted")
    ui.fill("Defer", "louder")
    ui.input("On enter 1").click()
    ui.press("ControlOrMeta+End", "Shift+Enter")
    ui.enter("log(volume)")
    ui.click("Add a transition with no target")
    ui.fill("On event", "hum")
    saved = ui.save()
    for line in (
        "    initial: [AM, Muted]",
        "Resume: {history: shallow, initial: AM}",
        "AM: {final: true}",
        "defer: louder",
        "                      volume = 5\n                    log(volume)",
        "{from: Muted, on: hum}",
    ):
        assert line + "\n" in saved
    tw.load(ui.path)
