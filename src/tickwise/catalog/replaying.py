"""Finds the code that runs only when `tick.replaying` is false."""

import dis
from collections.abc import Container
from functools import lru_cache
from types import CodeType, FrameType

from tickwise.catalog.flow import NO_FALL_THROUGH


def is_skipped_by_replays(frame: FrameType | None, outermost: Container[CodeType]) -> bool:
    """Whether `frame`, or one of its callers inside any of `outermost`, stands in such code."""
    while frame and frame.f_code not in outermost:
        if "replaying" in frame.f_code.co_names and frame.f_lasti in _live_only(frame.f_code):
            return True
        frame = frame.f_back
    return False


@lru_cache(256)
def _live_only(code: CodeType) -> set[int]:
    return _reachable(code, replaying=False) - _reachable(code, replaying=True)


def _reachable(code: CodeType, replaying: bool) -> set[int]:
    """The offsets that can be reached without an exception, those of inline caches included."""
    instructions = list(dis.get_instructions(code))
    places = {each.offset: place for place, each in enumerate(instructions)}
    ends = [*(each.offset for each in instructions[1:]), len(code.co_code)]
    reached: set[int] = set()
    pending = [(0, False)]
    while pending:
        place, is_flag_on_top = pending.pop()
        this = instructions[place]
        if this.offset in reached:
            continue
        reached.update(range(this.offset, ends[place]))
        jumps, falls = this.opcode in dis.hasjrel, this.opname not in NO_FALL_THROUGH
        if is_flag_on_top and this.opname.endswith(("IF_TRUE", "IF_FALSE")):
            jumps = replaying == this.opname.endswith("TRUE")
            falls = not jumps
        is_flag = this.opname == "LOAD_ATTR" and this.argval == "replaying"
        is_kept = is_flag_on_top and this.opname in ("TO_BOOL", "EXTENDED_ARG")
        pending += [(place + 1, is_flag or is_kept)] * falls
        pending += [(places[this.argval], False)] if jumps else []
    return reached
