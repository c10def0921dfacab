"""A comment goes only with the element on whose line it stands."""

import difflib
import json
import re
from random import Random

import pytest

from tests.asset.support import COMMENTED
from tickwise.asset import Document

BOTH = ["hp > 10", "distance < 20"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("delete", "Run -> Idle"), ["-- {from: Run, to: Idle, on: attack}"]),
        (("set", "Idle", "on_enter.0", None), ["-- count += 1   # for the stats screen"]),
        (
            ("set", "Idle", "on_enter", "rage = 0"),
            [
                "-on_enter:",
                "-- count += 1   # for the stats screen",
                "-- rage = 0     # calm down",
                "+on_enter: rage = 0     # calm down",
            ],
        ),
        (("set", "Idle -> Walk", "when", {"any": BOTH}), ["+any:"]),
        (("set", "Walk -> Run", "rules.0", None), ["-- {when: hp < 50}       # scared"]),
        (("set", "Walk", "config.speed", None), ["-speed: 3.0  # tuned"]),
        (("undeclare", "hit"), ["-- hit     # from the sword"]),
    ],
)
def test_only_the_elements_own_lines_change(edit, expected):
    document = Document.loads(COMMENTED)
    getattr(document, edit[0])(*edit[1:])
    texts = ([line.strip() for line in text.splitlines()] for text in (COMMENTED, document.text))
    changes = [line[0] + line[2:] for line in difflib.ndiff(*texts) if line[0] in "+-"]
    assert sorted(changes) == sorted(expected)


def test_a_comment_in_brackets_stays_with_its_item():
    document = Document.loads("tickwise: 1\nsignals: [\n  a,  # A\n  b,  # B\n  c  # C\n]\n")
    document.set(None, "signals", ["b", "a"])
    assert document.text == "tickwise: 1\nsignals: [\n  b,  # B\n  a  # A\n]\n"


def test_a_hash_in_text_is_not_taken_for_a_comment():
    head = 'tickwise: 1\nname: "a # c"\nlayers:\n  m:\n    states:\n      A:\n'
    head += "        on_exit: |\n          x = 1  # code\n"
    document = Document.loads(head + "        on_enter:\n          # why\n          - y = 2\n")
    document.set("A", "on_enter", None)
    assert document.text == head + "# why\n"


GRAPH = {
    "tickwise": 1,
    "intents": {"hp": 1.0, "far": {"type": "float", "default": 2.0}},
    "signals": ["hit", "go"],
    "layers": {
        "main": {
            "states": {
                "A": {"on_enter": ["x = 1", "y = 2"], "on_exit": ["z = 3"]},
                "B": {"logic": "walk", "config": {"speed": 4.0, "reach": 5.0}},
                "G": {"states": {"C": {"duration": "6s"}}},
            },
            "transitions": [
                {"from": "A", "to": "B", "when": ["hp > 7", "far < 8"], "on": ["hit", "go"]},
                {"from": ["A", "B"], "to": "C", "when": {"all": ["hp > 9", {"any": ["far > 1"]}]}},
                {"from": "C", "to": "A", "rules": [{"when": "hp < 2"}, {"when": "hp < 3"}]},
            ],
        },
        "side": {"states": {"D": {}, "E": {}}, "transitions": [{"from": "D", "to": "E"}]},
    },
}
S, T = "layers.main.states", "layers.main.transitions"
# Each edit, and the elements that it removes.
EDITS = [
    (("delete", "main/A -> B"), [f"{T}.0"]),
    (("delete", "main/C -> A"), [f"{T}.2"]),
    (("delete", "side/D -> E"), ["layers.side.transitions.0"]),
    (("delete", "main/B"), [f"{S}.B", f"{T}.0", f"{T}.1.from.1"]),
    (("delete", "main/G"), [f"{S}.G", f"{T}.1", f"{T}.2"]),
    (("delete", "side"), ["layers.side"]),
    (("set", "main/A", "on_enter.0", None), [f"{S}.A.on_enter.0"]),
    (("set", "main/A", "on_enter", "y = 2"), [f"{S}.A.on_enter.0"]),
    (("set", "main/A", "on_enter", ["y = 2", "x = 1"]), []),
    (("set", "main/A", "on_exit.0", None), [f"{S}.A.on_exit"]),
    (("set", "main/A", "on_exit", "z = 3"), []),
    (("set", "main/B", "config.reach", None), [f"{S}.B.config.reach"]),
    (("set", "main/B", "config.speed", 9), []),
    (("set", "main/A -> B", "when", {"any": ["hp > 7", "far < 8"]}), []),
    (("set", "main/A -> B", "on", "go"), [f"{T}.0.on.0"]),
    (("set", "main/A -> C", "when", {"any": ["hp > 9", {"any": ["far > 1"]}]}), []),
    (("set", "main/A -> C", "when", {"all": ["hp > 9", "far > 1"]}), []),
    (("set", "main/A -> C", "when", {"all": [{"all": ["hp > 9"]}, {"any": ["far > 1"]}]}), []),
    (("set", "main/A -> C", "from", "B"), [f"{T}.1.from.0"]),
    (("set", "main/C -> A", "rules.1", None), [f"{T}.2.rules.1"]),
    (("declare", "intents", "far", 2.0), ["intents.far.type"]),
    (("undeclare", "hit"), ["signals.0"]),
    (("rename_field", "hp", "life"), []),
    (("rename", "main/A", "First"), []),
    (("reorder", "main/C -> A", 0), []),
    (("reorder", "main/G", 0), []),
    (("move", "main/C", "main"), []),
    (("move", "main/A", "main/B"), []),
    (("move", "side/E", "side/D"), []),
    (("duplicate", "main/A"), []),
    (("add_state", "main/B", "New"), []),
    (("add_transition", "side", "E", "D", 0), []),
]


def written(random, value, path=(), indent="", *, in_brackets=False):
    """The lines of a collection's entries, in a random style, with comments that name a path.

    `# at PATH` ends that element's line, and `# in PATH` has a line of its own inside it.
    """
    is_map = isinstance(value, dict)
    for number, (key, item) in enumerate(value.items() if is_map else enumerate(value)):
        here = (*path, str(key))
        if random.random() < 0.4:
            yield random.choice(["", "\n"]) + f"{indent}# in {'.'.join(path)} {number}"
        lead = indent + (f"{key}: " if is_map else "" if in_brackets else "- ")
        comma = "," if in_brackets and number < len(value) - 1 else ""
        remark = f"  # at {'.'.join(here)} 0" if random.random() < 0.7 else ""
        style = random.choice(["line", "brackets", *["block"] * 6])
        # A lone transition on the line of its key would give that line two owners.
        is_short = style == "line" and path[1:] and key != "transitions"
        if isinstance(item, str) and "<" in item and not in_brackets and style == "block":
            yield f"{lead}>-{remark}\n{indent}  {item}"
        elif not isinstance(item, dict | list) or not item or is_short:
            yield lead + json.dumps(item) + comma + remark
        elif in_brackets or style == "brackets":
            opening, closing = "{}" if isinstance(item, dict) else "[]"
            yield lead + opening + remark
            yield from written(random, item, here, indent + "  ", in_brackets=True)
            yield f"{indent} {closing}{comma}"
        else:
            yield lead.rstrip() + remark
            yield from written(random, item, here, indent + "  ")


def comments(text):
    return re.findall(r"# (at|in) (\S*) (\d+)", text)


@pytest.mark.parametrize(("edit", "removed"), EDITS, ids=str)
def test_a_comment_goes_only_with_the_element_on_whose_line_it_stands(edit, removed):
    for seed in range(10):
        text = "\n".join(written(Random(seed), GRAPH)) + "\n"
        document = Document.loads(text)
        getattr(document, edit[0])(*edit[1:])
        after = comments(document.text)
        assert len(after) == len(set(after)), seed
        for _, path, _ in set(comments(text)) - set(after):
            assert any(f"{path}.".startswith(f"{each}.") for each in removed), (seed, path)
