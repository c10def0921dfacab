"""SCXML documents."""

import runpy
from pathlib import Path
from types import ModuleType

import tickwise as tw
from fuzz import mutations, outcomes
from tests.interchange.test_export import RADIO
from tests.interchange.test_expressions import WRITTEN, chart
from tickwise.interchange import import_chart, scxml

_WORDS = (
    "state", "parallel", "final", "history", "initial", "transition", "onentry", "onexit", "if",
    "else", "elseif", "send", "raise", "cancel", "log", "assign", "data", "datamodel", "script",
    "target", "event", "cond", "expr", "id", "delayexpr", "eventexpr", "binding", "late",
    "internal", "tw:name", "done.state.Band", "completed", "any", "*", "Math.pow", "In",
    "&amp;&amp;", "&#10;",
)  # fmt: skip
mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    sums = [Path(chart(WRITTEN[start::6])).read_bytes() for start in range(6)]
    return [scxml(tw.loads(RADIO)).encode(), *sums]


def read(data: bytes, name: str = "input.scxml") -> None:
    Path(name).write_bytes(data)
    try:
        imported = import_chart(name)
    except tw.CompileError as error:
        outcomes.check_report(False, error.diagnostics)
        return
    outcomes.check_report(True, imported.diagnostics)
    if imported.stubs:
        Path("stubs.py").write_text(imported.stubs, encoding="utf-8")
        logic = ModuleType("stubs")
        vars(logic).update(runpy.run_path("stubs.py", run_name="stubs"))
        tw.loads(imported.text, logic)
        return
    graph = tw.loads(imported.text)
    outcomes.run_graph(graph)
    try:
        Path("again.scxml").write_text(scxml(graph), encoding="utf-8")
    except tw.CompileError as error:
        outcomes.check_report(False, error.diagnostics)
    else:
        import_chart("again.scxml")
