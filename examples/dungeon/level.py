"""What both versions of the game share: the level, the words, and what is drawn."""

from typing import NamedTuple

from pygame import Vector2

START, HERMIT, THRONE = (60.0, 240.0), (130.0, 70.0), (730.0, 240.0)


class Kind(NamedTuple):
    """An enemy attacks from `reach`, and flees from a hero who is within `space`."""

    name: str
    hp: int
    speed: float
    reach: float
    space: float
    item: str
    worth: int


GRUNT = Kind("grunt", hp=4, speed=70.0, reach=30.0, space=0.0, item="potion", worth=10)
ARCHER = Kind("archer", hp=2, speed=50.0, reach=140.0, space=60.0, item="", worth=20)
RAT = Kind("rat", hp=2, speed=110.0, reach=20.0, space=0.0, item="", worth=5)
KING = Kind("king", hp=12, speed=40.0, reach=0.0, space=0.0, item="crown", worth=100)
PATROLS = [
    (GRUNT, [(300.0, 180.0), (300.0, 320.0)]),
    (RAT, [(220.0, 420.0), (380.0, 430.0), (330.0, 380.0)]),
    (ARCHER, [(460.0, 80.0), (520.0, 140.0)]),
    (GRUNT, [(520.0, 400.0), (450.0, 330.0)]),
]
WORDS = {
    "Greeting": "Hermit: Few come down here. (Enter)",
    "Question": "Hermit: Will you face the king?",
    "Yes": "Hermit: Then take his key. (Enter)",
    "No": "Hermit: Wise. (Enter)",
    "Again": "Hermit: You have all that I can give. (Enter)",
    "Pause": "Paused",
    "Lost": "You died.",
    "Won": "The king is dead.",
}
CHOICES = {"Question": ("Yes", "No"), "Pause": ("Resume", "Quit")}


class Sprite(NamedTuple):
    kind: str
    state: str | None
    pos: Vector2 | tuple[float, float]
    hp: int


class Scene(NamedTuple):
    sprites: list[Sprite]
    screen: str
    cursor: int
    score: int
    bag: list[str]
