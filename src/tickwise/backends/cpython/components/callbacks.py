"""Makes the copy of a callback, if it has vectors and its source can be found."""

import ast
import copy
from collections.abc import Iterable
from types import CellType, CodeType, FunctionType
from typing import Any

from tickwise.backends.cpython.components.definitions import codes_within, definition_of
from tickwise.backends.cpython.components.facts import Facts, Holder, kind_of_field
from tickwise.backends.cpython.components.splitting import Splitter
from tickwise.catalog.specs import Callback, Logic, Need
from tickwise.data.fields import FLOAT
from tickwise.data.packed import VEC2, VEC3, types_in
from tickwise.layout.frame import OperationFrame

# These bind names or suspend in ways that the rewrite does not follow.
_UNSUPPORTED = (
    ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal, ast.Import,
    ast.ImportFrom, ast.Match, ast.NamedExpr, ast.Yield, ast.YieldFrom,
)  # fmt: skip


def split_callbacks(logics: Iterable[Logic], frame: OperationFrame) -> dict[Any, FunctionType]:
    """The copy of each function that has one."""
    holders: dict[Any, list[dict[str, Holder]]] = {}
    for logic in logics:
        for callback in (each for each in logic.callbacks if _has_vectors(logic, each)):
            holders.setdefault(callback.function, []).append(_holders(logic, callback, frame))
    # Subclasses may share a method, and give their config other types.
    agreed = {f: each[0] for f, each in holders.items() if all(h == each[0] for h in each)}
    return {f: made for f, given in agreed.items() if (made := _split(f, given))}


def _has_vectors(logic: Logic, callback: Callback) -> bool:
    blocks = (wanted.block for wanted in callback.requirements if wanted.block)
    kinds = [field.type for block in blocks for field in block.fields]
    kinds += [field.type for field in logic.config if field.type]
    return any(each in (VEC2, VEC3) for kind in kinds if kind.is_packed for each in types_in(kind))


def _holders(logic: Logic, callback: Callback, frame: OperationFrame) -> dict[str, Holder]:
    """What is known of each parameter. The holder called "" has the config parameters."""
    config = {f.name: f.type for f in logic.config if f.type and not f.is_tuple}
    name = callback.function.__code__.co_varnames[0] if callback.is_method else ""
    holders = {name: Holder({field: kind_of_field(kind) for field, kind in config.items()})}
    for wanted in callback.requirements:
        if wanted.need is Need.TICK:
            holders[wanted.name] = Holder(dict.fromkeys(("dt", "seconds"), kind_of_field(FLOAT)))
        elif (block := wanted.block) and wanted.need is block.kind:
            # A loose operation holds whatever it was given until the frame is closed.
            fields = () if block in frame.loose else block.fields
            is_structure = wanted.need is not Need.SHARED and block not in frame.ranks
            kinds = {field.name: kind_of_field(field.type) for field in fields}
            holders[wanted.name] = Holder(kinds, is_structure, is_structure and wanted.writes)
    return holders


def _split(function: FunctionType, holders: dict[str, Holder]) -> FunctionType | None:
    code = function.__code__
    # A decorator's wrapper has parameters other than those of the signature.
    definition = None if hasattr(function, "__wrapped__") else definition_of(function)
    if definition is None or "__class__" in code.co_freevars:
        return None
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    if any(isinstance(node, _UNSUPPORTED) or _is_private(node) for node in nodes):
        return None
    definition = copy.deepcopy(definition)
    splitter = Splitter(Facts(function, definition, holders))
    definition.body = splitter.block(definition.body)
    if not splitter.has_split:
        return None
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    cells |= {name: CellType(value) for name, value in splitter.facts.supplied.items()}
    made = _compiled(definition, cells, code)
    closure = tuple(cells[name] for name in made.co_freevars)
    split = FunctionType(made, function.__globals__, None, function.__defaults__, closure)
    split.__kwdefaults__ = function.__kwdefaults__
    return split


def _is_private(node: ast.AST) -> bool:
    """Whether it has a name that Python would change inside a class."""
    name = getattr(node, "attr", None) or getattr(node, "id", "")
    return name.startswith("__") and not name.endswith("__")


def _compiled(definition: ast.FunctionDef, free: Iterable[str], original: CodeType) -> CodeType:
    """Its code inside a function that has the `free` variables. Neither is run."""
    outer: Any = ast.parse("def outer(): pass")
    outer.body[0].args.args = [ast.arg(name) for name in free]
    outer.body[0].body, definition.name = [definition], "<inner>"
    module = compile(ast.fix_missing_locations(outer), original.co_filename, "exec")
    code = next(each for each in codes_within(module) if each.co_name == "<inner>")
    return code.replace(co_name=original.co_name, co_qualname=original.co_qualname)
