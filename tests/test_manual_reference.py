"""Holds docs/reference.md and docs/cli.md to the code: all that is public is there, and is true."""

import ast
import enum
import inspect
import re
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

import tickwise as tw
from tests.cli.support import tickwise
from tickwise.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGE = (DOCS / "reference.md").read_text(encoding="utf-8")
DECORATORS = re.findall(r"`@(\w+)`", PAGE)
# What the manual's variables stand for.
HANDLES = {"tw": "", "world": "World", "population": "Population", "actor": "Actor"}
# Where the classes under each heading of "What methods return" live.
HOMES = {
    "Manifests": "tickwise.compiler.manifests",
    "Leases": "tickwise.api.leases",
    "Migration": "tickwise.persist.migration.report",
    "Debugger": "tickwise.editor.debugger.live",
    "Parts of a trace": "tickwise.inspect.records",
}
# Members with no underscore that only Tickwise's own packages use, by the class that has them.
INTERNAL = {
    "AnimatorBridge": "update check restore",
    "Animator": "controller state_row row_source",
    "Attempt": "index",
    "Box": "regions",
    "Catalog": "logic blocks enums broken unmarked digest members find of_kind block blocks_of",
    "Collector": "before_tick after_tick jumped",
    "Controller": (
        "parameters clips layers indices kinds layout text tables clip_with layer_numbers"
    ),
    "Debugger": "finish",
    "Document": "comments moves",
    "Element": "marks",
    "Exploration": "summary",
    "Fault": "of",
    "Graph": "tables bundle logic_labels class_homes",
    "History": "base restore",
    "LayerInfo": "starts",
    "MissingExtraError": "of",
    "Parent": "initials",
    "Recorder": "before_tick after_tick jumped",
    "Recording": "follow",
    "StateInfo": "starts",
    "Transition": "targets",
    "Watcher": "before_tick after_tick jumped",
    "World": "update step run pause suspended time_scale",
}
# What the page says once for a whole family of classes.
SAID_ONCE = {"Record": "as_dict to_json"}


def read_reference():
    """For each module, its names; for each name, what is written of it and of its members."""
    modules = {}
    for line in PAGE.splitlines():
        if heading := re.fullmatch(r"## `(.*)`|### (.*)", line):
            if module := heading[1] or HOMES.get(heading[2]):
                names = modules[module] = {}
        elif line.startswith("| `"):
            for name, signature in re.findall(r"`@?([.\w]+)(\(.*?\))?`", line.split(" | ")[0]):
                if name.startswith("."):
                    names[next(reversed(names))][1][name[1:]] = signature
                else:
                    assert name not in names, f"{name} is listed twice"
                    names[name] = signature, {}
    return modules


REFERENCE = read_reference()


def signature_of(function):
    """As the page writes it: with no `self` and no annotations, and `...` for a sentinel."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return re.sub(r"<object object at \w+>", "...", str(inspect.Signature(parameters)))


def own_members(cls):
    names = {*vars(cls), *vars(cls).get("__annotations__", ())}
    if "__init__" in vars(cls) and inspect.isfunction(cls.__init__):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls)))):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
                names |= {node.attr} if isinstance(node.ctx, ast.Store) else set()
    hidden = f"{INTERNAL.get(cls.__name__, '')} {SAID_ONCE.get(cls.__name__, '')}".split()
    return {name for name in names if not name.startswith("_")} - set(hidden)


def members_of(cls):
    """Its public members, but for those of a base that has its own entry."""
    if issubclass(cls, enum.Enum):
        return set(cls.__members__)
    listed = [getattr(tw, name) for name in tw.__all__ if getattr(tw, name) is not cls]
    bases = [each for each in cls.__mro__ if each.__module__.startswith("tickwise")]
    return set().union(*(own_members(each) for each in bases if each not in listed))


@pytest.mark.parametrize("module", [name for name in REFERENCE if name not in HOMES.values()])
def test_it_lists_what_the_module_exports(module):
    assert set(REFERENCE[module]) == set(import_module(module).__all__)


# Assets name the contents of a module of logic, and nobody calls them.
@pytest.mark.parametrize("module", [name for name in REFERENCE if not name.endswith(".logic")])
def test_its_signatures_and_members_are_those_of_the_code(module):
    written, actual = {}, {}
    for name, (signature, members) in REFERENCE[module].items():
        thing = getattr(import_module(module), name)
        if name in DECORATORS:
            continue
        if inspect.isfunction(thing) or signature:
            makes = thing.__init__ if "__init__" in vars(thing) else thing
            written[name], actual[name] = signature, signature_of(makes)
        if inspect.isclass(thing):
            # A constructor's parameters stand for the attributes of the same names.
            arguments = set(re.findall(r"\w+", signature)) - set(members)
            written |= {f"{name}.{member}": text for member, text in members.items()}
            for member in members_of(thing) - arguments:
                found = getattr(thing, member, None)
                actual[f"{name}.{member}"] = signature_of(found) if inspect.isroutine(found) else ""
    assert written == actual


def test_the_other_pages_name_only_what_is_public():
    strays = []
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        text = page.read_text(encoding="utf-8")
        for handle, name in re.findall(rf"[`@ (\[]({'|'.join(HANDLES)})\.(\w+)(?<!\.py)", text):
            names = REFERENCE["tickwise"]
            if name not in (names[HANDLES[handle]][1] if HANDLES[handle] else names):
                strays.append(f"{page.name}: {handle}.{name}")
    assert strays == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_line_page_has_each_option_and_no_other(command):
    page = (DOCS / "cli.md").read_text(encoding="utf-8")
    section = page.partition(f"\n## {command}\n")[2].partition("\n## ")[0]
    usage = tickwise(command, "--help").out.partition("Options:")[2]
    options = set(re.findall(r"(?:^  |, |/ )(--[\w-]+)", usage, re.MULTILINE))
    named = set(re.findall(r"^\| `.*? \|", section, re.MULTILINE)) or [section]
    common = {"--help", "--json", "--logic"}
    assert set(re.findall(r"`(--[\w-]+)", " ".join(named))) - common == options - common
