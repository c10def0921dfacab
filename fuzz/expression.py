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
    "spot.move_towards(route[-1], 2).length() > sqrt(clamp(x, 0, 1)) and chance(0.5)",
    "name in ('a', 'b') or len(route) > floor(random() * 3) or in_state(B) or has_tag(far)",
    "route.append(spot * 2 + Vec2(x, round(1.5)))",
    "route.pop(0)",
    "name = 'b' if seconds(A) > 1 else name",
    "raise door.open",
    "send(ring, after=x + 1, id=bell)",
    "if hp > 1:\n  log('hp', hp, spot)\nelse:\n  cancel(bell)",
)
_WORDS = (
    "hp", "x", "pos", "pos[hp]", "small", "friend", "mode", "Mode.Slow", "hit", "count", "reach",
    "Move.speed", "Damage", "bright", "abs(hp)", "min", "emit", "seconds", "progress", "dt", "not",
    "and", "or", "if", "else", "in", "is", "lambda:", "await", "yield", "None", "True", "1j", "b''",
    "f'{x}'", "...", "+", "-", "*", "/", "//", "%", "**", "<<", "~", "=", "-=", ":=", "==", "<",
    ";", "(", ")", "[", "]", ",", "\\\n", "\n", "\uff48p", "-" * 60, "1_0", "(0 ** -1)", "(1 // 0)",
    "spot", "spot.x", "route", "route[0]", "name", "Vec3", "Vec2(1, 2)", "len", "int", "raise", "A",
)  # fmt: skip
_PLACES = (
    "states: {A: {duration: 1s, tags: far}, B: }\ntransitions: [{from: A, to: B, when: %s}]",
    "states: {A: {duration: 1s, on_update: %s}}",
    "states: {P: {select: weighted, states: {A: {score: %s}, B: {score: 1}}}}",
)
_BINDING = "states: {A: {logic: walk, config: {speed: %s}}}"
_CHART = "states: {A: {on_enter: %s}, B: }"
_FIELDS = kit.FIELDS.replace(
    "{seen:", "{spot: {type: Vec2}, route: {type: Vec2, up_to: 2}, name: {type: str}, seen:"
)

mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    return [text.encode() for text in _SEEDS]


def read(data: bytes) -> None:
    text = data.decode(errors="replace")
    assets = [kit.tree(place % json.dumps(text), _FIELDS) for place in _PLACES]
    assets.append(kit.tree(_BINDING % json.dumps(f"${text}"), _FIELDS))
    assets.append(kit.layer(_CHART % json.dumps(text), "chart", _FIELDS))
    for asset in assets:
        report = kit.report(asset)
        outcomes.check_report(report.ok, report.diagnostics)
        if report.graph:
            outcomes.run_graph(report.graph)
