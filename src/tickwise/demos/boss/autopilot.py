"""Plays the ship: it tries each way in its head, and takes the safest that keeps it on target."""

import numpy as np

from tickwise.demos.boss.arena import REACHES
from tickwise.demos.boss.blocks import ARENA, Kind
from tickwise.demos.boss.fight import Controls, Fight
from tickwise.demos.boss.ship_logic import CAREFUL_SPEED, MARGIN, SPEED

_WAYS = [(x, y) for x in (0.0, -1.0, 1.0) for y in (0.0, -1.0, 1.0)]
_CHOICES = [Controls(way, is_careful) for is_careful in (True, False) for way in _WAYS]
# Points and velocities are complex numbers here.
_VELOCITIES = np.array(
    [
        complex(*each.move)
        / (abs(complex(*each.move)) or 1)
        * (CAREFUL_SPEED if each.is_careful else SPEED)
        for each in _CHOICES
    ]
)
_MOMENTS = np.array([0.03, 0.07, 0.12, 0.18, 0.26])
_SIGHT = 180.0
_PAUSE_AT_THE_END = 6.0


def controls_for(fight: Fight) -> Controls:
    if fight.is_over:
        return Controls(button=fight.boss.seconds() > _PAUSE_AT_THE_END)
    ship, bullets = complex(*fight.ship.context.pos), fight.bullets.context
    places, speeds = bullets.pos @ (1, 1j), bullets.vel @ (1, 1j)
    near = (bullets.kind != Kind.DART) & (abs(places - ship) < _SIGHT)
    # By choice and moment, and then by bullet.
    paths = ship + _VELOCITIES[:, None] * _MOMENTS
    paths = paths.real.clip(MARGIN, ARENA - MARGIN) + 1j * paths.imag.clip(MARGIN, ARENA - MARGIN)
    threats = places[near] + speeds[near] * _MOMENTS[:, None]
    room = abs(paths[:, :, None] - threats) - REACHES[bullets.kind[near]]
    danger = ((18 - room).clip(0) ** 2 / _MOMENTS[:, None]).sum(axis=(1, 2))
    post = complex(fight.boss.context.pos.x, 590.0)
    return _CHOICES[int(np.argmin(danger + 2 * abs(paths[:, 1] - post)))]
