"""Gives logic whose `update` is an `async def` the plain callbacks that the engines run."""

import ast
from dataclasses import replace
from types import FunctionType
from typing import Any

from tickwise.catalog.problems import Problems
from tickwise.catalog.reach import owner_of
from tickwise.catalog.scripts import graph, outline
from tickwise.catalog.scripts.emitting import Emitter
from tickwise.catalog.scripts.frames import Cells, Frame
from tickwise.catalog.scripts.inference import attribute
from tickwise.catalog.scripts.kinds import NOTHING, Given, Items, Settings, enum_of, is_value
from tickwise.catalog.scripts.source import place_of
from tickwise.catalog.scripts.syntax import own_nodes
from tickwise.catalog.scripts.variables import Argument
from tickwise.catalog.specs import BlockSpec, Callback, Logic, Need, Requirement
from tickwise.data.fields import Field
from tickwise.data.introspection import signature_of
from tickwise.data.services import Result


def compile_script(logic: Logic) -> Logic:
    """Raises CompileError."""
    written, users_exit = logic.callback("update"), logic.callback("exit")
    assert written and isinstance(written.function, FunctionType)
    frame = Frame(written.function, _arguments(logic, written))
    cells = Cells(frame)
    script, emitter = cells.outline(_results(frame)), Emitter(cells)
    fields = tuple(Field(name, kind, kind.zero) for name, kind in cells.types.items())
    block = BlockSpec(outline.MEMORY, Need.MEMORY, fields)
    own = [replace(wanted, keyword_only=False) for wanted in written.requirements]
    own.append(Requirement(graph.MEMORY, Need.MEMORY, block, writes=True))
    inboxes = [Requirement(graph.inbox_name(each), Need.INBOX, each) for each in frame.events]
    callbacks = {each.role: each for each in logic.callbacks}
    callbacks["update"] = replace(
        written,
        function=emitter.function(frame, "resume"),
        requirements=(*own, Requirement(graph.NOW, Need.TIME), *inboxes),
    )
    if frame.has_cleanup:
        function = emitter.function(frame, "cancel")
        names = signature_of(function).parameters
        taken = tuple(wanted for wanted in own if wanted.name in names)
        cancel = Callback("exit", function, taken, is_method=len(names) > len(taken))
        callbacks["exit"] = _in_turn(cancel, users_exit) if users_exit else cancel
    return replace(logic, callbacks=tuple(callbacks.values()), script=script)


def _arguments(logic: Logic, written: Callback) -> dict[str, Argument]:
    settings = Settings(owner_of(logic.target) or object, "", logic.config, logic.config_groups)
    kinds = {
        each.name: attribute(settings, each.name)
        if each.need is Need.CONFIG
        else Given(each.need, each.block)
        for each in written.requirements
    }
    if written.is_method:
        kinds[written.function.__code__.co_varnames[0]] = settings
    return {name: Argument(kind, is_steady=True) for name, kind in kinds.items()}


def _results(frame: Frame) -> frozenset[str]:
    """The names of the results that the script can end with."""
    problems, results = Problems(), set[str]()
    nodes = (n for each in frame.family for n in own_nodes(*each.graph.definition.body))
    named = {
        node.attr if isinstance(node, ast.Attribute) else node.id
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Name)
    }
    both = {Result.SUCCEEDED.name, Result.FAILED.name}
    for finish, (kind, *_) in frame.variables.results.items():
        if kind == NOTHING:
            results.add(Result.SUCCEEDED.name)
        elif enum_of(kind) is Result:
            results |= both & named or both
        elif is_value(kind) or isinstance(kind, Items):
            message = f"{frame.function.__name__} returns a value that is not a script's result"
            hint = "return tw.SUCCEEDED, tw.FAILED or nothing"
            problems.add(place_of(frame.function, finish).diagnostic("bad-return", message, hint))
        else:
            results |= both
    problems.raise_any()
    return frozenset(results)


def _in_turn(first: Callback, second: Callback) -> Callback:
    """One callback that calls both. It is a method if either is."""
    is_method = first.is_method or second.is_method
    requirements: list[Requirement] = []
    calls = []
    for name, callback in (("first", first), ("second", second)):
        arguments = ["self"] * callback.is_method
        for wanted in callback.requirements:
            requirements.append(replace(wanted, name=f"{name}_{wanted.name}", keyword_only=False))
            arguments.append(f"{wanted.name}=" * wanted.keyword_only + requirements[-1].name)
        calls.append(f"{name}({', '.join(arguments)})")
    parameters = ["self"] * is_method + [wanted.name for wanted in requirements]
    source = f"def made(first, second):\n def exit({', '.join(parameters)}): {'; '.join(calls)}"
    made: dict[str, Any] = {}
    exec(f"{source}\n return exit", second.function.__globals__, made)
    both = made["made"](first.function, second.function)
    return Callback(first.role, both, tuple(requirements), is_method)
