import copy
import dataclasses
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from pathlib import Path

import pytest

import tickwise as tw
from tests.compiler.kit import LOGIC, layer, tree
from tickwise.asset.reader import read_asset
from tickwise.compiler.cache import MAX_ENTRIES, Cache, Entry
from tickwise.compiler.graph import Report

TEXT = layer("""
    states:
      Idle: {duration: 1s, on_enter: hp = 1}
      Run: {logic: walk, config: {speed: 2.0}}
    transitions:
      - {from: Idle, to: Run, after: 500ms, when: distance < 20.0}
      - {from: Run, to: Idle, on: hit}
""")
TEXT += "  arms: {states: {Down: }}\n"


def fingerprint(text):
    return tw.loads(text, LOGIC).fingerprint


@pytest.mark.parametrize(
    "same",
    [
        "# A comment\n" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("500ms", "0.5").replace("1s", "1000 ms"),
        TEXT.replace("distance < 20.0", "'(distance<20)'").replace("speed: 2.0", "speed: 2"),
        TEXT.replace("walk", "stroll"),
        TEXT.replace("Run: {", "Run: {id: Dash, ").replace("Run", "Jog").replace("Dash", "Run"),
        TEXT.replace("  main:\n", "  legs:\n    id: main\n"),
        TEXT.replace("name: Test", "name: Other\nid: Test"),
        TEXT + "layout: {version: 1, main: {Idle: [1, 2]}}",
    ],
)
def test_the_fingerprint_ignores_spelling(same):
    assert fingerprint(same) == fingerprint(TEXT)


def test_the_fingerprint_follows_meaning():
    edits = [
        ("500ms", "501ms"), ("< 20", "<= 20"), ("speed: 2", "speed: 3"), ("Run", "Jog"),
        ("hp = 1", "hp = 2"), ("100.0", "99.0"), ("machine", "tree"), ("on: hit", "on: Alarm"),
    ]  # fmt: skip
    arms = "  arms: {states: {Down: }}\n"
    reordered = TEXT.removesuffix(arms).replace("layers:\n", "layers:\n" + arms)
    texts = [TEXT, reordered, *(TEXT.replace(*edit) for edit in edits)]
    assert len(set(map(fingerprint, texts))) == len(texts)


def test_the_fingerprint_is_the_same_in_another_process():
    code = "from tests.compiler.test_graph import *; print(fingerprint(TEXT))"
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        text=True,
    )
    assert output.strip() == fingerprint(TEXT)


def test_a_graph_is_deeply_immutable_and_pickles():
    def visit(value):
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            assert value.__dataclass_params__.frozen
            value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
        if isinstance(value, tuple):
            for item in value:
                visit(item)
        else:
            assert isinstance(value, int | float | str | Enum | None) or callable(value)

    graph = tw.loads(tree("states: {A: {tasks: {logic: hold, config: {lease: Bench}}}}"), LOGIC)
    visit(graph)
    clone = pickle.loads(pickle.dumps(graph))
    assert (clone.tables, clone.manifests) == (graph.tables, graph.manifests)
    assert copy.deepcopy(graph) is graph


def test_a_graph_shows_itself():
    graph = tw.loads(TEXT, LOGIC)
    assert repr(graph).endswith("machine main (2 states), machine arms (1 state)>")
    assert graph.text == TEXT
    assert "Idle" in graph._repr_svg_()
    compile(graph.source(), "<step>", "exec")


def test_the_cache_gives_the_same_object_and_never_stale_lines():
    assert tw.loads(TEXT, LOGIC) is tw.loads(TEXT, [LOGIC])
    broken = TEXT.replace("to: Run", "to: Rnu")
    lines = []
    for text in (broken, broken, "\n" + broken):
        with pytest.raises(tw.CompileError) as caught:
            tw.loads(text, LOGIC)
        lines.append(caught.value.diagnostics[0].location.line)
    assert lines == [14, 14, 15]


def test_the_cache_keeps_a_failure_but_not_an_exception():
    def interrupted():
        raise KeyboardInterrupt

    cache, failure = Cache(), Entry(Report(None, ()), LOGIC, 0)
    with pytest.raises(KeyboardInterrupt):
        cache.report("text", LOGIC, interrupted)
    assert cache.report("text", LOGIC, lambda: failure) is failure.report
    assert cache.report("text", LOGIC, lambda: pytest.fail("compiled again")) is failure.report


def test_compiling_calls_no_logic():
    calls = []

    @tw.state
    class Rest:
        depth: int = 1

        def __post_init__(self):
            calls.append("made")

        def update(self) -> None:
            calls.append("update")

    @tw.condition
    def tired(above: int = 0) -> bool:
        calls.append("tired")
        return True

    states = "states: {A: {logic: Rest, config: {depth: 2}}}"
    tw.loads(layer(states + "\ntransitions: [{from: A, to: A, when: tired()}]"), [Rest, tired])
    assert calls == []


def test_the_cache_tells_equal_logic_apart():
    def make():
        @tw.state
        def rest() -> None:
            pass

        return rest

    for rest in (make(), make()):
        graph = tw.loads(layer("states: {A: {logic: rest}}"), rest)
        assert graph.tables.layers[0].states[0].logic.logic.target is rest


def test_the_cache_is_bounded_and_threads_get_one_graph():
    first = tw.loads(layer("states: {First: }"))
    for number in range(MAX_ENTRIES):
        tw.loads(layer(f"states: {{S{number}: }}"))
    with ThreadPoolExecutor(8) as pool:
        graphs = list(pool.map(tw.loads, [layer("states: {First: }")] * 32))
    assert graphs[0] is not first
    assert all(graph is graphs[0] for graph in graphs)


def test_an_asset_changed_in_code_compiles_afresh_with_matching_text():
    model, _ = read_asset(TEXT)
    before = tw.load(model, LOGIC)
    assert before.text == TEXT
    model.layers[0].states[1].config["speed"] = 9.0
    after = tw.load(model, LOGIC)
    assert before.fingerprint != after.fingerprint == fingerprint(after.text)
    assert before.tables.layers[0].states[1].logic.config == (("speed", 2.0),)


def test_the_fingerprint_ignores_how_an_accent_is_encoded():
    composed, decomposed = (TEXT.replace("Run", name) for name in ("Caf\u00e9", "Cafe\u0301"))
    assert fingerprint(composed) == fingerprint(decomposed)
