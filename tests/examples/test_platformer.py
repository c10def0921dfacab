from types import SimpleNamespace

import pygame
import pytest

from tickwise.testing import Coverage, assert_path, assert_state, run_until


@pytest.fixture
def platformer(example, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    return example("platformer", "platformer")


def press(game, key):
    game.handle(pygame.event.Event(pygame.KEYDOWN, key=key))


def frames(game, count):
    for _ in range(count):
        game.update(1 / 60)


@pytest.mark.parametrize(("late", "state"), [(1, "Jump"), (6, "Jump"), (7, "Fall")])
def test_a_jump_counts_for_100_ms_after_the_ledge(platformer, engine, late, state):
    game = platformer.Game(engine)
    press(game, pygame.K_RIGHT)
    frames(game, 1)
    run_until(game.player, "Coyote")
    frames(game, late - 1)
    press(game, pygame.K_SPACE)
    frames(game, 1)
    assert_state(game.player, state)


@pytest.mark.parametrize(("early", "state"), [(1, "Jump"), (4, "Jump"), (7, "Stand")])
def test_a_jump_pressed_just_before_landing_is_kept(platformer, early, state):
    game = platformer.Game()
    press(game, pygame.K_SPACE)
    assert_path(game.player, ["Stand", "Jump", "Fall", "Stand"])
    game.world.rewind(game.world.ticks - early - 1)
    press(game, pygame.K_SPACE)
    frames(game, early + 1)
    assert_state(game.player, "Stand")
    frames(game, 1)
    assert_state(game.player, state)


def test_play_uses_the_whole_graph_and_a_fall_starts_again(platformer):
    game = platformer.Game()
    coverage = Coverage(game.player.population)
    assert game.player.population.graph.warnings == ()
    press(game, pygame.K_LEFT)
    frames(game, 5)
    game.handle(pygame.event.Event(pygame.KEYUP, key=pygame.K_LEFT))
    frames(game, 1)
    press(game, pygame.K_SPACE)
    frames(game, 60)
    press(game, pygame.K_LEFT)
    frames(game, 40)
    game.handle(pygame.event.Event(pygame.KEYUP, key=pygame.K_LEFT))
    frames(game, 120)
    coverage.assert_complete()
    assert game.player.context.pos == (100, 380)


def test_the_main_loop_takes_keys_and_draws(platformer, monkeypatch, capsys):
    script = iter(
        [
            pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE),
            *[pygame.event.Event(pygame.USEREVENT)] * 4,
            pygame.event.Event(pygame.KEYDOWN, key=pygame.K_w),
            pygame.event.Event(pygame.QUIT),
        ]
    )
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(next(script)))
    monkeypatch.setattr(pygame.time, "Clock", lambda: SimpleNamespace(tick=lambda _: 17))
    try:
        platformer.main()
        screen = pygame.display.get_surface()
        column = [screen.get_at((100, y)) for y in range(380)]
        assert column.count(pygame.Color("green")) == 30
    finally:
        pygame.quit()
    assert "main: stayed in Air.Jump" in capsys.readouterr().out
