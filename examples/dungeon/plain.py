"""The game's behaviour in plain pygame, with enums and timers. Timers count frames, at 60 Hz."""

from enum import Enum, auto

from level import HERMIT, KING, PATROLS, START, THRONE, Kind, Scene, Sprite
from pygame import Vector2

DT = 1 / 60


class Pose(Enum):
    Walk = auto()
    Slash = auto()
    Backslash = auto()
    Thrust = auto()
    Dodge = auto()
    Drink = auto()
    Hurt = auto()
    Dead = auto()


FRAMES = {Pose.Slash: 18, Pose.Backslash: 18, Pose.Thrust: 27, Pose.Dodge: 15, Pose.Hurt: 18}
COMBO = {Pose.Walk: Pose.Slash, Pose.Slash: Pose.Backslash, Pose.Backslash: Pose.Thrust}


def direction(start: Vector2, end: Vector2) -> Vector2:
    return (end - start).normalize() if end != start else Vector2()


class Hero:
    def __init__(self) -> None:
        self.pos, self.facing = Vector2(START), Vector2(1, 0)
        self.state, self.timer, self.hp, self.score = Pose.Walk, 0, 10, 0
        self.damage = self.buffer = self.cooldown = 0
        self.bag: list[str] = []

    def go(self, state: Pose) -> None:
        if self.state is Pose.Dodge:
            self.cooldown = 48
        self.state, self.timer = state, 0

    def update(self, game: "Game", steer: Vector2, pressed: set[str]) -> None:
        self.timer += 1
        self.cooldown = max(self.cooldown - 1, 0)
        self.buffer = 10 if "attack" in pressed else max(self.buffer - 1, 0)
        if self.state is Pose.Walk and steer:
            self.facing = steer
            self.pos = self.pos + steer * 150 * DT
        elif self.state is Pose.Dodge:
            self.pos = self.pos + self.facing * 450 * DT
        damage, self.damage = self.damage, 0
        if damage and self.state not in (Pose.Dodge, Pose.Hurt, Pose.Dead):
            self.hp -= damage
            self.go(Pose.Hurt)
        elif self.state is Pose.Hurt and self.hp <= 0:
            self.go(Pose.Dead)
        elif self.state in COMBO and "dodge" in pressed and not self.cooldown:
            self.go(Pose.Dodge)
        elif self.state in COMBO and self.buffer and (self.state is Pose.Walk or self.timer >= 12):
            self.buffer = 0
            self.go(COMBO[self.state])
            for foe in game.foes:
                if foe.pos.distance_to(self.pos + self.facing * 25) <= 35:
                    game.hits.append((foe, 2 if self.state is Pose.Thrust else 1))
        elif self.state is Pose.Walk and "drink" in pressed and "potion" in self.bag:
            self.go(Pose.Drink)
        elif self.state is Pose.Drink and self.timer >= 30:
            self.bag.remove("potion")
            self.hp += 3
            self.go(Pose.Walk)
        elif self.state in FRAMES and self.timer >= FRAMES[self.state]:
            self.go(Pose.Walk)


class Mind(Enum):
    Patrol = auto()
    Rest = auto()
    Chase = auto()
    Attack = auto()
    Flee = auto()
    Asleep = auto()
    Volleys = auto()
    Rage = auto()
    Stunned = auto()


class Foe:
    """A hit stuns it for 12 frames, and then it goes on with what it was doing."""

    def __init__(self, kind: Kind, pos: tuple[float, float], state: Mind) -> None:
        self.kind, self.pos, self.hp = kind, Vector2(pos), kind.hp
        self.state, self.timer, self.damage = state, 0, 0
        self.paused = state, 0

    def go(self, state: Mind) -> None:
        self.state, self.timer = state, 0

    def update(self, game: "Game", hero: Vector2) -> None:
        self.timer += 1
        damage, self.damage = self.damage, 0
        if self.state is not Mind.Stunned:
            self.act(game, hero)
            if damage:
                self.hp -= damage
                self.paused = self.state, self.timer
                self.state, self.timer = Mind.Stunned, 0
            else:
                self.decide(game, hero)
        elif self.hp <= 0:
            game.foes.remove(self)
            game.loot.append((self.pos, self.kind.item, self.kind.worth))
        elif self.timer >= 12:
            self.state, self.timer = self.paused

    def act(self, game: "Game", hero: Vector2) -> None: ...

    def decide(self, game: "Game", hero: Vector2) -> None: ...


class Enemy(Foe):
    def __init__(self, kind: Kind, route: list[tuple[float, float]]) -> None:
        super().__init__(kind, route[0], Mind.Patrol)
        self.route = [Vector2(point) for point in route]
        self.unseen = self.cooldown = 0

    def update(self, game: "Game", hero: Vector2) -> None:
        self.cooldown = max(self.cooldown - 1, 0)
        if self.state is not Mind.Chase:
            self.unseen = 0
        super().update(game, hero)

    def act(self, game: "Game", hero: Vector2) -> None:
        step = self.kind.speed * DT
        if self.state is Mind.Patrol:
            self.pos = self.pos.move_towards(self.route[0], step / 2)
        elif self.state is Mind.Chase:
            self.pos = self.pos.move_towards(hero, step)
        elif self.state is Mind.Flee:
            self.pos = self.pos + direction(hero, self.pos) * step
        elif self.state is Mind.Attack and self.timer == 24:
            if self.kind.name == "archer":
                game.shoot(self.pos, direction(self.pos, hero))
            elif self.pos.distance_to(hero) <= self.kind.reach + 10:
                game.hits.append((game.hero, 1))

    def decide(self, game: "Game", hero: Vector2) -> None:
        distance = self.pos.distance_to(hero)
        if self.state in (Mind.Patrol, Mind.Rest) and distance < 150:
            self.go(Mind.Chase)
        elif self.state is Mind.Patrol and self.pos == self.route[0]:
            self.route.append(self.route.pop(0))
            self.go(Mind.Rest)
        elif self.state is Mind.Rest and self.timer >= 60:
            self.go(Mind.Patrol)
        elif self.state is Mind.Chase:
            self.unseen = self.unseen + 1 if distance > 200 else 0
            if (self.hp == 1 or distance < self.kind.space) and not self.cooldown:
                self.go(Mind.Flee)
            elif distance < self.kind.reach:
                self.go(Mind.Attack)
            elif self.unseen >= 120:
                self.go(Mind.Patrol)
        elif self.state is Mind.Attack and self.timer >= 60:
            self.go(Mind.Flee if self.kind.name == "rat" and not self.cooldown else Mind.Chase)
        elif self.state is Mind.Flee and self.timer >= 60:
            self.cooldown = 180
            self.go(Mind.Chase)


class Step(Enum):
    Stalk = auto()
    Fire = auto()
    Roar = auto()
    Spiral = auto()
    Crouch = auto()
    Charge = auto()


class King(Foe):
    def __init__(self) -> None:
        super().__init__(KING, THRONE, Mind.Asleep)
        self.step, self.goal = Step.Stalk, Vector2()

    def begin(self, step: Step) -> None:
        self.step, self.timer = step, 0

    def act(self, game: "Game", hero: Vector2) -> None:
        if self.state is Mind.Asleep:
            return
        if self.step is Step.Fire and self.timer == 54:
            self.begin(Step.Stalk)
        elif self.step is Step.Stalk:
            self.pos = self.pos.move_towards(hero, self.kind.speed * DT)
            if self.timer == 60:
                self.begin(Step.Fire)
        if self.step is Step.Fire and self.timer % 18 == 0:
            for turn in (-0.3, 0.0, 0.3):
                game.shoot(self.pos, direction(self.pos, hero).rotate_rad(turn))
        if self.step is Step.Charge:
            self.pos = self.pos.move_towards(self.goal, 400 * DT)
            if self.timer == 30:
                if self.pos.distance_to(hero) <= 50:
                    game.hits.append((game.hero, 2))
                self.begin(Step.Roar)
        if self.step is Step.Roar and self.timer == 60:
            self.begin(Step.Spiral)
        if self.step is Step.Spiral and self.timer == 96:
            self.goal = hero
            self.begin(Step.Crouch)
        elif self.step is Step.Spiral and self.timer % 6 == 0:
            game.shoot(self.pos, Vector2(1, 0).rotate_rad(self.timer // 6 * 0.8))
        if self.step is Step.Crouch and self.timer == 30:
            self.begin(Step.Charge)

    def decide(self, game: "Game", hero: Vector2) -> None:
        if self.state is Mind.Asleep and "key" in game.bag and self.pos.distance_to(hero) < 200:
            self.go(Mind.Volleys)
        elif self.state is Mind.Volleys and self.hp <= 6:
            self.go(Mind.Rage)
            self.step = Step.Roar


class Arrow:
    def __init__(self, pos: Vector2, aim: Vector2) -> None:
        self.pos, self.aim, self.timer = pos, aim, 0

    def update(self, game: "Game", hero: Vector2) -> None:
        self.timer += 1
        self.pos = self.pos + self.aim * 200 * DT
        if has_hit := self.pos.distance_to(hero) <= 12:
            game.hits.append((game.hero, 1))
        if has_hit or self.timer >= 120:
            game.arrows.remove(self)


class Screen(Enum):
    Play = auto()
    Greeting = auto()
    Question = auto()
    Yes = auto()
    No = auto()
    Again = auto()
    Pause = auto()
    Quit = auto()
    Lost = auto()
    Won = auto()


class Game:
    def __init__(self) -> None:
        self.hero, self.king = Hero(), King()
        self.foes: list[Foe] = [*(Enemy(kind, route) for kind, route in PATROLS), self.king]
        self.arrows: list[Arrow] = []
        self.loot: list[tuple[Vector2, str, int]] = []
        self.hits: list[tuple[Hero | Foe, int]] = []
        self.bag: list[str] = []
        self.screens, self.cursor, self.has_given = [Screen.Play], 0, False

    def shoot(self, pos: Vector2, aim: Vector2) -> None:
        self.arrows.append(Arrow(pos, aim))

    def tick(self, steer: tuple[float, float], pressed: set[str]) -> None:
        is_playing, hero, loot = self.screens[-1] is Screen.Play, self.hero.pos, self.loot[:]
        self.update_screens(pressed)
        if not is_playing:
            return
        for target, damage in self.hits:
            target.damage = target.damage or damage
        self.hits, self.bag = [], self.hero.bag[:]
        for pos, item, worth in loot:
            if pos.distance_to(hero) <= 20:
                self.loot.remove((pos, item, worth))
                self.hero.score += worth
                if item:
                    self.hero.bag.append(item)
        self.hero.update(self, Vector2(steer), pressed)
        for each in self.foes + self.arrows:
            each.update(self, hero)

    def update_screens(self, pressed: set[str]) -> None:
        screen, screens = self.screens[-1], self.screens
        if "select" in pressed:
            self.cursor = 1 - self.cursor
        if "escape" in pressed and screen is Screen.Pause:
            screens.pop()
        elif "escape" in pressed:
            screens.append(Screen.Pause)
            self.cursor = 0
        elif screen is Screen.Play and self.hero.hp <= 0:
            screens[-1] = Screen.Lost
        elif screen is Screen.Play and "crown" in self.hero.bag:
            screens[-1] = Screen.Won
        elif "confirm" not in pressed:
            pass
        elif screen is Screen.Play and self.hero.pos.distance_to(HERMIT) < 50:
            screens.append(Screen.Again if self.has_given else Screen.Greeting)
        elif screen is Screen.Greeting:
            screens[-1], self.cursor = Screen.Question, 0
        elif screen is Screen.Question and self.cursor == 0:
            screens[-1], self.has_given = Screen.Yes, True
            self.loot.append((Vector2(HERMIT) + Vector2(40, 0), "key", 0))
        elif screen is Screen.Question:
            screens[-1] = Screen.No
        elif screen is Screen.Pause and self.cursor == 1:
            screens[-1] = Screen.Quit
        elif screen in (Screen.Yes, Screen.No, Screen.Again, Screen.Pause):
            screens.pop()

    def scene(self) -> Scene:
        hero = self.hero
        sprites = [Sprite(item or "coin", "", pos, 0) for pos, item, _ in self.loot]
        sprites += [Sprite(f.kind.name, f.state.name, f.pos, f.hp) for f in self.foes]
        sprites += [Sprite("arrow", "", arrow.pos, 0) for arrow in self.arrows]
        sprites.append(Sprite("hero", hero.state.name, hero.pos, hero.hp))
        return Scene(sprites, self.screens[-1].name, self.cursor, hero.score, hero.bag[:])
