"""Makes the copy of a callback, if it has vectors and its source can be found."""

import ast
import copy
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any

from tickwise.backends.cpython.components.assignments import SingleAssignments
from tickwise.backends.cpython.components.bindings import guard
from tickwise.backends.cpython.components.facts import Copy, Facts, Holder, Kind, kind_of_field
from tickwise.backends.cpython.components.reuse import reused
from tickwise.backends.cpython.components.splitting import Splitter, joining
from tickwise.catalog.definitions import codes_within, exact_definition
from tickwise.catalog.reach import owner_of
from tickwise.catalog.specs import Callback, Logic, Need
from tickwise.data.fields import FLOAT
from tickwise.data.packed import VEC2, VEC3, types_in
from tickwise.data.vectors import VECTORS
from tickwise.layout.frame import OperationFrame

# These bind names or suspend in ways that the rewrite does not follow.
_UNSUPPORTED = (
    ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal, ast.Import,
    ast.ImportFrom, ast.Match, ast.NamedExpr, ast.Yield, ast.YieldFrom,
)  # fmt: skip
# These look at a function's variables by name.
_LOOKING = frozenset(("breakpoint", "set_trace", "locals", "vars", "eval", "exec"))


def split_callbacks(logics: Iterable[Logic], frame: OperationFrame) -> dict[Any, Any]:
    """The copy of each function that has one."""
    holders: dict[Any, list[dict[str, Holder]]] = {}
    for logic in logics:
        for callback in (each for each in logic.callbacks if _has_vectors(logic, each)):
            holders.setdefault(callback.function, []).append(_holders(logic, callback, frame))
    copier, copies = _Copier(), {}
    for function, (first, *rest) in holders.items():
        # Subclasses may share a method, and differ in their config and their other methods.
        agreed = {name: h for name, h in first.items() if all(r.get(name) == h for r in rest)}
        if made := reused(function, agreed, partial(copier.callback, function, agreed)):
            copies[function] = made.function
    return copies


def _has_vectors(logic: Logic, callback: Callback) -> bool:
    blocks = (wanted.block for wanted in callback.requirements if wanted.block)
    kinds = [field.type for block in blocks for field in block.fields]
    kinds += [field.type for field in logic.config if field.type]
    held = (each for kind in kinds if kind.is_packed for each in types_in(kind))
    return any(each in (VEC2, VEC3) for each in held) or _sees_vectors(callback.function)


def _sees_vectors(function: object) -> bool:
    """Whether its module has a vector or the class of one, or it says `tw.Vec2` or `tw.Vec3`."""
    if not isinstance(function, FunctionType):
        return False
    values, names = function.__globals__.values(), function.__code__.co_names
    return any(
        cls.__name__ in names or any(each is cls or type(each) is cls for each in values)
        for cls in VECTORS
    )


def _holders(logic: Logic, callback: Callback, frame: OperationFrame) -> dict[str, Holder]:
    """What is known of each parameter. The holder called "" has the config parameters."""
    config = {f.name: f.type for f in logic.config if f.type and not f.is_tuple}
    name = callback.function.__code__.co_varnames[0] if callback.is_method else ""
    own = Holder({n: kind_of_field(kind) for n, kind in config.items()}, cls=owner_of(logic.target))
    # Any other operator's attributes may change.
    holders = {name: own} if logic.is_fused else {}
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


class _Copier:
    """Makes the copies, and remembers those of helpers."""

    def __init__(self) -> None:
        self._helpers: dict[Hashable, tuple[Copy | None, object]] = {}
        self._open: set[FunctionType] = set()

    def callback(self, function: FunctionType, holders: dict[str, Holder]) -> Copy | None:
        definition = _own_definition(function)
        return self._copy(function, definition, holders, is_helper=False) if definition else None

    def helper(self, function: FunctionType, given: Sequence[Holder | Kind]) -> Copy | None:
        may_take = any(isinstance(each, Holder) or each in VECTORS for each in given)
        if function in self._open or not (may_take or _sees_vectors(function)):
            return None
        key = function, *(id(each) if isinstance(each, Holder) else each for each in given)
        if key not in self._helpers:
            self._open.add(function)
            # `given` is kept so that no other holder gets one of its ids.
            self._helpers[key] = self._helper(function, given), given
            self._open.remove(function)
        return self._helpers[key][0]

    def _helper(self, function: FunctionType, given: Sequence[Holder | Kind]) -> Copy | None:
        definition, defaults = _own_definition(function), function.__defaults__ or ()
        if definition is None or (signature := definition.args).posonlyargs or signature.vararg:
            return None
        if not len(signature.args) - len(defaults) <= len(given) <= len(signature.args):
            return None
        known = dict(zip((each.arg for each in signature.args), given, strict=False))
        parameters = []
        for name, kind in known.items():
            if kind in VECTORS:
                cls: Any = kind
                parts = [f"{name}:{axis}" for axis in cls._fields]
                definition.body.insert(0, joining(name, cls, parts, definition.body[0]))
            parameters += parts if kind in VECTORS else [name]
        signature.args[: len(given)], signature.defaults = map(ast.arg, parameters), []
        holders = {name: each for name, each in known.items() if isinstance(each, Holder)}
        holders[""] = Holder({n: each for n, each in known.items() if not isinstance(each, Holder)})
        return self._copy(function, definition, holders, is_helper=True)

    def _copy(
        self,
        function: FunctionType,
        definition: ast.FunctionDef,
        holders: dict[str, Holder],
        is_helper: bool,
    ) -> Copy | None:
        facts, code = Facts(function, definition, holders, self.helper), function.__code__
        if any(_asks_identity(facts, node) for node in ast.walk(definition)):
            return None
        returns = (node.value for node in ast.walk(definition) if isinstance(node, ast.Return))
        results = {facts.kind(value) if value else None for value in returns}
        is_sure = is_helper and len(results) == 1 and isinstance(definition.body[-1], ast.Return)
        result = results.pop() if is_sure else None
        splitter = Splitter(facts, returns_parts=result in VECTORS)
        definition.body = splitter.block(definition.body)
        if not splitter.has_split:
            return None
        if facts.bindings and not is_helper:
            definition.body.insert(0, guard(facts.bindings, function, definition, facts.supplied))
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        cells |= {name: CellType(value) for name, value in facts.supplied.items()}
        made = _compiled(definition, cells, code)
        closure = tuple(cells[name] for name in made.co_freevars)
        split = FunctionType(made, function.__globals__, None, function.__defaults__, closure)
        split.__kwdefaults__ = function.__kwdefaults__
        return Copy(split, result, facts.bindings)


def _own_definition(function: FunctionType) -> ast.FunctionDef | None:
    """A tree that may be changed, if the rewrite can follow all of it."""
    # A decorator's wrapper has parameters other than those of the signature.
    definition = None if hasattr(function, "__wrapped__") else exact_definition(function)
    if definition is None or "__class__" in function.__code__.co_freevars:
        return None
    if _LOOKING.intersection(function.__code__.co_names):
        return None
    nodes = [node for statement in definition.body for node in ast.walk(statement)]
    if any(isinstance(node, _UNSUPPORTED) or _is_private(node) for node in nodes):
        return None
    own: ast.FunctionDef = SingleAssignments(nodes).visit(copy.deepcopy(definition))
    return own


def _asks_identity(facts: Facts, node: ast.AST) -> bool:
    """Whether it asks if a vector `is` some object. One that is kept in parts has no identity."""
    match node:
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
            return not isinstance(right, ast.Constant) and any(map(facts.vector, (left, right)))
    return False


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
