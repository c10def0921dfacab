"""TICKWISE_EXPLORE_SEEDS=500 tries more graphs."""

import json
import math
import os
import random

import pytest

import tickwise as tw
from tests.exploration import logic
from tests.exploration.brute_force import BruteForce, TooLargeError, looks_of
from tests.exploration.graphs import Graphs
from tickwise.compiler import check_text
from tickwise.exploration.question import ask
from tickwise.exploration.search import Limits, Search
from tickwise.testing import explore

SEEDS = int(os.environ.get("TICKWISE_EXPLORE_SEEDS", "14"))
HZ = 10
CATALOG = tw.Catalog(logic)
# It reads the three counters, so that a search keeps their values.
READ_ALL = "n0 + n1 + m < 99"


def case(seed, is_slow):
    """The first graph of this seed that compiles and is small enough."""
    source = random.Random(seed)
    while True:
        made = Graphs(source, is_slow)
        text = json.dumps(made.asset())
        if not (graph := check_text(text, CATALOG).graph):
            continue
        # A script compares its clock with its state's, so brute force cannot wrap that.
        has_script = "pulse" in text or "listen" in text
        longest = None if has_script else 3.2 if is_slow else 0.5
        deepest = (130 if is_slow else 25) if has_script else None
        try:
            brute = BruteForce(graph, text, HZ, longest, 2, 20_000).run(deepest)
        except TooLargeError:
            continue
        return graph, made, brute, deepest or math.inf


def compare(seed, is_slow, folder, engine="python"):
    graph, made, brute, deepest = case(seed, is_slow)
    events = 2 if made.has_chart else None
    question = ask(graph, always=[READ_ALL], events_per_tick=events, hz=HZ)
    search = Search(question, engine, Limits(math.inf, 5_000, 1e8))
    search.run()
    assert search.gaps.is_exact, (search.gaps.reasons, graph.text)
    if search.gaps.reasons:
        assert "never stops" in str(search.gaps.reasons), graph.text
        deepest = min(deepest, search.depth)
    seen = {}
    for number, look in enumerate(
        looks_of(search.layout, search.situations.rows[: search.situations.count])
    ):
        if look not in seen:
            seen[look] = len(search.run_to(number))
    wanted = brute.seen | {brute.shown[brute.first]: 0}
    assert within(seen, deepest) == within(wanted, deepest), graph.text

    state, goal = (full_name(graph, made.pick(*made.paths)) for _ in range(2))
    value = made.pick(0, 1, 2)
    result = explore(
        graph,
        always=f"not (in_state({state}) and n0 == {value})",
        goal=goal,
        hz=HZ,
        events_per_tick=events,
        engine=engine,
        max_situations=5_000,
        recordings=folder,
    )
    assert all("never stops" in reason for reason in result.reasons), graph.text
    assert result.complete or search.gaps.reasons
    broken = (d for look, d in brute.seen.items() if state in look[0] and look[1] == value)
    expected = {"always": min(broken, default=None), "fault": brute.fault_depth}
    found = {each.kind: each.ticks for each in result.findings[::-1] if each.recording}
    if deepest == math.inf:
        expected["dead-end"] = brute.dead_end_depth(goal)
        reached = set().union(*(look[0] for look in wanted), *brute.entered.values())
        missed = {f"{t.name}.{s.path}" for t in graph.tables.layers for s in t.states} - reached
        outermost = {each for each in missed if each.rpartition(".")[0] not in missed}
        assert {
            ".".join(f.states[0]) for f in result.findings if f.kind == "unreached"
        } == outermost
    else:
        found.pop("dead-end", None)
    assert within(found, deepest) == within(expected, deepest), (graph.text, goal)
    for each in result.findings:
        if each.recording:
            assert tw.Recording(each.recording, CATALOG).verify() == each.ticks
    return search


def within(depths, deepest):
    return {key: depth for key, depth in depths.items() if depth is not None and depth <= deepest}


def full_name(graph, name):
    layer, leaf = name.split(".")
    (table,) = (each for each in graph.tables.layers if each.name == layer)
    return next(f"{layer}.{state.path}" for state in table.states if state.name == leaf)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_it_sees_what_brute_force_sees_and_as_soon(seed, tmp_path):
    compare(seed, False, tmp_path)


@pytest.mark.slow
def test_jumps_change_no_answer(tmp_path):
    searches = [compare(seed, True, tmp_path) for seed in range(SEEDS // 2)]
    assert any(search.jumps for search in searches)


def test_the_native_engine_gives_the_same(tmp_path):
    compare(3, False, tmp_path, "native")
