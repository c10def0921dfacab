"""Makes plain functions from a frame's blocks. They have the file and the lines of the original."""

import ast
from collections import namedtuple
from collections.abc import Mapping
from functools import cache, cached_property
from types import CellType, CodeType, FunctionType
from typing import Any

from tickwise.catalog.scripts import runtime
from tickwise.catalog.scripts.arranging import GO, LEAVING, Arrangement
from tickwise.catalog.scripts.frames import Cells, Frame
from tickwise.catalog.scripts.graph import (
    LIMIT,
    MEMORY,
    NOW,
    TURNS,
    Block,
    Entry,
    Expect,
    Finish,
    Load,
    RunHelper,
    Site,
    Store,
    Suspend,
    TakeEvent,
    had_cell,
    inbox_name,
)
from tickwise.catalog.scripts.kinds import (
    NOTHING,
    Kind,
    Message,
    can_store,
    enum_of,
    leaves,
    parts_of,
)
from tickwise.catalog.scripts.outline import CLOCK, PREFIX, Kept, place_cell
from tickwise.catalog.scripts.syntax import (
    FUNCTIONS,
    Located,
    bound_names,
    expression,
    head_of,
    moved,
    own_nodes,
    parameter_names,
    rebuilt,
    statements,
    with_fields,
)
from tickwise.data.fields import FieldType
from tickwise.data.services import Result


class Emitter:
    """Makes the functions of one script, each once."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.function = cache(self._function)
        self.copy_class = cache(_copy_class)

    @cached_property
    def kept_kinds(self) -> set[Kind]:
        kinds = [kept.kind for by_name in self.cells.kept.values() for kept in by_name.values()]
        for kind in kinds:
            kinds += parts_of(kind).values()
        return set(kinds)

    def _function(self, frame: Frame, entry: Entry) -> FunctionType:
        """The script itself has no "start": its "resume" also begins it."""
        return _Function(self, frame, entry).compiled()


def parameters_of(frame: Frame, entry: Entry) -> list[str]:
    """In order. Those of the script's own functions end with the ones that were added."""
    written = parameter_names(frame.graph.definition.args)
    has_all = entry == "start" or not frame.depth
    own = [name for name in written if has_all or frame.arguments[name].is_steady]
    if entry == "cancel":
        return [*own, MEMORY]
    return [*own, MEMORY, NOW, *[LIMIT] * frame.is_limited, *map(inbox_name, frame.events)]


def _copy_class(message: Message) -> type:
    """A received event is a view of this tick's mail, so one that is kept must be copied."""
    return namedtuple(message.event.name, list(message.members))


class _Function:
    def __init__(self, emitter: Emitter, frame: Frame, entry: Entry) -> None:
        self._emitter, self._frame, self._entry = emitter, frame, entry
        self._graph, self._at = frame.graph, head_of(frame.graph.definition)
        self._place = f"{MEMORY}.{place_cell(frame.depth)}"
        self._entries = self._entry_blocks()

    def compiled(self) -> FunctionType:
        loop = Arrangement(self._entries, len(self._graph.sites)).loop(self._at)
        loop = self._expanded(loop, {})
        definition = self._graph.definition
        outer = [n for n in own_nodes(*definition.body) if isinstance(n, ast.Global | ast.Nonlocal)]
        used = _names_in(loop)
        # Numba can only call a nested function that is defined in one place.
        nested: dict[str, ast.stmt] = {}
        while more := sorted(used & self._frame.nested_functions.keys() - nested.keys()):
            nested |= {n: _without_annotations(self._frame.nested_functions[n]) for n in more}
            used |= _names_in(list(nested.values()))
        names = parameters_of(self._frame, self._entry)
        if self._entry == "cancel" and not self._frame.depth:
            # Whatever an `exit` takes, the graph must assume that it uses.
            names = [name for name in names if name in (*used, MEMORY)]
        body = [
            *outer,
            *self._prologue(names, used),
            *nested.values(),
            *loop,
        ]
        (made,) = self._code(f"def {definition.name}({', '.join(names)}): BODY", BODY=body)
        return _closure(self._frame.function, made, self._graph.constants)

    def _entry_blocks(self) -> dict[int, Block]:
        """By the number that the function's place has."""
        frame = self._frame
        if self._entry == "start":
            return {0: self._graph.start}
        if self._entry == "cancel":
            return {site.number: site.cancel for site in frame.sites if frame.cleans_up(site)}
        resumes = {site.number: site.resume for site in frame.sites}
        return resumes if frame.depth else {0: self._graph.start} | resumes

    def _prologue(self, parameters: list[str], used: set[str]) -> list[ast.stmt]:
        lines = [f"{GO} = {0 if self._entry == 'start' else self._place}"]
        if self._entry == "cancel":
            lines.append(f"if {GO} not in {tuple(self._entries)}: return")
        elif not self._frame.depth:
            lines += [f"{MEMORY}.{had_cell(event)} = 0" for event in self._frame.events]
        lines += [
            f"{name} = {first}" for name, first in ((TURNS, 0), (LEAVING, False)) if name in used
        ]
        # A local stays one even if this part of the script never assigns it.
        lines += [
            f"{name}: object" for name in sorted(used & self._graph.variables - {*parameters})
        ]
        return self._code("\n".join(lines))

    def _expanded(self, body: list[ast.stmt], held: dict[str, str]) -> list[ast.stmt]:
        """Plain Python. `held` has the cells that are known to equal a local, or its part."""
        made: list[ast.stmt] = []
        for node in body:
            made += self._statement(node, held)
            changed = bound_names(node) | {getattr(node, "result", "")}
            for cell in [c for c, part in held.items() if part.partition(" ")[0] in changed]:
                del held[cell]
        return made or (statements("pass", body[0]) if body else [])

    def _statement(self, node: ast.stmt, held: dict[str, str]) -> list[ast.stmt]:
        match node:
            case _ if node in self._frame.nested_functions.values():
                return []
            case Store(site):
                return self._store(site, node, held)
            case Load(site, block):
                return self._load(site, block, node, held)
            case Suspend():
                has_result = self._frame.depth and self._entry != "cancel"
                result = self._frame.result if has_result else NOTHING
                return statements(f"return {self._blank(result)}", node)
            case Finish():
                return self._finish(node)
            case RunHelper():
                return self._run_helper(node)
            case TakeEvent(site, result):
                return self._take_event(site, result, node)
            case Expect():
                return []
            case ast.AnnAssign(target, _, value) if value:
                return statements("TARGET = VALUE", node, TARGET=target, VALUE=value)
            case _ if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                return [_without_annotations(node)]
        # An `if` that stores goes on to stop or to jump, so what it does to `held` is forgotten.
        is_plain = isinstance(node, ast.If) and not bound_names(node.test)
        return [self._compound(node, held if is_plain else {})]

    def _compound(self, node: Any, held: dict[str, str]) -> Any:
        fields = {}
        for name, value in ast.iter_fields(node):
            if name in ("body", "orelse", "finalbody"):
                fields[name] = self._expanded(value, dict(held))
            elif name in ("handlers", "cases"):
                fields[name] = [self._compound(each, held) for each in value]
        return with_fields(node, **fields)

    def _contents(self, site: Site) -> dict[str, str]:
        """What each cell holds at an await, but for those of locals that may have no value."""
        contents = {place_cell(self._frame.depth): str(site.number)}
        for name, kept in self._kept(site).items():
            pairs = () if kept.flag else zip(kept.cells, kept.parts, strict=True)
            contents |= {cell: f"{name} {path}" for cell, (path, _) in pairs}
        return contents

    def _kept(self, site: Site) -> dict[str, Kept]:
        return self._emitter.cells.kept.get(site, {})

    def _store(self, site: Site, at: Located, held: dict[str, str]) -> list[ast.stmt]:
        changed = (
            (cell, new) for cell, new in self._contents(site).items() if held.get(cell) != new
        )
        lines = [f"{MEMORY}.{cell} = {new}" for cell, new in changed]
        for name, kept in self._kept(site).items():
            if kept.flag:
                pairs = zip(kept.cells, kept.parts, strict=True)
                stores = "".join(f"{MEMORY}.{cell} = {name}{path}; " for cell, (path, _) in pairs)
                lines.append(
                    f"try: {PREFIX}set_{name} = {name}; {stores}{MEMORY}.{kept.flag} = True"
                )
                lines.append(f"except NameError: {MEMORY}.{kept.flag} = False")
        held.clear()
        return statements("\n".join(lines), at)

    def _load(self, site: Site, block: Block, at: Located, held: dict[str, str]) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        variables = self._frame.variables.at_awaits.get(site, {})
        # A nested function may change a local at any time.
        held.update({} if self._frame.shares_locals else self._contents(site))
        for name, kept in self._kept(site).items():
            if name not in self._frame.live[block] or name in self._frame.nested_functions:
                continue
            recipe = variables[name].recipe
            if isinstance(recipe, ast.FunctionDef):
                load: list[ast.stmt] = [_without_annotations(recipe)]
            else:
                cells = [f"{MEMORY}.{cell}" for cell in reversed(kept.cells)]
                value = (
                    moved(recipe, at)
                    if recipe
                    else expression(self._assembled(kept.kind, cells), at)
                )
                load = statements(f"{name} = VALUE", at, VALUE=value)
            if kept.flag:
                load = statements(f"if {MEMORY}.{kept.flag}: LOAD", at, LOAD=load)
            made += load
        return made

    def _assembled(self, kind: Kind, cells: list[str]) -> str:
        """Code for the value whose parts are the last of `cells`."""
        constant = self._graph.constant
        if enum := enum_of(kind):
            return f"{constant(runtime.member)}({constant(_members(enum))}, {cells.pop()})"
        if isinstance(kind, FieldType):
            return cells.pop()
        parts = "".join(f"{self._assembled(part, cells)}, " for part in parts_of(kind).values())
        if not isinstance(kind, Message):
            return f"({parts})"
        cls = self._emitter.copy_class(kind) if kind.is_received else kind.event.cls
        return f"{constant(cls)}({parts})"

    def _blank(self, kind: Kind) -> str:
        """A value that nothing reads. Native code is quickest if all results have one type."""
        if not can_store(kind) or isinstance(kind, Message):
            return "None"
        zeros = [self._graph.constant(leaf.present(leaf.zero)) for _, leaf in leaves(kind)]
        return self._assembled(kind, zeros[::-1])

    def _finish(self, node: Finish) -> list[ast.stmt]:
        if self._frame.depth:
            return statements(f"{self._place} = 0\nreturn VALUE", node, VALUE=node.value)
        kind = (
            self._frame.variables.results[node].kind
            if node in self._frame.variables.results
            else None
        )
        success = f"{self._graph.constant(Result)}.SUCCEEDED"
        lines = [f"{self._place} = {runtime.ENDED}", f"{MEMORY}.{CLOCK} = {runtime.NEVER}"]
        if kind != NOTHING and enum_of(kind) is not Result:
            lines.append(f"if VALUE is None: return {success}")
        lines.append(f"return {success if kind == NOTHING else 'VALUE'}")
        return statements("\n".join(lines), node, VALUE=node.value)

    def _run_helper(self, node: RunHelper) -> list[ast.stmt]:
        site, helper = node.site, self._frame.helpers.get(node.site)
        is_idle = not helper or (node.entry != "start" and not helper.sites)
        if not helper or is_idle or (node.entry == "cancel" and not helper.has_cleanup):
            blank = self._blank(helper.result if helper else None)
            return statements(f"{node.result} = {blank}", node) if node.result else []
        names = parameters_of(helper, node.entry)
        given = {**site.arguments, **({LIMIT: node.limit} if node.limit else {})}
        order = [*(name for name in given if name in names), *(n for n in names if n not in given)]
        parts = {f"A{place}": given.get(name, name) for place, name in enumerate(order)}
        # Keywords keep the order in which the arguments are worked out.
        listed = (
            part if order == names else f"{name}={part}"
            for part, name in zip(parts, order, strict=True)
        )
        callee = self._graph.constant(self._emitter.function(helper, node.entry))
        target = f"{node.result} = " if node.result else ""
        return statements(f"{target}{callee}({', '.join(listed)})", node, **parts)

    def _take_event(self, site: Site, result: str, at: Located) -> list[ast.stmt]:
        assert site.event
        had, kind = f"{MEMORY}.{had_cell(site.event)}", Message(site.event)
        taken = f"{PREFIX}event_{site.number}"
        value = taken
        if kind in self._emitter.kept_kinds:
            value = self._assembled(kind, [f"{taken}.{name}" for name in reversed(kind.members)])
        template = f"{taken} = {inbox_name(site.event)}[{had}]\n{had} += 1\n{result} = {value}"
        return statements(template, at)

    def _code(self, template: str, **parts: Any) -> list[ast.stmt]:
        return statements(template, self._at, **parts)


@cache
def _members(enum: Any) -> tuple[Any, ...]:
    return tuple(enum)


def _names_in(body: list[ast.stmt]) -> set[str]:
    return {node.id for line in body for node in ast.walk(line) if isinstance(node, ast.Name)}


def _without_annotations(definition: ast.stmt) -> ast.stmt:
    """They may have been postponed, and nothing reads them."""
    bare = rebuilt(
        definition, lambda n: with_fields(n, annotation=None) if isinstance(n, ast.arg) else None
    )
    return with_fields(bare, returns=None)


def _closure(
    original: FunctionType, made: ast.stmt, constants: Mapping[str, object]
) -> FunctionType:
    """The function that `made` defines. It shares the globals and the cells of the original."""
    written = original.__code__
    cells = dict(zip(written.co_freevars, original.__closure__ or (), strict=True))
    cells |= {name: CellType(value) for name, value in constants.items()}
    # Under a name of its own, so that it does not hide a global.
    inner = with_fields(made, name=f"{PREFIX}inner")
    outer = statements(f"def outer({', '.join(cells)}): INNER", made, INNER=inner)
    code = compile(ast.Module(outer, []), written.co_filename, "exec", dont_inherit=True)
    for _ in range(2):
        code = next(each for each in code.co_consts if isinstance(each, CodeType))
    code = code.replace(co_name=written.co_name, co_qualname=written.co_qualname)
    closure = tuple(cells[name] for name in code.co_freevars)
    return FunctionType(code, original.__globals__, written.co_name, None, closure)
