"""What the Timekeeper does. Press E in the game for a copy of this file that you can edit."""

from math import pi, sin, tau

import tickwise as tw
from tickwise.demos.boss.blocks import Body, Buttons, Kind, Pose, Sight

DOWN = pi / 2
HOME = tw.Vec2(360.0, 170.0)


@tw.state
async def entrance(boss: tw.Write[Pose], buttons: Buttons) -> None:
    boss.goal = HOME
    await tw.wait(1.0)
    await say(boss, buttons, "Who wakes the Timekeeper?")
    await say(boss, buttons, "You are late, and your time is up.")


@tw.state
async def pendulum(boss: tw.Write[Pose], body: Body, sight: Sight, out: tw.Outbox) -> None:
    await announce(boss, "I. The Pendulum")
    while True:
        for x in (360.0, 220.0, 500.0):
            boss.goal = tw.Vec2(x, 170.0)
            # Swing a fan of beads to and fro.
            for beat in range(36):
                boss.hand = DOWN + sin(beat * tau / 24)
                fan(out, body, Kind.BEAD, boss.hand, 4, 0.5, 190)
                await tw.wait(0.09)
            # Then three volleys, right at the ship.
            await charge(boss, 0.5)
            for volley in range(3):
                boss.hand = (sight.ship - body.pos).angle()
                fan(out, body, Kind.ORB, boss.hand, 3 + volley, 0.24, 270)
                await tw.wait(0.3)


@tw.state
async def gears(boss: tw.Write[Pose], body: Body, sight: Sight, out: tw.Outbox) -> None:
    boss.goal = tw.Vec2(360.0, 230.0)
    await announce(boss, "II. The Gears")
    while True:
        for way in (1, -1):
            # Two wheels turn against each other.
            for tooth in range(28):
                boss.hand = turn = way * tooth * 0.13
                ring(out, body, Kind.COG, turn, 7, 150, way * 0.3)
                ring(out, body, Kind.BEAD, -turn, 4, 115, -way * 0.2)
                await tw.wait(0.14)
            # Punish a ship that comes to sit underneath.
            with tw.move_on_after(1.2) as patience:
                await tw.until(lambda: abs(sight.ship.x - body.pos.x) < 40)
            if not patience.expired:
                await charge(boss, 0.5)
                fan(out, body, Kind.ORB, DOWN, 3, 0.14, 300)


@tw.state
async def midnight(boss: tw.Write[Pose], body: Body, sight: Sight, out: tw.Outbox) -> None:
    await announce(boss, "III. Midnight")
    while True:
        for hour in range(1, 13):
            boss.hand = hour * tau / 12 - DOWN
            boss.goal = HOME + tw.Vec2(130 * sin(hour * tau / 12), 30.0)
            ring(out, body, Kind.BEAD, hour * 0.4, 14 + hour, 135)
            if hour % 3 == 0:
                # These stop dead, and then fly at where the ship was.
                ring(out, body, Kind.NEEDLE, 0.0, 18, 380, 0.0, sight.ship)
            await tw.wait(0.5)
        # The clock strikes.
        await charge(boss, 0.8)
        for stroke in range(3):
            ring(out, body, Kind.ORB, stroke * tau / 40, 20, 190)
            await tw.wait(0.35)


@tw.state
async def stagger(boss: tw.Write[Pose], buttons: Buttons, words: str) -> None:
    for jolt in (-60.0, 60.0, -40.0, 0.0):
        boss.goal = HOME + tw.Vec2(jolt, -30.0)
        boss.hand -= 2.0
        await tw.wait(0.15)
    await say(boss, buttons, words)


@tw.state
async def break_down(boss: tw.Write[Pose], buttons: Buttons) -> None:
    boss.goal = tw.Vec2(360.0, 300.0)
    await say(boss, buttons, "But I had... all the time... in the world.")
    await charge(boss, 0.8)


async def say(boss: Pose, buttons: Buttons, words: str) -> None:
    try:
        boss.says = words
        await tw.wait(0.3)
        with tw.move_on_after(1.5):
            await tw.until(lambda: buttons.skip)
    finally:
        boss.says = ""


async def announce(boss: Pose, title: str) -> None:
    try:
        boss.banner = title
        await tw.wait(1.2)
    finally:
        boss.banner = ""


async def charge(boss: Pose, seconds: float) -> None:
    """Glow as a warning. The glow also ends if the phase does."""
    try:
        boss.is_charging = True
        await tw.wait(seconds)
    finally:
        boss.is_charging = False


def ring(
    out: tw.Outbox,
    body: Body,
    kind: Kind,
    angle: float,
    count: int,
    speed: float,
    curve: float = 0.0,
    target: tw.Vec2 = HOME,
) -> None:
    for n in range(count):
        fire(out, body, kind, angle + n * tau / count, speed, curve, target)


def fan(
    out: tw.Outbox, body: Body, kind: Kind, angle: float, count: int, gap: float, speed: float
) -> None:
    for n in range(count):
        fire(out, body, kind, angle + (n - (count - 1) / 2) * gap, speed, 0.0, HOME)


def fire(
    out: tw.Outbox,
    body: Body,
    kind: Kind,
    angle: float,
    speed: float,
    curve: float,
    target: tw.Vec2,
) -> None:
    way = tw.Vec2(1.0, 0.0).rotated(angle)
    muzzle = body.pos + way * 56
    out.spawn("Bullet", kind=kind, pos=muzzle, vel=way * speed, curve=curve, target=target)
