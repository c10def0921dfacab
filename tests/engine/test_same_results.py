"""Python that both engines accept gives the same result, or a diagnostic at its line."""

import linecache
import os

import pytest

from tests.engine.programs import compare, generate, inputs, module_of, outcomes

pytestmark = pytest.mark.native

# Each ends by showing a value. None of them may warn.
EVERYDAY = [
    "show(out, -max(0, x))",
    "show(out, math.atan2(-max(0, x), -1.0))",
    "push = x if x > 0 else 0\nshow(out, math.copysign(1.0, -push) * clamp(y))",
    "show(out, DRAG * n)",
    "show(out, (x < LIMITS[0]) + (x < LIMITS[1]))",
    "show(out, ~(n > 0) + ~(x < LIMITS[0]))",
    "first, _, last = LIMITS\nshow(out, (x < first) + (x < last))",
    "show(out, SPEEDS[Mode.RUN] + SPEEDS[Mode(n % 3)] * MIXED[m % 3])",
    "if (gap := x - 1.0) < 0:\n    show(out, gap)",
    "total = 0\nfor point in ():\n    total += point\nshow(out, total + sum(()))",
    "show(out, math.hypot(x, y) + math.hypot(x, y, n))",
    "show(out, round(x, n % 6 - 2) + round(max(n, y), ndigits=1))",
    "show(out, min(Mode.RUN, n) if Mode(m % 3) else -1)",
    "best = None\nfor w in SPEEDS:\n    if w < x and (best is None or w > best):\n"
    "        best = w\nshow(out, best if best else 0)",
    "found = [w * x for w in SPEEDS if w < y]\nfound.append(y)\n"
    "show(out, sum(found) + max(found) + found[-1] + len(found))",
    "out.trail = np.array([x, y, 2.0])\nout.counts = [n, m, True]\nshow(out, x in out.trail)",
    "for a, b in zip(out.trail, SPEEDS, strict=True):\n    x += a * b\nshow(out, x)",
    "f, e = math.frexp(x)\nshow(out, math.ldexp(f, e + n) + math.cbrt(y))",
    "show(out, (n, x) < (m, y) or (x > y) is True)",
]
# These fault in CPython for many inputs, or are too large for 64 bits.
AWKWARD = [
    "if x > 0:\n    speed = 5.0\nshow(out, speed)",
    "for k in range(n % 4):\n    if x > k:\n        best = k\nshow(out, best)",
    "for k in range(2):\n    if k or n > 0:\n        y = last\n    last = k\nshow(out, y)",
    "unused = 1 / x\nshow(out, len([w for w in SPEEDS]))",
    "try:\n    n = n * n * n\n    x = 1 / x\nexcept Exception:\n    n = 5\n"
    "finally:\n    y += 1\nshow(out, n % 1000 + y)",
    "if n > 2:\n    raise KeyError(f'{n} is too many')\nshow(out, n)",
    "show(out, (n == x) + 2 * (n > x) + 4 * (float(n) == n))",
    "show(out, n if m > 0 else x)",
    "show(out, -n + abs(m))",
    "show(out, divmod(n, m)[0] + sum((n, m, n)))",
    "show(out, len(range(n, m)))",
    "show(out, TILES[n % 3] * m)",
    "show(out, n ** (m % 70 - 3))",
    "show(out, math.gamma(x) + math.lgamma(y))",
    "show(out, SPEEDS[x < LIMITS[0]])",
    "out.counts[0] = x < LIMITS[0]",
    "out.mode = n",
    "out.mode = Mode(n)",
    "out.trail = (x, y)",
]


def test_everyday_code_is_the_same_and_stays_native(tmp_path):
    assert compare(EVERYDAY, tmp_path, inputs(600)[:300]) == ({}, 1.0, 1.0)
    assert compare(EVERYDAY, tmp_path, inputs(600)[300:])[0] == {}


def test_awkward_code_is_the_same(tmp_path):
    differences, native, sound = compare(AWKWARD, tmp_path, inputs(300))
    assert differences == {}
    assert 0.25 < native < sound < 0.75


@pytest.mark.parametrize("seed", range(int(os.environ.get("TICKWISE_PROGRAM_SEEDS", 1))))
def test_generated_programs_are_the_same(tmp_path, seed):
    programs = [generate(seed * 16 + number) for number in range(16)]
    differences, native, sound = compare(programs, tmp_path, inputs(80, seed))
    assert differences == {}
    # CPython's taking every row over would also make them the same.
    assert native > 0.7 * sound > 0.2


DOUBTFUL = [
    "show(out, np.exp(x))",
    "show(out, (LIMITS * x)[0])",
    "show(out, THIN.sum())",
    "show(out, round(LIMITS[0] * x, 1))",
    "show(out, [0, x][0])",
    "show(out, {1: x}[1])",
    "show(out, isinstance(max(0, x), int))",
    "show(out, n is m)",
    "show(out, (lambda: x)())",
    "if n > 0: program_9(out, x, y, n - 1, m)",
]


def test_all_else_that_numba_accepts_is_a_warning_at_its_line(tmp_path):
    module = module_of(DOUBTFUL, tmp_path)
    with pytest.warns(RuntimeWarning, match="may differ between the engines") as heard:
        outcomes(module, [(0, 1.0, 1.0, 1, 1)], "native")
    lines = [linecache.getline(each.filename, each.lineno).strip() for each in heard]
    assert sorted(lines) == sorted(DOUBTFUL)
