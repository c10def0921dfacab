"""The two versions of the dungeon play alike, and the manual counts their lines rightly."""

import math
import random
from functools import partial
from pathlib import Path

import pygame
import pytest

import tickwise as tw

ROOT = Path(__file__).parents[2]
LOOT = ("potion", "coin", "key", "crown")


@pytest.fixture
def dungeon(example, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    return example("dungeon", "dungeon")


def rounded(scene):
    sprites = [each._replace(pos=[round(x, 5) for x in each.pos]) for each in scene.sprites]
    return scene._replace(sprites=sprites)


def choose_input(scene, rng, zeal):
    """Fetches the key, and then goes for what is nearest. With little `zeal` it seldom strikes."""
    hero = scene.sprites[-1].pos
    odds = {"attack": zeal, "dodge": 0.02, "drink": 0.01, "escape": 0.003, "confirm": 0.1}
    if scene.screen != "Play":
        odds = {"escape": 0.2} if scene.screen == "Pause" else {"confirm": 0.1, "select": 0.1}
    pressed = {name for name, chance in odds.items() if rng.random() < chance}
    loot = [each.pos for each in scene.sprites if each.kind in LOOT]
    foes = [each.pos for each in scene.sprites[:-1] if each.hp > 0]
    goals = loot or (foes if "key" in scene.bag else [(130, 70)]) or [hero]
    x, y = min(goals, key=lambda goal: math.dist(goal, hero))
    if all(math.dist(foe, hero) > 60 for foe in foes):
        pressed.discard("attack")
    angle = math.atan2(y - hero[1], x - hero[0]) + rng.uniform(-0.3, 0.3)
    return (math.cos(angle), math.sin(angle)), pressed


def play_both(dungeon, seed, zeal):
    """Returns the Tickwise game and the scene after each tick."""
    rng, plain, game = random.Random(seed), dungeon.plain.Game(), dungeon.with_tickwise.Game()
    scenes = [rounded(plain.scene())]
    while scenes[-1].screen not in ("Won", "Lost"):
        given = choose_input(scenes[-1], rng, zeal)
        plain.tick(*given)
        game.tick(*given)
        scenes.append(rounded(plain.scene()))
        assert rounded(game.scene()) == scenes[-1], f"tick {game.world.ticks}"
    return game, scenes


@pytest.mark.slow
def test_both_versions_play_alike_through_every_state(dungeon):
    scenes = [
        scene
        for seed, zeal in [(0, 0.12), (1, 0.03), (2, 0.02), (3, 0.005)]
        for scene in play_both(dungeon, seed, zeal)[1]
    ]
    states = {each.state for scene in scenes for each in scene.sprites}
    assert states - {""} == {*dungeon.plain.Pose.__members__, *dungeon.plain.Mind.__members__}
    assert {scene.screen for scene in scenes} == set(dungeon.plain.Screen.__members__) - {"Quit"}


@pytest.mark.slow
def test_a_rewind_and_a_save_bring_back_sprites_score_and_the_dead(dungeon, engine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tw, "World", partial(tw.World, engine=engine))
        game, scenes = play_both(dungeon, 0, 0.12)
    assert game.world.engine == engine
    assert scenes[-1].score > scenes[-600].score
    for tick in range(game.world.ticks, game.world.oldest_tick, -50):
        game.world.rewind(tick)
        assert rounded(game.scene()) == scenes[tick]
    game.world.save("slot.json")
    later = dungeon.with_tickwise.Game()
    later.world.restore("slot.json")
    assert rounded(later.scene()) == scenes[tick]


@pytest.mark.parametrize("is_plain", [False, True])
def test_the_window_walks_pauses_and_quits(dungeon, monkeypatch, is_plain):
    keys = iter([pygame.K_RIGHT, pygame.K_ESCAPE, pygame.K_TAB, pygame.K_RETURN])

    class Clock:
        def tick(self, rate):
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=next(keys)))

    monkeypatch.setattr(pygame, "Clock", Clock)
    scene = dungeon.main(is_plain)
    assert (scene.screen, tuple(scene.sprites[-1].pos)) == ("Quit", (65, 240))


def test_the_manual_counts_the_lines():
    def count(files):
        lines = [line.strip() for file in files for line in file.read_text("utf-8").splitlines()]
        return sum(1 for line in lines if line and not line.startswith(("#", '"""')))

    folder = ROOT / "examples/dungeon"
    plain, ours = count([folder / "plain.py"]), count((folder / "with_tickwise").glob("*.*"))
    assert ours <= 0.6 * plain
    words = f"{ours} lines against {plain}, or {ours / plain:.0%}"
    assert words in " ".join((ROOT / "docs/examples.md").read_text("utf-8").split())
