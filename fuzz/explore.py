"""The options of `tickwise explore`. The input has one on each line, with its value."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import tickwise.cli.explore  # noqa: F401  # The command line imports it too late to be instrumented.
from fuzz import mutations
from tickwise.cli import main

_GRAPH = """
tickwise: 1
name: Quest
signals: [take]
intents: {far: 9.5, steps: 0, aim: {type: Vec2}, word: {type: str}, pair: {type: "int[2]"}}
context: {keys: 0, lit: false, bag: {type: int, up_to: 2}}
parameters: {reach: 2.0}
layers:
  hero:
    states: {Cell: , Hall: {on_enter: keys = 1, tags: [lobby]}, Out: }
    transitions:
      - {from: Cell, to: Hall, on: take, when: far < reach or word == 'open'}
      - {from: Hall, to: Out, after: 50ms, when: "steps > keys and aim.x > pair[0] and not lit"}
  door:
    kind: chart
    states: {Shut: , Open: {final: true}}
    transitions: [{from: Shut, to: Open, on: knock}]
"""
_SEEDS = (
    "--always keys < 2 and not (in_state(Out) and has_tag(lobby))\n--goal Out\n--hz 10",
    "--range far=0..10\n--range steps=1,2\n--range lit=false,true\n--goal door.Open",
    "--range aim=1 2\n--range word=open,shut\n--range pair=0 1\n--never knock",
    "--assume not (take and far > 3)\n--events-per-tick 1\n--set keys=2\n--set bag=[1, 2]",
    "--always len(bag) < 1 or word != 'open'\n--set reach=5\n--max-memory 0.5\n--max-seconds 5",
)
# The others name files and folders, which the input must not choose.
_OPTIONS = {line.split()[0] for seed in _SEEDS for line in seed.splitlines()}
_WORDS = (
    *sorted(_OPTIONS), "far", "steps", "aim", "aim.x", "word", "pair", "bag", "lit", "reach",
    "take", "knock", "Cell", "hero.*", "seconds", "random()", "1 // keys", "..", "=", ",", "nan",
)  # fmt: skip

mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    return [text.encode() for text in _SEEDS]


def read(data: bytes) -> None:
    Path("quest.yaml").write_text(_GRAPH)
    lines = (line.partition(" ") for line in data.decode(errors="replace").split("\n"))
    options = [f"{name}={value}" for name, _, value in lines if name in _OPTIONS]
    printed, status = StringIO(), None
    with redirect_stdout(printed), redirect_stderr(StringIO()):
        try:
            main(["explore", "quest.yaml", *options, "--max-situations=20", "--json"])
        except SystemExit as ended:
            status = ended.code or 0
    if status != 2:
        kinds = {each["kind"] for each in json.loads(printed.getvalue())["findings"]}
        assert status == bool(kinds - {"unreached"})
