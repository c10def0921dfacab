"""A generated step as Python source, with all that is needed to run it."""

import linecache
import math
import weakref
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from types import CodeType
from typing import Any

from tickwise.backends.emitter import Module
from tickwise.catalog.texts import texts_of
from tickwise.codegen import library, neighbours, primitives
from tickwise.codegen.ir import Function
from tickwise.codegen.lowering.loops import Loops
from tickwise.layout.texts import holds_text

_CALLED = (
    library.check_inbox, library.check_progress, library.checked_score, library.common_depth,
    library.exit_reason, library.note, library.release, library.reserve, library.shared_depth,
    library.stands_still, library.take_best, library.take_by_chance, library.tick_at,
    library.bound_flicks, primitives.fail, primitives.received, primitives.result_code,
    neighbours.is_present, neighbours.record_of, neighbours.seen_by,
    primitives.fail_in_loop, primitives.fail_to_spawn, primitives.empty_journal, library.random,
)  # fmt: skip
# What any generated module may use, whatever its graph.
BUILT_IN: Mapping[str, Any] = {function.__name__: function for function in _CALLED} | {
    "power": math.pow,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "inf": math.inf,
    "nan": math.nan,
}
# The generated modules whose lines are in `linecache`.
_listed: dict[str, weakref.ref[CodeType]] = {}


class Step(Module):
    """Generated code for CPython or for Numba. `passes` names its loops over rows."""

    def __init__(self, loops: Loops, functions: Iterable[Function]) -> None:
        super().__init__(functions)
        lowering = loops.lowering
        lowering.workspace.record.pack()
        self.layout, self.frame, self.workspace = loops.layout, lowering.frame, lowering.workspace
        self.logic, self.posters = lowering.logic, lowering.posters
        self.spawners = lowering.spawners
        self.apart = tuple(lowering.apart)
        self.passes = tuple(loops.names)
        # The texts that its logic may store.
        self.texts: list[str] = []
        if holds_text(self.layout):
            events = self.layout.messages.emitted
            defaults = [f.type.present(f.default) for event in events for f in event.fields]
            given = (*self.constants.values(), *lowering.settings, *defaults)
            self.texts = texts_of(self.logic, given)

    def run_in(self, namespace: dict[str, Any]) -> None:
        """Define the passes there. While it lasts, tracebacks and pdb show their lines."""
        for name, module in list(_listed.items()):
            if module() is None:
                _listed.pop(name, None)
                linecache.cache.pop(name, None)
        name = f"<tickwise step {blake2b(self.source.encode(), digest_size=6).hexdigest()}>"
        known = _listed.get(name)
        code = (known and known()) or compile(self.source, name, "exec")
        namespace["__code__"], _listed[name] = code, weakref.ref(code)
        linecache.cache[name] = (len(self.source), None, self.source.splitlines(True), name)
        exec(code, namespace)
