"""`tickwise new`, tested by running what it writes."""

import sys

import pytest
import yaml

from tests.asset.support import TICKWISE, run
from tickwise.cli.new import new

# Holds the right arrow, taps space, and quits after twenty frames of 17 ms.
PLAY = """
import pygame, main

class Clock:
    frames = 0

    def tick(self, rate):
        self.frames += 1
        presses = {1: [pygame.K_RIGHT, pygame.K_SPACE], 19: [pygame.K_ESCAPE]}
        for key in presses.get(self.frames, []):
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
        return 17

pygame.time.Clock = Clock
# pygbag takes it away.
del main.__file__
player = main.main()
print(player.context.pos.x > 400, player.is_in("%s"))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "folder", "name", "state"),
    [("simple", "hero", "hero", "Jump"), ("combo", "2 Épées", "game_2_épées", "Step1")],
)
def test_the_starter_checks_passes_its_tests_and_plays(tmp_path, preset, folder, name, state):
    made = run(tmp_path, TICKWISE, "new", folder, "--preset", preset)
    assert made.returncode == 0, made.stderr
    for command in (
        (TICKWISE, "check", f"{name}.yaml", "--strict"),
        (sys.executable, "-m", "pytest", "-q"),
        (sys.executable, "-c", PLAY % state),
    ):
        done = run(tmp_path / folder, *command)
        assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[-1] == "True True"


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "main.py").write_text("mine")
    refused = run(tmp_path, TICKWISE, "new", ".")
    assert refused.returncode == 1
    assert "already has main.py" in refused.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("main.py", "mine")]


def test_the_starter_is_written_as_the_guide_teaches(tmp_path):
    new(tmp_path / "hero")
    asset = yaml.safe_load((tmp_path / "hero/hero.yaml").read_text())
    assert list(asset) == ["tickwise", "name", "intents", "signals", "states", "transitions"]
    assert asset["name"] == "Hero"
    assert "on: completed" in (tmp_path / "hero/hero.yaml").read_text()
