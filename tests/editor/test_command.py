"""`tickwise edit`, as a process."""

import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.editor.driver import COMMAND

LOGIC = ("--logic", "guard_logic.py")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@posix
def test_it_prints_its_address_follows_the_logic_and_guards_unsaved_edits(command, guard):
    ui = command(guard, *LOGIC)
    process = ui.process
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", ui.url)
    expect(ui.problems).to_contain_text("No problems")
    assert sorted(path.name for path in guard.parent.iterdir()) == ["guard.yaml", "guard_logic.py"]

    logic = guard.with_name("guard_logic.py")
    source = logic.read_text()
    logic.write_text(source + "def broken(:\n")
    expect(ui.problems).to_contain_text("SyntaxError")
    logic.write_text(source.replace("reach: float = 2.0", "reach: float = 7.0"))
    expect(ui.problems).to_contain_text("No problems")
    ui.select("Calm.Patrol")
    expect(ui.input("reach")).to_have_attribute("placeholder", "7.0")

    assert process.stderr.readline().startswith("Editing guard.yaml")
    for reach in "34":
        ui.fill("reach", reach)
        process.send_signal(signal.SIGINT)
        assert process.stderr.readline().startswith("There are unsaved edits")
        assert f"reach: {reach}" in ui.save()
    process.send_signal(signal.SIGINT)
    assert (process.wait(20), process.stderr.read()) == (0, "")
    expect(ui.alert).to_contain_text("The editor has stopped")


@pytest.mark.slow
def test_a_missing_folder_is_named_without_a_traceback(tmp_path):
    arguments = [*COMMAND, "nowhere/guard.yaml", "--no-browser"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error: cannot make guard.yaml: there is no folder")


@posix
def test_unsaved_edits_survive_every_end_of_the_process(command, guard):
    original = guard.read_text()
    kept = 'The unsaved edits are kept. The next "tickwise edit guard.yaml" offers them.\n'
    for seconds, end in enumerate((signal.SIGKILL, signal.SIGHUP, signal.SIGTERM), 1):
        ui = command(guard, *LOGIC)
        ui.select("Calm.Idle")
        if seconds > 1:
            expect(ui.alert).to_contain_text("An earlier editor left unsaved edits to guard.yaml")
            ui.click("Restore them")
            expect(ui.input("Duration")).to_have_value(f"{seconds - 1}s")
        ui.fill("Duration", f"{seconds}s")
        ui.process.send_signal(end)
        ui.process.wait(20)
        assert ui.process.stderr.read().endswith(kept) == (end != signal.SIGKILL)
        expect(ui.alert).to_contain_text("It will offer your unsaved edits.")
        ui.page.close()
    assert guard.read_text() == original

    guard.write_text(original + "# theirs\n")
    ui = command(guard, *LOGIC)
    ui.click("Restore them")
    expect(ui.alert).to_have_count(0)
    ui.press("ControlOrMeta+S")
    assert "# theirs" in guard.read_text()
    ui.click("Save over it")
    assert guard.read_text() == original.replace("Idle:\n", "Idle: {duration: 3s}\n")
