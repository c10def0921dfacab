"""Chooses which generated functions are copied into their callers."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from llvmlite import ir

# How many instructions the copies of one function may add. LLVM's time grows faster than its input.
_MOST_ADDED = 2000
# About the size of a callback or of a function of the library, which are always copied.
_CALLEE_SIZE = 30


def mark_inlining(functions: Mapping[Any, bool]) -> None:
    """Each of LLVM's functions comes with whether it must stay a call of its own."""
    code = {f: [each for block in f.blocks for each in block.instructions] for f in functions}
    callees = {f: [i.callee for i in code[f] if isinstance(i, ir.CallInstr)] for f in functions}
    sites = Counter(callee for each in callees.values() for callee in each)

    @cache
    def added_by_a_call(callee: Any) -> int:
        if callee not in functions:
            return 0 if callee.name.startswith("llvm.") else _CALLEE_SIZE
        if functions[callee]:
            return 0
        size = len(code[callee]) + sum(map(added_by_a_call, callees[callee]))
        return size if (sites[callee] - 1) * size <= _MOST_ADDED else 0

    for function in functions:
        if added_by_a_call(function):
            function.attributes.add("alwaysinline")
        else:
            function.attributes.add("noinline")
            # Only through this does it reach the scratch memory.
            function.args[0].add_attribute("noalias")
