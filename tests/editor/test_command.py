"""`tickwise edit`, as a process."""

import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.editor.driver import Driver

COMMAND = [sys.executable, "-c", "from tickwise.cli import main; main()", "edit"]


@pytest.fixture
def process(bundle, guard):
    arguments = ["guard.yaml", "--logic", "guard_logic.py", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=guard.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores interrupts, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        yield process
        process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_it_prints_its_address_follows_the_logic_and_guards_unsaved_edits(process, browser, guard):
    url = process.stdout.readline().strip()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", url)
    ui = Driver(browser.new_page(), url, guard)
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

    ui.fill("reach", "3")
    process.send_signal(signal.SIGINT)
    assert process.stderr.readline().startswith("Editing guard.yaml")
    assert process.stderr.readline().startswith("There are unsaved edits")
    assert "reach: 3" in ui.save()
    process.send_signal(signal.SIGINT)
    assert (process.wait(20), process.stderr.read()) == (0, "")
    expect(ui.alert).to_contain_text("The editor has stopped")


def test_a_missing_folder_is_named_without_a_traceback(tmp_path):
    arguments = [*COMMAND, "nowhere/guard.yaml", "--no-browser"]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("error: cannot make guard.yaml: there is no folder")
