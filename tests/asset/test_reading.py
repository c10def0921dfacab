import codecs
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.asset.support import GUARD, LIVED_IN, ids_in
from tests.codes import reported_in
from tickwise.asset import Declaration, Document, State, Task, Transition
from tickwise.asset.model import KEY
from tickwise.asset.nodes import MAX_DEPTH, parse, to_data
from tickwise.asset.reader import read_asset, read_file
from tickwise.asset.source import MAX_SIZE, Source

CODES = reported_in("asset")
HEAD = "tickwise: 1\nlayers:\n  main:\n"


def clean(text, file=""):
    asset, problems = read_asset(text, file)
    assert problems == []
    return asset


def data_of(text):
    return to_data(parse(Source(text)))


def test_the_model_says_what_the_file_does():
    asset = clean(LIVED_IN)
    assert asset.context == [Declaration("hp", None, 3), Declaration("rage", "float", 16)]
    legs, brain = asset.layers
    assert legs.states[2].states[0] == State(
        "Search", logic="walk", config={"speed": 1.5}, duration="3 s"
    )
    assert legs.transitions[1] == Transition(
        ["Calm.Idle", "Patrol"], "Search", when="distance < 20 and hp > 0"
    )
    assert brain.states[2] == State("12", id="007")
    assert asset.subtrees[0].kind == "tree"
    assert asset.subtrees[0].states[0].tasks == [Task("run", {"speed": "$pace"})]


def test_marks_point_at_the_text_inside_any_quotes():
    lines = LIVED_IN.splitlines()

    def marked(element, *path):
        line, column, length = element.marks[path]
        return lines[line - 1][column - 1 : column - 1 + length]

    legs = clean(LIVED_IN).layers[0]
    patrol = legs.states[1].states[1]
    assert marked(patrol) == "Patrol"
    assert marked(patrol, "config", "speed") == "1.50"
    assert marked(patrol, "config", "speed", KEY) == "speed"
    assert marked(legs.states[2].states[2]) == "Écoute"
    assert marked(legs.transitions[1], "from", 1) == "Patrol"
    assert marked(legs.transitions[1], "to") == "Search"
    assert marked(legs.transitions[1], "when") == "distance < 20"
    assert marked(legs.transitions[4], "when", "any", 1) == "rage > 2"


def test_scalars_are_yaml_1_2():
    text = "[on, Off, no, 010, 0o10, 0x10, 1e3, 1_000, 1:30, 2024-01-01, TRUE, ~, '1', !!str 2]"
    expected = ["on", "Off", "no", 10, 8, 16, 1e3, "1_000", "1:30", "2024-01-01", True, None]
    assert data_of(text) == [*expected, "1", "2"]


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + GUARD.encode(),
        "\ufeff" + GUARD,
        GUARD.encode("utf-16"),
        GUARD.encode("utf-16-le"),
        GUARD.encode("utf-16-be"),
        GUARD.encode("utf-32"),
        GUARD.replace("\n", "\r\n").encode(),
        GUARD.replace("\n", "\r").encode(),
        GUARD.replace("\n", " \n").rstrip(),
        "%YAML 1.2\n---\n" + GUARD + "---\n",
        json.dumps(data_of(GUARD), indent="\t"),
        json.dumps(data_of(GUARD), separators=(",", ":")),
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert clean(content) == clean(GUARD)
    document = Document.loads(content)
    document.set("locomotion/Patrol", "config.speed", 2.5)
    document.set("locomotion/Patrol", "config.speed", 1.5)
    assert document.to_bytes() == (content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize(
    "text",
    [
        '\t{\n\t\t"tickwise": 1,\n\t\t"layers": {"m": {"states": {"Idle": null}}}\n\t}\n\t\n',
        "tickwise: 1\r\n\t\r\nlayers:\r\n\t \t\r\n  m: {states: {Idle: }}\r\n\t",
    ],
)
def test_tabs_may_lay_out_json_and_stand_on_blank_lines(text):
    source = Source(text)
    assert to_data(parse(source)) == {"tickwise": 1, "layers": {"m": {"states": {"Idle": None}}}}
    assert source.diagnostics == []


def test_json_may_spell_a_character_as_a_surrogate_pair():
    assert clean(json.dumps({"tickwise": 1, "name": '🦊 "\\ud83e'})).name == '🦊 "\\ud83e'


def test_the_parser_written_in_python_gives_the_same_model(monkeypatch):
    expected = clean(LIVED_IN)
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert clean(LIVED_IN) == expected


def test_a_graph_with_no_name_takes_that_of_its_file():
    assert clean("tickwise: 1", "ai/orc.yaml").name == "orc"
    assert clean("tickwise: 1").name == "Graph"


FAULTS = [
    ("bad-encoding", b"tickwise: 1\nname: Caf\xe9\n", 2, 10, "UTF-8"),
    ("bad-encoding", "tickwise: 1\nname: a\x00\n", 2, 8, "U+0000"),
    ("bad-encoding", "tickwise: 1\n# a note\u2028name: Orc\n", 2, 9, "U+2028"),
    ("bad-encoding", 'tickwise: 1\nname: "a\u2029b"\n', 2, 9, "\\u2029 inside"),
    ("bad-encoding", "tickwise: 1\x85name: Orc\n", 1, 12, "hidden line break"),
    ("yaml-syntax", HEAD + "\tstates:\n", 4, 1, "a tab"),
    ("yaml-syntax", HEAD + "    kind: tree\n    \tstates:\n", 5, 5, "a tab"),
    ("yaml-syntax", HEAD + "    transitions: [{from: *, to: A}]\n", 4, 26, '"any"'),
    ("yaml-syntax", HEAD + "    transitions:\n    - from: *\n", 5, 13, 'bare "*"'),
    ("yaml-syntax", HEAD + "    states: {Idle:, Chase:}\n", 4, 18, "a space after the colon"),
    ("yaml-syntax", HEAD + "    states: {Idle:{}}\n", 4, 18, "a space after the colon"),
    ("yaml-syntax", HEAD + "    states: &my.base {Idle: }\n", 4, 16, "name of an anchor"),
    ("yaml-syntax", HEAD + "    states: &état {Idle: }\n", 4, 14, "name of an anchor"),
    ("yaml-syntax", HEAD + "    transitions: [{when: !dead}]\n", 4, 26, 'write "not"'),
    ("yaml-syntax", '{\n"name": "a // b", // why\n"tickwise": 1}', 2, 19, 'with "#"'),
    ("yaml-syntax", '/* why */\n{"tickwise": 1}', 1, 1, 'with "#"'),
    ("yaml-syntax", "tickwise: 1\nname: 'Orc\n", 2, 7, "never closed"),
    ("yaml-syntax", "tickwise: 1\nsignals: [a, b\nname: x\n", 3, 5, "line 2"),
    ("yaml-syntax", "tickwise: 1\n<<<<<<< ours\nname: x\n", 2, 1, "merge conflict"),
    ("yaml-syntax", "tickwise: 1\nname: !!python/name:os.getcwd\n", 2, 7, "tag"),
    ("yaml-syntax", "tickwise: 1\nname: &a [*a]\n", 2, 11, "anchor"),
    ("yaml-syntax", "tickwise: 1\n---\nname: x\n", 3, 1, "second"),
    ("yaml-syntax", "tickwise: 1\nname:\xa0Orc\nlayers:\n", 2, 6, "no-break space"),
    ("yaml-syntax", "```yaml\ntickwise: 1\n```\n", 1, 1, "Markdown"),
    ("too-large", "a: " + "[" * 300 + "]" * 300, 1, 3 + MAX_DEPTH, "nested"),
    ("unknown-version", "tickwise: 2\nnovelty: 1\n", 1, 11, "version 1"),
    ("unknown-version", "layers:\n", 1, 1, "tickwise: 1"),
    ("unknown-key", HEAD + "    states: {A: {logc: walk}}\n", 4, 18, '"logic"?'),
    ("unknown-key", HEAD + "    states: {A: {logic:walk}}\n", 4, 18, "space after the colon"),
    ("duplicate-key", HEAD + "    states:\n      A:\n      A:\n", 6, 7, "line 5"),
    ("missing-key", HEAD + "    transitions:\n      - {from: A}\n", 5, 9, '"to"'),
    ("missing-key", HEAD + "    transitions:\n      - {from: [], to: A}\n", 5, 9, '"from"'),
    ("wrong-shape", HEAD + "    states: [A, B]\n", 4, 13, '"Name:"'),
    ("wrong-shape", HEAD + "    transitions: {from: A, to: A, enabled: no}\n", 4, 44, "false"),
    ("wrong-shape", HEAD + "    transitions: {from: A, to: A, window: [0, 1]}\n", 4, 43, "start"),
    ("wrong-shape", "- tickwise\n", 1, 1, "tickwise: 1"),
]


@pytest.mark.parametrize(
    ("code", "text", "line", "column", "words"), FAULTS, ids=range(len(FAULTS))
)
def test_each_fault_is_named_at_its_place(code, text, line, column, words):
    (problem,) = read_asset(text, "a.yaml")[1]
    assert str(problem).startswith(f"a.yaml:{line}:{column}: error[{code}]")
    assert words in problem.message + problem.hint


def test_every_code_has_a_case():
    assert {case[0] for case in FAULTS} | {"unreadable-file"} == CODES


@pytest.mark.parametrize("name", ["missing.yaml", "."])
def test_a_file_that_cannot_be_read_is_a_diagnostic(tmp_path, name):
    asset, (problem,) = read_file(tmp_path / name)
    assert (asset, problem.code) == (None, "unreadable-file")
    assert problem.location.file == str(tmp_path / name)


def test_all_faults_come_at_once_with_their_ids_and_the_rest_of_the_model():
    text = GUARD.replace("logic: slow", "logc: slow").replace("after: 3s", "after: [3s]")
    asset, (shape, key) = read_asset(text)
    guard = Document.loads(GUARD)
    assert shape.location.transition == guard.id_of("locomotion/Patrol -> Idle")
    assert (key.location.graph, key.location.layer) == (guard.id, guard.id_of("weapon"))
    assert (key.location.state, key.location.field) == (guard.id_of("weapon/Swing"), "logc")
    assert [len(layer.transitions) for layer in asset.layers] == [11, 5]


@pytest.mark.parametrize(
    "text",
    [
        "#" * (MAX_SIZE + 1),
        "[" * 200_000,
        "- " * 200_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]",
    ],
    ids=["size", "flow depth", "block depth", "aliases", "depth by aliases", "text by aliases"],
)
def test_past_a_limit_a_file_is_refused(text):
    asset, (problem,) = read_asset(text)
    assert (asset, problem.code) == (None, "too-large")


def test_the_deepest_file_can_be_read_and_edited():
    levels = (MAX_DEPTH - 3) // 2
    text = HEAD + "    " + "{states: {A: " * levels + "{}" + "}}" * levels
    document = Document.loads(text)
    document.rename(document.layers[0].states[-1].id, "B")
    assert ids_in(document.text) == ids_in(text)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.integers(0, len(LIVED_IN)),
    st.integers(0, 12),
    st.sampled_from(["", "[]", "{}", ": ", "\n", "- ", "? ", "*slow", "~", '"', "!%C0%80 ", "<<"]),
)
def test_damage_is_reported_and_never_raised(at, length, patch):
    asset, problems = read_asset(LIVED_IN[:at] + patch + LIVED_IN[at + length :])
    assert asset or problems
    assert all(problem.code in CODES and str(problem) for problem in problems)
