"""The duel, between two real processes over loopback UDP, and solo."""

import random
import time
from collections import Counter
from contextlib import closing

import pygame
import pytest

import tickwise as tw
from tickwise.demos import duel, frame
from tickwise.demos.duel import run
from tickwise.demos.duel.host import Host
from tickwise.demos.duel.link import Link
from tickwise.demos.duel.match import Buttons, Match
from tickwise.demos.duel.peer import MOST_GUESSED, Peer
from tickwise.demos.duel.scene import DuelScene

QUICK = 0.002


def straight_match(ticks, seed=0, bot=None):
    match = Match(seed=seed)
    for tick in range(1, ticks + 1):
        for player in (0, 1):
            match.press(player, (bot or match.bot)(player, tick))
        match.world.tick()
    return match


def straight_run(ticks, seed=0):
    return straight_match(ticks, seed).world.checksum()


class Wire:
    """One end of a bad connection whose clock is its reader's frames, so that a run repeats."""

    def __init__(self, seed):
        self.dice, self.frame, self.coming, self.far = random.Random(seed), 0, [], None

    def send(self, packet):
        if self.dice.random() > 0.2:
            self.far.coming.append((self.far.frame + self.dice.randint(3, 10), packet))

    def receive(self):
        self.frame += 1
        return [packet for due, packet in self.coming if due == self.frame]


def fidget(player, tick):
    """One player throws or feints, and the other steps to and fro too often to be guessed."""
    plan, beat = divmod(tick, 55)
    if plan // 4 % 2 != player:
        return random.Random(tick // 9).choice([Buttons.LEFT, Buttons.RIGHT])
    if plan % 4 == 0:
        return Buttons.THROW if beat < 29 else Buttons.GUARD
    return Buttons.THROW if beat < 14 else Buttons.NONE


def note_surprises(match, surprises):
    """Count what each rollback does to the fireballs, which are told apart by their handles."""
    resimulate, restored, known = match.world.resimulate, [], set()
    match.fireballs.on_restore(restored.append)

    def watched(after, correct):
        guessed = list(match.fireballs)
        known.update(guessed)
        restored.clear()
        resimulate(after, correct)
        assert restored == [ball for ball in match.fireballs if ball not in guessed]
        surprises.update("missed" if ball in known else "thrown" for ball in restored)
        for ball in guessed:
            if not ball.alive:
                # One that was despawned keeps its id, and one that was never spawned has none.
                surprises["hit" if "#" in str(ball) else "not thrown"] += 1

    match.world.resimulate = watched


def hold(match, ticks, left=Buttons.NONE, right=Buttons.NONE):
    for _ in range(ticks):
        match.press(0, left)
        match.press(1, right)
        match.world.tick()


def key(scene, kind, code):
    scene.handle(pygame.event.Event(kind, key=code))


@pytest.fixture
def keyboard(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frame.import_pygame().display.init()
    yield
    pygame.display.quit()


@pytest.mark.slow
def test_two_processes_end_where_a_game_with_no_network_does(engine):
    # It ends on an attack, so that the host's very last guess is wrong.
    bot = Match(seed=5).bot
    ticks = next(tick for tick in range(300, 900) if bot(1, tick) == Buttons.ATTACK)
    summary = run(frame.Options(headless=True, ticks=ticks, seed=5, engine=engine))
    right = straight_run(ticks, seed=5)
    assert summary["checksums"] == {"host": right, "guest": right}
    assert summary["checksum"] == right
    assert summary["in_sync"] is True
    assert sum(summary["rollbacks"].values()) > 0
    assert 0 < summary["packets"]["lost"] < summary["packets"]["sent"]
    assert summary["deepest_rollback"] <= MOST_GUESSED
    assert min(summary["health"].values()) < 100


def test_fireballs_that_were_guessed_wrongly_end_as_with_no_network(engine, tmp_path):
    ticks, surprises = 450, Counter()
    near, far = Wire("near"), Wire("far")
    near.far, far.far = far, near
    peers = [Peer(Match(engine), 0, near), Peer(Match(engine), 1, far)]
    for peer in peers:
        peer.last = ticks
        note_surprises(peer.match, surprises)
    with peers[0].match.world.record(tmp_path / "duel.rec"):
        for _ in range(2 * ticks):
            for peer in peers:
                peer.advance(fidget(peer.player, peer.match.world.ticks + 1))
    assert set(surprises) == {"thrown", "not thrown", "hit", "missed"}

    def checksums(match):
        return [match.world.checksum(tick) for tick in range(ticks + 1)]

    right = checksums(straight_match(ticks, bot=fidget))
    assert [checksums(peer.match) for peer in peers] == [right, right]
    recording = tw.Recording(tmp_path / "duel.rec", duel)
    assert recording.verify() == ticks + peers[0].replayed
    assert recording.seek().checksum() == right[-1]


@pytest.mark.parametrize(
    ("then", "right", "thrown", "health"),
    [
        (Buttons.NONE, Buttons.NONE, 1, 92),
        (Buttons.NONE, Buttons.GUARD, 1, 100),
        (Buttons.GUARD, Buttons.NONE, 0, 100),
    ],
)
def test_a_fireball_hurts_once_unless_it_is_guarded_or_called_off(then, right, thrown, health):
    match = Match()
    hold(match, 20, Buttons.THROW, right)
    hold(match, 5, then, right)
    assert len(match.fireballs) == thrown
    hold(match, 60, right=right)
    assert len(match.fireballs) == 0
    assert [fighter.context.health for fighter in match.fighters] == [100, health]


def test_a_fireball_passes_over_a_fighter_who_is_down_and_fades():
    match = Match()
    match.fighters[1].context.health = 0
    hold(match, 20, Buttons.THROW)
    hold(match, 80)
    assert [ball.state() for ball in match.fireballs] == ["Fading"]
    hold(match, 10)
    assert len(match.fireballs) == 0


@pytest.mark.parametrize(
    ("waits", "state"), [(9, "Jab"), (10, "Cross"), (18, "Cross"), (19, "Jab")]
)
def test_a_second_attack_chains_only_in_the_window(waits, state):
    """Jab lasts 21 ticks, so half of it is over in the 11th and nine tenths in the 19th."""
    match = Match()
    hold(match, 1, Buttons.ATTACK)
    hold(match, waits)
    hold(match, 1, Buttons.ATTACK)
    assert match.fighters[0].state() == f"Combo.{state}"


@pytest.mark.parametrize(("right", "health"), [(Buttons.NONE, 79), (Buttons.GUARD, 100)])
def test_a_whole_combo_lands_unless_it_is_guarded(right, health):
    match = Match()
    hold(match, 40, Buttons.RIGHT, Buttons.LEFT)
    for _ in range(3):
        hold(match, 1, Buttons.ATTACK, right)
        hold(match, 14, right=right)
    assert [fighter.context.health for fighter in match.fighters] == [100, health]


def test_a_knockout_scores_and_starts_a_new_round():
    match = Match()
    left, right = match.fighters
    hold(match, 40, Buttons.RIGHT, Buttons.LEFT)
    right.context.health = 3
    hold(match, 1, Buttons.ATTACK)
    hold(match, 20)
    assert (right.state(), left.context.wins, right.context.wins) == ("Down", 1, 0)
    hold(match, 150)
    assert (right.state(), right.context.health) == ("Free.Stand", 100)


def test_sides_that_have_drifted_apart_are_told_so():
    with closing(Link(QUICK, "a")) as near, closing(Link(QUICK, "b")) as far:
        near.connect(far.port)
        far.connect(near.port)
        peers = [Peer(Match(), 0, near), Peer(Match(), 1, far)]
        peers[1].match.fighters[0].context.health = 99
        near.send(b"too short")
        with pytest.raises(tw.TickwiseError, match=r"the two sides differ at tick \d+0"):
            for _ in range(2000):
                for peer in peers:
                    peer.advance(Buttons.NONE)
                time.sleep(QUICK)


def test_a_guest_that_dies_is_an_error_and_not_a_wait():
    with closing(Host(Match(), QUICK)) as host:
        host.guest.kill()
        with pytest.raises(tw.TickwiseError, match="process has ended"):
            for _ in range(100):
                host.tick(Buttons.NONE)


def test_the_host_gives_up_on_a_guest_that_it_cannot_hear():
    with closing(Host(Match(), QUICK, patience=0.1)) as host, closing(Link(QUICK, "")) as mute:
        host.peer.link.connect(mute.port)
        with pytest.raises(tw.TickwiseError, match=r"silent for 0\.1 seconds"):
            for _ in range(100):
                host.tick(Buttons.NONE)
    assert host.guest.returncode is not None


@pytest.mark.slow
def test_after_tab_holding_r_runs_time_backwards(keyboard):
    with closing(DuelScene(frame.Options(headless=True))) as scene:
        guest, surface = scene.host.guest, pygame.Surface(scene.size)
        key(scene, pygame.KEYDOWN, pygame.K_r)
        for _ in range(120):
            scene.tick()
        scene.draw(surface)
        assert scene.world.ticks == 120
        key(scene, pygame.KEYDOWN, pygame.K_TAB)
        assert guest.returncode == 0
        for _ in range(20):
            scene.tick()
        scene.draw(surface)
        assert (scene.world.ticks, scene.world.checksum()) == (80, straight_run(80))


def test_solo_play_takes_keys_and_rewinds_to_the_start(keyboard, engine):
    scene = DuelScene(frame.Options(solo=True, engine=engine))
    key(scene, pygame.KEYDOWN, pygame.K_a)
    start, player = scene.world.checksum(), scene.match.fighters[0]
    for _ in range(13):
        scene.tick()
    assert player.context.x == pytest.approx(440 - 250 * 12 / 60)
    key(scene, pygame.KEYDOWN, pygame.K_SPACE)
    scene.tick()
    assert player.state() == "Combo.Jab"
    key(scene, pygame.KEYDOWN, pygame.K_r)
    for _ in range(10):
        scene.tick()
    assert (scene.world.ticks, scene.world.checksum()) == (0, start)
