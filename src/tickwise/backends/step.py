"""The one step generator: tables in, Python source and the meaning of its names out."""

import linecache
import math
import weakref
from collections.abc import Mapping
from hashlib import blake2b
from types import CodeType
from typing import Any

from tickwise.backends.emitter import Emitter
from tickwise.codegen import library, primitives
from tickwise.codegen.lowering.context import Lowering
from tickwise.codegen.lowering.loops import Passes
from tickwise.layout.row import Layout

_CALLED = (
    library.check_inbox, library.check_progress, library.checked_score,
    library.exit_reason, library.note, library.release, library.reserve, library.shared_depth,
    library.stands_still, library.take_best, library.take_by_chance, library.tick_at,
    primitives.fail, primitives.result_code,
)  # fmt: skip
# What any generated module may use, whatever its graph.
BUILT_IN: Mapping[str, Any] = {function.__name__: function for function in _CALLED} | {
    "power": math.pow,
    "inf": math.inf,
    "nan": math.nan,
}
# The generated modules whose lines are in `linecache`.
_listed: dict[str, weakref.ref[CodeType]] = {}


class Step:
    """Generated code for CPython, for Numba, or for CPython with tracing."""

    def __init__(
        self,
        layout: Layout,
        instances: Mapping[int, object],
        *,
        native: bool = False,
        traced: bool = False,
    ) -> None:
        lowering = Lowering(layout, native, traced)
        passes = Passes(lowering, instances)
        passes.define_all()
        lowering.workspace.record.pack()
        self.layout = layout
        self.frame = lowering.frame
        self.workspace = lowering.workspace
        self.symbols = lowering.symbols
        self.sites = tuple(lowering.sites)
        self.sifted = lowering.sifted
        self.passes = tuple(passes.names)
        self.source = Emitter(self.symbols.tabulator, native).module(lowering.functions)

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
