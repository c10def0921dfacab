"""Importing the JSON of XState machines. test_against_xstate.py compares the two in bulk."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import tickwise as tw
from tests.cli.support import tickwise, write
from tests.interchange.support import Run, errors, machine
from tickwise.interchange import import_chart

DOOR = {
    "id": "Shop door",
    "initial": "shut",
    "context": {"coins": 0, "owner": "Ann"},
    "states": {
        "shut": {
            "on": {
                "pay": {"actions": [{"type": "pay", "params": {"amount": 2, "note": 'a "b"'}}]},
                "push": {
                    "target": "Wide open",
                    "guard": {"type": "has paid", "params": {"least": 2}},
                },
                "*": "jammed",
            }
        },
        "Wide open": {"after": {"SWING": {"target": "shut", "guard": "isClear"}}, "exit": "creak"},
        "jammed": {"type": "final"},
    },
}


def two(first, **more):
    return {"initial": "a", "states": {"a": first, "b": {}, "c": {}}, **more}


def test_named_guards_and_actions_get_stubs_that_only_need_their_bodies():
    outcome = tickwise("import", machine(DOOR), "-o", "door.yaml", "--stubs", "door_logic.py")
    assert (outcome.status, outcome.err.count("warning[logic-to-write]")) == (0, 5)
    assert tickwise("check", "door.yaml", "--logic", "door_logic.py").status == 0
    bodies = {
        "pay": "context.coins += amount",
        "creak": "context.coins = 0",
        "has_paid": "return context.coins >= least",
        "isClear": "return True",
    }
    text = Path("door_logic.py").read_text(encoding="utf-8")
    for name, body in bodies.items():
        head, tail = text.split(f"def {name}(")
        text = f"{head}def {name}({tail.replace('raise NotImplementedError', body, 1)}"
    logic = SimpleNamespace(**runpy.run_path(write("filled.py", text)))
    parts = [getattr(logic, name) for name in bodies]
    run = Run(tw.load("door.yaml", logic=parts), SWING=2.0)
    run.actor.send("pay")
    seen = run("push", 1.5, 0.5)
    assert (seen, run.context.coins) == (["Wide open", "Wide open", "shut"], 0)


def test_stubs_are_offered_and_never_overwrite_a_file():
    assert "--stubs FILE.py" in tickwise("import", machine(DOOR), "-o", "a.yaml").err
    assert "def has_paid(" in tickwise("import", "machine.json", "--json").json["stubs"]
    assert tickwise("import", "machine.json", "--stubs", write("mine.py", "# mine")).status == 2
    assert Path("mine.py").read_text() == "# mine"


def test_targets_are_siblings_children_or_ids():
    inner = {"initial": "x", "states": {"x": {"on": {"n": "y"}}, "y": {"on": {"n": "#m.b.x"}}}}
    other = {"initial": "y", "on": {"n": ".z\\.1"}, "states": {"x": {}, "y": {}, "z.1": {}}}
    config = {"id": "m", "initial": "a", "on": {"reset": ".a"}, "states": {"a": inner, "b": other}}
    run = Run(machine(config))
    assert run("n", "n", "n", "reset", "n", "reset") == ["y", "x", "z_1", "x", "y", "x"]
    assert run.actor.state() == "a.x"


def test_a_name_does_not_match_a_longer_one_that_the_machine_knows():
    config = two({"on": {"key": "b"}})
    config["states"]["b"] = {"on": {"key.*": "a", "key.up": "c"}}
    assert Run(machine(config))("key.up", "key", "key", "key", "key.up") == [*"ababc"]


def test_an_event_called_done_is_not_a_completion():
    inner = {"initial": "x", "on": {"done": "b"}, "states": {"x": {"type": "final"}}}
    assert Run(machine(two(inner)))(0, "done") == ["x", "b"]


def test_a_guarded_delay_is_tried_once():
    assign = {"type": "xstate.assign", "params": {"assignment": {"ok": True}}}
    first = {
        "after": {"1000": {"target": "b", "guard": "{{context.ok}}"}, "3000": "c"},
        "on": {"allow": {"actions": assign}},
    }
    assert Run(machine(two(first, context={"ok": False})))(1, "allow", 1, 1) == [*"aaac"]


@pytest.mark.parametrize("key", ["assignment", "params"])
def test_an_assignment_reads_the_old_values(key):
    assign = {"type": "xstate.assign", key: {"p": 5, "q": "{{context.p}}"}}
    context = Run(machine(two({"entry": assign}, context={"p": 1, "q": 0}))).context
    assert (context.p, context.q) == (5, 1)


def test_what_has_no_effect_or_changes_its_name_is_a_warning():
    chart = import_chart(machine(two({"meta": {"x": 1}, "on": {"Event 1": "b"}, "invoke": []})))
    assert [(it.location.line, it.message) for it in chart.diagnostics] == [
        (5, '"meta" is left out'),
        (9, '"Event 1" cannot name an event, so send "Event_1"'),
    ]


@pytest.mark.parametrize(
    ("config", "key", "message"),
    [
        (two({"invoke": {"src": "fetch"}}), "invoke", '"invoke" cannot be carried over'),
        (two({"on": {"e": {"cond": "ok"}}}), "cond", '"cond" cannot be carried over'),
        (two({}, context={"user": {"id": 1}}), "user", "not a number, a bool or text"),
        (two({}, context={"user": None}), "user", "not a number, a bool or text"),
        (two({"on": {"e": "gone"}}), "e", 'no state "gone"'),
        (two({"on": ["e"]}), "on", "this must be an object"),
        (two({"states": {"x": {}}}), "a", 'it has no "initial"'),
        (two({"entry": {"type": "xstate.sendTo"}}), "entry", "xstate.sendTo cannot"),
        (two({"entry": {"type": "xstate.assign"}}), "entry", 'has no "assignment"'),
        (two({"entry": {"type": "f", "params": {"p": [1]}}}), "p", "a constant number"),
        (two({"entry": {"type": "f", "params": {"p": 2**63}}}), "p", "a 64-bit int"),
        (two({"after": {"-5": "b"}}), "-5", "a delay is a number"),
        (two({"on": {"e": "b"}}, on={"e.x": ".c"}), "e", 'cannot pass "e.x" up'),
    ],
)
def test_what_cannot_be_carried_over_is_an_error_at_its_line(config, key, message):
    ((line, found),) = errors(machine(config))
    assert Path("machine.json").read_text().split("\n")[line - 1].lstrip().startswith(f'"{key}":')
    assert message in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("export const m = createMachine({states: {}})", "this is not JSON"),
        ('{"initial": "a", "states": {"a": {}, "a": {}}}', 'the key "a" is here twice'),
        (
            '{"states":\n {"a": NaN}}',
            "machine.json:2:8: error[not-importable]: NaN is not a finite",
        ),
        ('{"states": {"a": 1e999}}', "1e999 is not a finite number"),
        ('{"states": {"a": "\\ud800"}}', "cannot be read"),
        pytest.param('{"states":' * 5000, "nested more than", id="deep"),
    ],
)
def test_a_file_that_is_not_plain_json_is_refused(text, message):
    outcome = tickwise("import", write("machine.json", text))
    assert outcome.status == 1
    assert message in outcome.err
