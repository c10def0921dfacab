"""Expressions and statements. The input is one, which is tried in each place that takes it."""

import json

from fuzz import mutations, outcomes
from tests.compiler import kit

_SEEDS = (
    "0 < hp <= 10 and not seen or hit",
    "min(distance, reach * 2, -x) > pos[count] / 3",
    "(hp // 2 % 3 if mode == Mode.Fast else abs(small - 1)) ** 0.5",
    "bright(above=0.25, tag='a') and friend != 0",
    "max(seconds, progress) + dt",
    "hp += 1 if pos[-1] >= 1e3 else 0x10",
    "pos[mode] *= 2.5",
    "small = count - 9223372036854775807",
    "Move.aim[1] = reach",
    "emit(Damage(amount=hp, heat=x))",
    "signal(hit)",
    "pos[0]",
)
_WORDS = (
    "hp", "x", "pos", "pos[hp]", "small", "friend", "mode", "Mode.Slow", "hit", "count", "reach",
    "Move.speed", "Damage", "bright", "abs(hp)", "min", "emit", "seconds", "progress", "dt", "not",
    "and", "or", "if", "else", "in", "is", "lambda:", "await", "yield", "None", "True", "1j", "b''",
    "f'{x}'", "...", "+", "-", "*", "/", "//", "%", "**", "<<", "~", "=", "-=", ":=", "==", "<",
    ";", "(", ")", "[", "]", ",", "\\\n", "\n", "\uff48p", "-" * 60, "1_0", "(0 ** -1)", "(1 // 0)",
)  # fmt: skip
_PLACES = (
    "states: {A: {duration: 1s}, B: }\ntransitions: [{from: A, to: B, when: %s}]",
    "states: {A: {duration: 1s, on_update: %s}}",
    "states: {P: {select: weighted, states: {A: {score: %s}, B: {score: 1}}}}",
)
_BINDING = "states: {A: {logic: walk, config: {speed: %s}}}"

mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    return [text.encode() for text in _SEEDS]


def read(data: bytes) -> None:
    text = data.decode(errors="replace")
    bodies = [place % json.dumps(text) for place in _PLACES]
    bodies.append(_BINDING % json.dumps(f"${text}"))
    for body in bodies:
        report = kit.report(kit.tree(body))
        outcomes.check_report(report.ok, report.diagnostics)
        if report.graph:
            outcomes.run_graph(report.graph)
