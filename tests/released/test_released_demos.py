"""What release 0.1.0 recorded of its demos still verifies. See `write_demos.py`."""

from importlib import import_module

import pytest

import tickwise as tw
from tests.cli.support import tickwise
from tests.released.write_demos import FILES

# The brawler spends some of its steps on a rewind.
TICKS = {"brawler": 99, "guards": 50, "perch": 12, "runner": 80, "village": 150}


@pytest.mark.parametrize("name", TICKS)
def test_a_recording_verifies_with_the_demos_package(name):
    demo = import_module(f"tickwise.demos.{name}")
    assert tw.Recording(FILES / f"{name}.rec", demo).verify() == TICKS[name]


@pytest.mark.parametrize(
    "modules",
    [
        "guards.guard_logic guards.steering",
        "runner.flow_logic runner.runner_logic",
        "village.logic",
    ],
)
def test_a_recording_plays_with_the_command_of_that_release(modules):
    name = modules.partition(".")[0]
    logic = [f"--logic=tickwise.demos.{each}" for each in modules.split()]
    code, out, err = tickwise("replay", FILES / f"{name}.rec", *logic)
    assert code == 0, err
    assert f"Played {TICKS[name]} ticks: the checksums match." in out
