"""The new field types in the script files and options of the command line."""

import pytest

from tests.cli.support import tickwise, write
from tests.values import courier

ASSET = """
tickwise: 1
name: Post
intents: {heard: {type: Parcel}}
context:
  pos: {type: Vec2}
  route: {type: Vec2, up_to: 4}
  name: {type: str}
  tags: {type: str, up_to: 3}
  last: {type: Parcel}
events: [{event: Handed, intent: heard, field: parcel}]
layers: {main: {states: {Idle: {on_update: last = heard}}}}
"""
LOGIC = ("--logic", courier.__name__)
SCRIPTS = {
    "input.yaml": """
- {tick: 1, pos: [1, -2], route: [[0, 0], {y: 3}], name: 007, tags: [no, "a, b"]}
- {tick: 2, heard: {label: x, grade: RUSH}}
""",
    "input.csv": '''tick,pos,route,name,tags,heard
1,1 -2,"[[0, 0], [0, 3]]",007,"no, ""a, b""",
2,,,,,"{label: x, grade: RUSH}"
''',
    "events.yaml": """
- {tick: 1, pos: 1 -2, route: [[0, 0], [0, 3]], name: "007", tags: [no, "a, b"]}
- {tick: 2, events: [{Handed: {parcel: [x, [1, 1], 2, Grade.RUSH, 0], at: [1, 1]}}]}
""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("post.yaml", ASSET)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_sets_them(name):
    script = write(name, SCRIPTS[name])
    options = ["--script", script, "--ticks", 2, "--actors", 2, "--json"]
    done = tickwise("run", "post.yaml", *LOGIC, *options)
    assert (done.status, done.err) == (0, "")
    expected = {"pos": [1, -2], "route": [[0, 0], [0, 3]], "name": "007", "tags": ["no", "a, b"]}
    expected["last"] = ["x", [1, 1], 2, "RUSH", 0]
    assert {key: done.json["context"][key] for key in expected} == expected


def test_options_set_them_and_a_mistake_is_named():
    options = ["--set", "pos=3,4", "--set", "name=a=b", "--set", "route=[[1, 1]]", "--ticks", 1]
    done = tickwise("run", "post.yaml", *LOGIC, *options, "--actors", 2)
    shown = " ".join(done.out.split())
    for line in ("pos [3, 4]", "name a=b", "route [[1, 1]]", "last (label , to [1, 1], weight 2,"):
        assert line in shown
    done = tickwise("run", "post.yaml", *LOGIC, "--script", write("s.yaml", "1: {pos: [1, 2, 3]}"))
    assert 'bad value for "pos": expected Vec2, which has 2 values (x, y), got 3' in done.err


def test_synctest_makes_up_intents_of_every_type():
    write("courier.yaml", courier.TEXT)
    done = tickwise("synctest", "courier.yaml", *LOGIC, "--ticks", 40)
    assert done.status == 0, done.err
