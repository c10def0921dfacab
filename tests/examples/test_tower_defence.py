import pygame
import pytest


@pytest.fixture
def defence(example, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    return example("tower_defence", "defence")


def click(x, y):
    return pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=(x, y))


def key(code):
    return pygame.event.Event(pygame.KEYDOWN, key=code)


def play_to(game, tick):
    while game.world.ticks < tick:
        game.tick()
    return game.world.checksum()


def test_two_towers_stop_the_first_wave_and_a_third_is_too_dear(defence, engine):
    game = defence.Game(engine)
    for x in (300, 560, 400):
        game.handle(click(x, 170))
    play_to(game, 1000)
    score = game.match.context
    assert (len(game.towers), score.gold, score.lives) == (2, 30, 5)
    assert [each.graph.warnings for each in game.world.populations.values()] == [(), (), ()]


def test_with_no_towers_the_game_is_lost(defence):
    game = defence.Game()
    play_to(game, 1800)
    assert (game.match.state(), game.match.context.wave) == ("GameOver", 1)


def test_a_rewind_or_a_load_just_as_a_creep_comes_or_goes_changes_nothing(defence):
    game, moments = defence.Game(), []
    game.build(100, 170)
    for population in (game.match.population, game.creeps):
        population.on_event(lambda actor: moments.append(game.world.ticks))
    end = play_to(game, 400)
    assert game.match.context.gold > 50
    for tick in moments[::-1]:
        game.world.rewind(tick)
        assert play_to(game, 400) == end
    game.world.rewind(moments[0])
    game.handle(key(pygame.K_s))
    other = defence.Game()
    other.handle(key(pygame.K_l))
    assert play_to(other, 400) == end


def test_the_main_loop_builds_and_draws(defence, monkeypatch):
    script = iter([key(pygame.K_l), click(300, 170), pygame.event.Event(pygame.QUIT)])
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(next(script)))
    try:
        defence.main()
        assert pygame.display.get_surface().get_at((300, 170)) == pygame.Color("skyblue")
    finally:
        pygame.quit()
