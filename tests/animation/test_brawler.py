import pygame
import pytest

from tickwise.demos import frame
from tickwise.demos.brawler import figure
from tickwise.demos.brawler.fight import Fight
from tickwise.demos.brawler.scene import BrawlerScene


def close_in():
    fight = Fight()
    while fight.gap > 40:
        fight.step(1, False)
    return fight


def blows(fight, presses, ticks=70):
    """The ticks, counted from the first press, in which the rival loses health, and how much."""
    found = []
    for tick in range(ticks):
        before = fight.rival.context.health
        fight.step(0, tick in presses)
        if lost := before - fight.rival.context.health:
            found.append((tick, lost))
    return found


def test_four_presses_make_a_combo_whose_blows_land_on_the_markers():
    fight = close_in()
    # 80 ms is 5 ticks; then one for the marker to arrive and one for the blow.
    assert blows(fight, {0, 3, 16, 30}) == [(6, 6), (19, 8), (37, 10), (59, 16)]
    assert (fight.rival.state(), fight.rival.context.streak) == ("Down", 4)


@pytest.mark.parametrize(("second", "damage"), [(18, [6, 8]), (24, [6, 6])])
def test_a_late_press_chains_only_while_the_clip_lasts(second, damage):
    assert [lost for _, lost in blows(close_in(), {0, second})] == damage


def test_the_rival_hits_back():
    fight = close_in()
    blows(fight, (), 200)
    assert fight.hero.context.health == 76


def test_the_art_and_the_controller_agree_on_every_clip():
    sheet, controller = figure.make_sprites(figure.HERO).sheet, Fight().controller
    assert {name: (clip.milliseconds / 1000, clip.loop) for name, clip in sheet.clips.items()} == {
        name: (clip.seconds, clip.loop) for name, clip in controller.clips.items()
    }


def test_keys_fight_and_the_rewind_key_brings_back_the_same_picture():
    frame.import_pygame().display.init()
    scene = BrawlerScene(frame.Options())

    def hold(key, ticks):
        scene.handle(pygame.event.Event(pygame.KEYDOWN, key=key))
        for _ in range(ticks):
            scene.tick()
        scene.handle(pygame.event.Event(pygame.KEYUP, key=key))

    def picture():
        scene.is_rewinding = False
        surface = pygame.Surface(scene.size)
        scene.draw(surface)
        return pygame.image.tobytes(surface, "RGB")

    hold(pygame.K_RIGHT, 50)
    hold(pygame.K_SPACE, 8)
    mid_jab = picture()
    assert scene.summary()["health"] == {"hero": 100, "rival": 94}
    hold(pygame.K_SPACE, 30)
    assert picture() != mid_jab
    hold(pygame.K_r, 15)
    assert picture() == mid_jab
    hold(pygame.K_r, 100)
    assert scene.summary()["health"] == {"hero": 100, "rival": 100}


def test_it_plays_itself_alike_on_both_engines():
    first, second = (
        frame.play(BrawlerScene(frame.Options(engine=engine)), frame.Options(True, 300))
        for engine in ("python", "native")
    )
    assert (first["best_combo"], first["ticks_rewound"]) == (4, 110)
    assert first | {"engine": "native"} == second
