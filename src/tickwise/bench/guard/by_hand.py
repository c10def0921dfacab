"""The guard as a careful programmer writes it in plain Python: no history, and time in ticks."""

from collections.abc import Iterable

IDLE, PATROL, INVESTIGATE, SEARCH, CHASE, ATTACK, STUNNED = range(7)
DT = 1 / 60
# For each step of the combo: its length, and the first and last tick of its window.
STEPS = ((0, 0, 0), (30, 12, 24), (36, 15, 29), (42, 17, 34), (48, 1, 0))


class Guard:
    __slots__ = ("sign", "state", "step", "swung", "timer", "walked", "x")

    def __init__(self) -> None:
        self.state, self.timer = IDLE, 0
        self.step, self.swung = 0, 0
        self.sign, self.walked, self.x = 1.0, 0.0, 0.0


def tick_guards(work: Iterable[tuple[Guard, float, bool, bool]]) -> None:
    # One loop with no calls in it, since a call would flatter whatever is compared with this.
    for guard, distance, hit, attack in work:
        state = target = guard.state
        timer = guard.timer + 1
        speed = 0.0
        if state == CHASE:
            speed = 4.0
            if distance < 2:
                target = ATTACK
            elif distance > 15:
                target = SEARCH
        elif state == PATROL:
            guard.walked += 1.5 * DT
            if guard.walked >= 2.0:
                guard.walked, guard.sign = 0.0, -guard.sign
            speed = 1.5 * guard.sign
            if distance < 20:
                target = INVESTIGATE
            elif timer >= 180:
                target = IDLE
        elif state == SEARCH:
            speed = 1.0
            if distance < 10:
                target = CHASE
            elif timer >= 60 and distance >= 20:
                target = PATROL
        elif state == INVESTIGATE:
            speed = 2.0
            if distance < 10:
                target = CHASE
            elif timer >= 120:
                target = SEARCH
        elif state == IDLE:
            if distance < 20:
                target = INVESTIGATE
            elif timer >= 60:
                target = PATROL
        elif state == ATTACK:
            if distance >= 2:
                target = CHASE
        elif timer >= 30:
            target = SEARCH
        if hit and state != STUNNED:
            target = STUNNED
        if target == state:
            guard.timer = timer
        else:
            guard.state, guard.timer, guard.sign, guard.walked = target, 0, 1.0, 0.0

        if step := guard.step:
            speed *= 0.25
            swung = guard.swung = guard.swung + 1
            length, opens, closes = STEPS[step]
            if attack and opens <= swung <= closes:
                guard.step, guard.swung = step + 1, 0
            elif swung >= length:
                guard.step = 0
        elif attack:
            guard.step, guard.swung = 1, 0
        guard.x += speed * DT
