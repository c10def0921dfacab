"""`explore`: a search from its question to its report."""

import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any, Literal

from tickwise.compiler.graph import Graph
from tickwise.data.files import FilePath
from tickwise.exploration.covering import write_scripts
from tickwise.exploration.findings import Findings
from tickwise.exploration.limitations import assumptions
from tickwise.exploration.question import INBOX, OUTBOX, Question, ask
from tickwise.exploration.report import Exploration, Finding
from tickwise.exploration.search import Limits, Search
from tickwise.sim.rate import real_number

MAX_SECONDS = 45.0
MAX_GIGABYTES = 1.5
_NOT_IN_A_FILE_NAME = re.compile(r"[^\w-]+")


def explore(
    graph: Graph,
    *,
    always: str | Iterable[str] = (),
    goal: str | Iterable[str] = (),
    operators: Iterable[object] = (),
    left_out: Iterable[object] = (),
    fields: Mapping[str, Any] | None = None,
    ranges: Mapping[str, Any] | None = None,
    assume: str | Iterable[str] = (),
    never: str | Iterable[str] = (),
    events_per_tick: int | None = None,
    spawned: Iterable[Graph] = (),
    inbox: int = INBOX,
    outbox: int = OUTBOX,
    hz: float = 60,
    engine: Literal["python", "native"] = "python",
    max_seconds: float = MAX_SECONDS,
    max_memory: float = MAX_GIGABYTES,
    max_situations: int | None = None,
    recordings: FilePath | None = None,
    cover: FilePath | None = None,
    progress: Callable[[float, int], object] | None = None,
) -> Exploration:
    """Try every input that can make a difference to one actor, in every tick.

    It looks for a broken `always`, a fault, a dead end from which no `goal` state can be reached,
    and states that are never reached. `fields` are as for `spawn`. A range is `(low, high)` or a
    list of values. `spawned` has the graphs that logic spawns, and `left_out` the operators that
    only the game can run. `inbox` and `outbox` are as for `World.add`, and `max_memory` is in
    gigabytes.

    Recordings go to the folder `recordings`, or else to a new temporary one, and input scripts
    that take every transition to the folder `cover`. `progress(seconds, situations)` is called
    now and then.
    """
    most = {"max_seconds": max_seconds, "max_memory": max_memory, "max_situations": max_situations}
    for name, value in most.items():
        if value is not None and real_number(name, value) <= 0:
            raise ValueError(f"{name} must be above 0, not {value!r}")
    question = ask(
        graph,
        operators=operators,
        left_out=left_out,
        spawned=spawned,
        always=_texts(always),
        assume=_texts(assume),
        goals=_texts(goal),
        ranges=ranges,
        never=_texts(never),
        fields=fields,
        events_per_tick=events_per_tick,
        inbox=inbox,
        outbox=outbox,
        hz=hz,
    )
    limits = Limits(max_seconds, max_situations or math.inf, max_memory * 1e9)
    search = Search(question, engine, limits, wants_transitions=cover is not None)
    began = monotonic()
    search.run(progress)
    seconds = monotonic() - began

    @cache
    def folder() -> Path:
        path = Path(tempfile.mkdtemp(prefix="tickwise-") if recordings is None else recordings)
        path.mkdir(parents=True, exist_ok=True)
        return path

    stem = _NOT_IN_A_FILE_NAME.sub("_", Path(graph.file).stem or graph.name)[:100]
    findings = Findings(search, folder, stem)
    findings.add_runs()
    is_complete = not search.gaps.reasons
    if is_complete:
        findings.add_unreached()
    not_seen = () if is_complete else findings.unreached()
    scripts, not_scripted = ([], []) if cover is None else write_scripts(search, Path(cover), stem)
    return Exploration(
        graph.name,
        tuple(findings.found),
        tuple(search.gaps.reasons),
        tuple(assumptions(question, search.reads, search.layout)),
        tuple(_proved(question, search, findings.found)) if is_complete else (),
        search.situations.count,
        search.steps,
        seconds,
        tuple(findings.name_of(table, state.path) for table, state in not_seen),
        tuple(scripts),
        tuple(not_scripted),
    )


def _texts(given: str | Iterable[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else list(given)
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected a condition or a name as text, not {text!r}")
    return texts


def _proved(question: Question, search: Search, found: list[Finding]) -> Iterator[str]:
    kinds = {each.kind for each in found}
    ticks = "every tick" + " but the one that despawns the actor" * search.layout.messages.despawns
    for number, rule in enumerate(question.always):
        if number not in search.broken:
            yield f"`{rule.text}` holds after {ticks}"
    if "fault" not in kinds:
        yield "no tick faults"
    if question.goals and "dead-end" not in kinds:
        yield f"{' or '.join(goal.name for goal in question.goals)} can always be reached"
    if "unreached" not in kinds:
        yield "every state can be reached"
