"""Whatever is written, a check gives a report, and an error whenever it gives no graph."""

import random
import re

import pytest

from tests.compiler.kit import FIELDS, report, tree

RICH = tree(
    """
    evaluators: [{logic: regenerate, config: {rate: $count}}]
    initial: Root
    states:
      Root:
        select: utility
        states:
          A:
            score: hp * 2
            duration: 2s
            complete: all
            require: [bright(above=1), {any: [mode == Mode.Fast, seen]}]
            logic: Shoot
            config: {aim: {shots: 2}, pattern: [1], sound: pop, mode: Fast}
            tasks:
              - {logic: wait, config: {seconds: 100ms, spread: 0.01}}
              - {logic: wait_for, config: {on: [hit, Damage, ping]}}
              - {logic: wait_until, config: {condition: seconds > 2}}
              - {logic: hold, config: {lease: Bench, slot: 1}, background: true}
            on_enter: [hp -= 1, emit(ping), emit(Damage(amount=hp)), Move.speed = 3]
          B: {link: go, config: {speed: $reach, way: [1, 2]}}
    transitions:
      - {from: any, to: B.Two, on: Alarm, delay: 1s, after: 1s, priority: 1}
      - {from: Root.*, to: next, on: completed, window: {progress: [0, 1]}, rules: [{when: hit}]}
    """,
    FIELDS.replace("count: 0", "count: {type: int, default: 0, reduce: max, capacity: 2}")
    + """
events: [{event: Damage, intent: distance, adapter: threat}, {event: Alarm, signal: hit}]
subtrees:
  go:
    parameters: {speed: {type: float}, way: [0, 0]}
    states:
      One: {tasks: [{logic: walk, config: {speed: $speed}}]}
      Two: {id: two}
    transitions:
      - {from: One, to: succeeded, when: "speed > way[1]"}
""",
)
ODD = [
    "", "null", "[]", "{}", "[[]]", "{a: 1}", "true", "-1", "0", ".nan", ".inf", "9" * 400, "''",
    "$", "$$", "$pos", "$way", "any", "next", "A", "go", "Root.*", "hit", "pos", "Mode", "Move",
    "wait", "hold", "machine", "tree", "é", '"\\0"', '"\\ud800"', "a.b", "#x", "'#'", "bright",
    "(hp)", "'lambda: 1'", "0x" + "f" * 5000, "-hit", "None", "seconds", "failed",
]  # fmt: skip


@pytest.mark.slow
def test_any_word_may_be_replaced_by_anything():
    assert report(RICH).ok
    words = list(re.finditer(r"[\w$.*]+|\[[^\[\]]*\]|\{[^{}]*\}", RICH))
    words += re.finditer(r"[\w$.*]+", RICH)
    chance = random.Random(1)
    for _ in range(600):
        word, odd = chance.choice(words), chance.choice(ODD)
        found = report(RICH[: word.start()] + odd + RICH[word.end() :])
        assert found.ok == (not found.errors), (word, odd)
        assert all(each.location.line for each in found.diagnostics), (word, odd)
