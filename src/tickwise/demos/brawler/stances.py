"""The fighter's key poses, and the frames of each clip. Units are pixels, forward and up."""

from collections.abc import Iterator
from typing import NamedTuple

Point = tuple[float, float]


class Stance(NamedTuple):
    """Where the hips, neck, hands and feet are. Elbows and knees follow from these."""

    hip: Point = (-1, 27)
    neck: Point = (2, 47)
    near_hand: Point = (11, 39)
    far_hand: Point = (17, 45)
    near_foot: Point = (-11, 2)
    far_foot: Point = (11, 2)
    # How far the headband streams out behind.
    wind: float = 0.2
    is_dazed: bool = False

    def toward(self, other: "Stance", share: float) -> "Stance":
        hip, neck, near_hand, far_hand, near_foot, far_foot = (
            (a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share)
            for a, b in zip(self[:6], other[:6], strict=True)
        )
        wind = self.wind + (other.wind - self.wind) * share
        is_dazed = (other if share > 0.5 else self).is_dazed
        return Stance(hip, neck, near_hand, far_hand, near_foot, far_foot, wind, is_dazed)


class Key(NamedTuple):
    """Reach `stance` over `frames` frames of `milliseconds` each, with a streak behind `limb`."""

    stance: Stance
    frames: int
    milliseconds: int
    limb: str = ""


GUARD = Stance()
BREATHE = Stance((-1, 25), (2, 45), (11, 36), (17, 42), wind=0.5)
STRIDE = Stance((0, 27), (4, 47), (12, 39), (19, 45), (-13, 2), (13, 2), 0.7)
PASS = Stance((0, 29), (4, 49), (13, 42), (18, 47), (1, 9), (0, 2), 0.4)
STRIDE_BACK = STRIDE._replace(near_foot=(13, 2), far_foot=(-13, 2), near_hand=(14, 40))
PASS_BACK = PASS._replace(near_foot=(0, 2), far_foot=(1, 9))
COIL = Stance((-3, 25), (-2, 45), (3, 38), (11, 43))
JAB = Stance((3, 26), (9, 45), (14, 39), (35, 45), (-11, 2), (16, 2), 0.9)
CROSS = Stance((6, 25), (15, 43), (37, 43), (19, 38), (-12, 3), (18, 2), 1.0)
CHAMBER = Stance((2, 29), (0, 49), (6, 42), (13, 48), (9, 20), (3, 2), 0.3)
KICK = Stance((6, 30), (-4, 47), (-12, 36), (6, 47), (36, 38), (2, 2), 0.8)
CROUCH = Stance((1, 16), (10, 33), (9, 20), (21, 33), (-12, 2), (13, 2), 0.4)
RISE = Stance((7, 29), (12, 48), (29, 50), (10, 37), (-4, 3), (15, 5), 1.0)
SOAR = Stance((9, 42), (11, 62), (20, 82), (6, 48), (3, 14), (18, 27), 0.0)
REEL = Stance((-4, 26), (-13, 43), (-2, 33), (4, 44), (-12, 2), (10, 4), -0.6, True)
FLUNG = Stance((-6, 34), (-24, 42), (-16, 27), (-6, 52), (17, 24), (20, 39), -1.0, True)
FLAT = Stance((-8, 5), (-28, 6), (-14, 3), (-12, 8), (19, 3), (13, 3), 0.6, True)
BOUNCE = FLAT._replace(hip=(-8, 9), neck=(-28, 11), near_foot=(18, 13), far_foot=(14, 17))
SIT = Stance((-8, 6), (-11, 26), (-19, 5), (7, 20), (14, 2), (8, 2))

CLIPS = {
    "idle": [Key(BREATHE, 4, 100), Key(GUARD, 4, 100)],
    "walk": [Key(pose, 3, 50) for pose in (PASS, STRIDE_BACK, PASS_BACK, STRIDE)],
    "jab": [Key(COIL, 2, 40), Key(JAB, 1, 60, "far_hand"), Key(JAB, 1, 60), Key(GUARD, 3, 60)],
    "cross": [
        Key(COIL, 2, 50), Key(CROSS, 1, 60, "near_hand"), Key(CROSS, 1, 80), Key(GUARD, 3, 60),
    ],
    "kick": [
        Key(CHAMBER, 3, 50), Key(KICK, 1, 70, "near_foot"), Key(KICK, 1, 100),
        Key(CHAMBER, 2, 50), Key(GUARD, 2, 60),
    ],
    "uppercut": [
        Key(CROUCH, 3, 60), Key(RISE, 1, 60, "near_hand"), Key(SOAR, 2, 50, "near_hand"),
        Key(SOAR, 1, 140), Key(BREATHE, 3, 50), Key(CROUCH, 1, 70), Key(GUARD, 2, 50),
    ],
    "hurt": [Key(REEL, 1, 60), Key(REEL, 1, 200), Key(GUARD, 3, 60)],
    "fall": [
        Key(REEL, 1, 60), Key(FLUNG, 3, 60), Key(FLAT, 3, 60), Key(BOUNCE, 1, 80),
        Key(FLAT, 1, 700),
    ],
    "rise": [Key(SIT, 3, 70), Key(CROUCH, 3, 60), Key(GUARD, 2, 55)],
}  # fmt: skip
LOOPS = ("idle", "walk")


class Shot(NamedTuple):
    """One frame, and the stance of the one before it."""

    stance: Stance
    before: Stance
    milliseconds: int
    limb: str


def shots(clip: str) -> Iterator[Shot]:
    keys = CLIPS[clip]
    start = keys[-1].stance if clip in LOOPS else FLAT if clip == "rise" else GUARD
    before = start
    for key in keys:
        for frame in range(1, key.frames + 1):
            stance = start.toward(key.stance, frame / key.frames)
            yield Shot(stance, before, key.milliseconds, key.limb)
            before = stance
        start = key.stance
