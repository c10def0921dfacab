"""Real PyInstaller builds, made with the manual's command and run away from their source."""

import shutil
import sys

import pytest

from tests.asset.support import TICKWISE, run

pytestmark = [pytest.mark.slow, pytest.mark.long]

# Jumps, and prints where the player is after twenty frames.
LAUNCHER = """
import pygame, main
import tickwise.perch.flock
from tickwise.asset import Document

class Clock:
    frames = 0

    def tick(self, rate):
        self.frames += 1
        if key := {1: pygame.K_SPACE, 19: pygame.K_ESCAPE}.get(self.frames):
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
        return 17

pygame.time.Clock = Clock
player = main.main()
print(player.state(), player.world.checksum(), Document.preset("combo", "A").layers[0].name)
print(tickwise.perch.flock.ASSET.exists())
"""


def freeze(tmp_path, engine):
    """Returns the built folder, after checking that it plays as the source does."""
    run(tmp_path, TICKWISE, "new", "hero")
    source = tmp_path / "hero"
    main = source / "main.py"
    main.write_text(main.read_text().replace("hz=60", f"hz=60, engine={engine!r}"))
    (source / "launch.py").write_text(LAUNCHER)
    (source / "secrets.yaml").write_text("password: tickwise")
    expected = run(source, sys.executable, "launch.py")
    assert expected.stdout.splitlines()[-2].startswith("Jump "), expected.stderr
    built = run(source, sys.executable, "-m", "PyInstaller", "launch.py")
    assert built.returncode == 0, built.stderr
    shipped = shutil.move(source / "dist/launch", tmp_path / "shipped")
    shutil.rmtree(source)
    played = run(tmp_path, shipped / "launch")
    assert played.stdout == expected.stdout, played.stderr
    return {file.name for file in (shipped / "_internal").iterdir()}


def test_the_starter_ships_with_its_asset_and_its_script_and_without_numba(tmp_path):
    files = freeze(tmp_path, "python")
    assert {"hero.yaml", "hero_logic.py"} <= files
    assert not files & {"secrets.yaml", "main.py", "numba", "llvmlite", "matplotlib", "panda3d"}


@pytest.mark.native
def test_a_game_that_names_the_native_engine_ships_with_it(tmp_path):
    assert "numba" in freeze(tmp_path, "native")
