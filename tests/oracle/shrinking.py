"""Makes a failing case as small as it can be.

A case is plain data, and any part of it can be left out. So it shrinks by its own structure, which
Hypothesis cannot see in a stream of random choices.
"""

import os
import time

# For each of Hypothesis's failures, and for all of the oracle's in one process.
SHRINKING_SECONDS = float(os.environ.get("TICKWISE_SHRINKING_SECONDS", 30))


class Budget:
    """One mistake in the engine fails hundreds of cases, and a few small ones are enough."""

    def __init__(self, seconds):
        self._left = seconds

    def limited(self, fails):
        """Like `fails`, until the time is used up. Then it accepts no further candidate."""

        def fails_in_time(case):
            began = time.monotonic()
            result = self._left > 0 and fails(case)
            self._left -= time.monotonic() - began
            return result

        return fails_in_time


def shrink(case, fails, attempts):
    """The smallest case that was found to fail, within so many calls of `fails`.

    The ticks go first, since they shrink without compiling anything.
    """
    left = attempts

    def still_fails(candidate):
        nonlocal left
        left -= 1
        return left >= 0 and fails(candidate)

    def shrink_part(case, key):
        return case | {key: _reduce(case[key], lambda part: still_fails(case | {key: part}))}

    while True:
        before = case
        for key in ("ticks", "bystanders", "actors", "operators", "asset"):
            case = shrink_part(case, key)
        if case == before:
            return case


def _reduce(value, fails):
    """Lowers a count. Leaves out runs of a list's or a dict's items, and then reduces the rest."""
    if type(value) is int:
        return next((less for less in range(min(value, 4)) if fails(less)), value)
    if not isinstance(value, list | dict):
        return value
    is_dict = isinstance(value, dict)
    items = list(value.items() if is_dict else enumerate(value))

    def build(items):
        return dict(items) if is_dict else [item for _, item in items]

    run = len(items)
    while run:
        for start in reversed(range(0, len(items), run)):
            fewer = items[:start] + items[start + run :]
            if fails(build(fewer)):
                items = fewer
        run //= 2
    for place, (key, item) in enumerate(items):
        if isinstance(item, list | dict):

            def fails_with(part, place=place, key=key):
                return fails(build([*items[:place], (key, part), *items[place + 1 :]]))

            items[place] = key, _reduce(item, fails_with)
    return build(items)
