import numpy as np
import pytest

from tests.cli.support import tickwise
from tickwise.demos.frame import Options, import_pygame, play
from tickwise.demos.guards.scene import PIXELS, GuardsScene

pygame = import_pygame()
SMALL = ("demo", "guards", "--actors", 150, "--json")


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.mark.slow
def test_with_no_display_it_says_so_and_still_draws(tmp_path):
    from tickwise.demos.guards.view import COLOURS

    done = tickwise(
        *SMALL, "--ticks", 200, "--engine", "python", "--screenshot", tmp_path / "a.png"
    )
    assert "no display" in done.err
    assert (done.json["headless"], done.json["ticks"]) == (True, 200)
    assert sum(done.json["states"].values()) == 150
    yard = pygame.surfarray.array3d(pygame.image.load(tmp_path / "a.png"))[:, :640].astype(int)
    shown = {name for name, rgb in COLOURS.items() if (abs(yard - rgb).max(axis=2) < 5).any()}
    assert {"Patrol", "Stunned"} <= shown


def test_the_seed_decides_the_run_and_the_engine_does_not():
    python, native, other = (
        tickwise(*SMALL, "--ticks", 200, "--seed", seed, "--engine", engine).json["checksum"]
        for seed, engine in [(1, "python"), (1, "native"), (2, "python")]
    )
    assert python == native != other


def test_a_click_in_the_window_stuns_the_guards_around_it():
    options = Options(ticks=2, engine="python", actors=400)
    yard = GuardsScene(options)
    near = np.hypot(yard.guards.context.x - 20, yard.guards.context.y - 30) < 13
    pygame.display.init()
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(20 * PIXELS, 30 * PIXELS)))
    assert play(yard, options)["headless"] is False
    assert near.any()
    assert yard.guards.is_in("Stunned").tolist() == near.tolist()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gaurds"], 'did you mean "guards"'),
        (["guards", "--screenshot", "a.txt"], ".png"),
        (["guards", "--screenshot", "no/such/a.png"], "no folder"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, words):
    status, out, err = tickwise("demo", *arguments)
    assert (status, out) == (2, "")
    assert words in err
