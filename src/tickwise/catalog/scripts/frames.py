"""Analyses a script and its helpers, and gives a cell to all that lives across an await."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from types import FunctionType

from tickwise.catalog.problems import Problems
from tickwise.catalog.scripts import outline
from tickwise.catalog.scripts.graph import SMALL, Expect, Site, had_cell
from tickwise.catalog.scripts.inference import annotated_kind
from tickwise.catalog.scripts.kinds import (
    NOTHING,
    Given,
    Kind,
    Many,
    can_store,
    is_sequence,
    is_value,
    join_all,
    leaves,
)
from tickwise.catalog.scripts.liveness import Liveness
from tickwise.catalog.scripts.lowering import lower
from tickwise.catalog.scripts.outline import CLOCK, PREFIX, Kept, place_cell
from tickwise.catalog.scripts.source import definition_of, place_of, source_of
from tickwise.catalog.scripts.syntax import bound_names, has_defaults, number_in, own_nodes
from tickwise.catalog.scripts.variables import Argument, Variable, Variables
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.fields import BOOL, INT, FieldType
from tickwise.data.introspection import annotations_of

MOST_DEPTH = 32
MOST_AWAITS = 1000
_COUNT = FieldType("int32")
_Key = tuple[FunctionType, tuple[tuple[str, Argument], ...], int, bool]


class Frame:
    """One `async def`, as it is called at one depth with certain kinds of arguments."""

    def __init__(
        self,
        function: FunctionType,
        arguments: Mapping[str, Argument],
        callers: tuple["Frame", ...] = (),
        is_limited: bool = False,
    ) -> None:
        self.function, self.depth, self.is_limited = function, len(callers), is_limited
        self._callers = callers
        # The frames of this script so far, which all of them share.
        self.known: dict[_Key, Frame] = callers[0].known if callers else {}
        assigned = bound_names(*definition_of(function).body)
        self.arguments = {
            name: Argument(kind, is_steady and name not in assigned)
            for name, (kind, is_steady) in arguments.items()
        }
        steady = {name: kind for name, (kind, is_steady) in self.arguments.items() if is_steady}
        self.graph = lower(function, steady, self.depth, is_limited)
        if len(self.graph.sites) > MOST_AWAITS:
            message = f"{function.__name__} has more than {MOST_AWAITS:,} awaits"
            place = place_of(function, self.graph.sites[MOST_AWAITS].node)
            raise place.error("too-large", message, "move some to helpers, or loop over a tuple")
        self.helpers: dict[Site, Frame] = {}
        self.variables = Variables(self.graph, self.arguments, self._result_of)
        # Those that can be reached.
        self.sites = [site for site in self.graph.sites if site in self.variables.at_awaits]

    @cached_property
    def live(self) -> Mapping[object, set[str]]:
        """By block: the locals that may be read before they are set again."""
        return dict(Liveness(self.graph, self.variables).entries.items())

    @cached_property
    def result(self) -> Kind:
        inferred = join_all(result.kind for result in self.variables.results.values())
        annotation = annotations_of(self.function).get("return", object)
        declared = annotated_kind(annotation, self.function)
        return declared if can_store(declared) else inferred if self.variables.results else NOTHING

    @cached_property
    def family(self) -> list["Frame"]:
        """Itself, and then every helper below it."""
        below = (each for helper in self.helpers.values() for each in helper.family)
        return list(dict.fromkeys((self, *below)))

    @cached_property
    def events(self) -> list[BlockSpec]:
        """Those that it or a helper receives."""
        events = (site.event for frame in self.family for site in frame.sites if site.event)
        return list(dict.fromkeys(events))

    def cleans_up(self, site: Site) -> bool:
        """Whether a `finally` may be pending while it is stopped there."""
        helper = self.helpers.get(site)
        return site.has_cleanup or bool(helper and helper.has_cleanup)

    @cached_property
    def has_cleanup(self) -> bool:
        return any(map(self.cleans_up, self.sites))

    def crossing(self, site: Site) -> dict[str, Variable]:
        """The locals that live across an await, in the order in which they were first set."""
        live = self.live[site.resume] | self.live[site.cancel]
        return {name: each for name, each in self.variables.at_awaits[site].items() if name in live}

    @cached_property
    def nested_functions(self) -> dict[str, ast.stmt]:
        """The `def` or the lambda of each local that is only ever that function."""
        body = [line for block in self.variables.entries for line in block.body]
        counts = Counter(name for node in {*own_nodes(*body)} for name in _set_by(node))
        found: dict[str, ast.stmt] = {}
        for node in own_nodes(*body):
            match node:
                case ast.FunctionDef(name, decorator_list=[]) if not has_defaults(node):
                    found[name] = node
                case ast.Assign([ast.Name(name)], ast.Lambda() as value) if not has_defaults(value):
                    found[name] = node
        return {n: each for n, each in found.items() if counts[n] == 1 and n not in self.arguments}

    @cached_property
    def shares_locals(self) -> bool:
        return any(isinstance(node, ast.Nonlocal) for node in ast.walk(self.graph.definition))

    def first_value(self, site: Site, name: str) -> bool | int | float | None:
        """The literal that a local is given, if that is its one plain assignment above an await."""
        above = [value for line, value in self._assignments[name] if line < site.node.lineno]
        return above[0] if len(above) == 1 and name not in self.arguments else None

    @cached_property
    def _assignments(self) -> Mapping[str, list[tuple[int, float | None]]]:
        """By name: each line that sets it, other than by `+=` and the like, and the literal."""
        literals: dict[ast.expr, float | None] = {}
        updated, found = set(), defaultdict(list)
        for node in own_nodes(*self.graph.definition.body):
            match node:
                case ast.AugAssign(target):
                    updated.add(target)
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    literals[target] = number_in(value)
                case ast.Name(name, ast.Store()) if node not in updated:
                    found[name].append((node.lineno, literals.get(node)))
        return found

    def _result_of(self, site: Site, arguments: dict[str, Argument]) -> Kind:
        assert site.helper
        chain = (*self._callers, self)
        names = " -> ".join(each.__name__ for each in (*(f.function for f in chain), site.helper))
        place = place_of(self.function, site.node)
        if any(frame.function is site.helper for frame in chain):
            hint = "a script has one place in each helper: write a loop"
            raise place.error("bad-await", f"a script cannot use recursion: {names}", hint)
        if len(chain) > MOST_DEPTH:
            message = f"helpers await each other more than {MOST_DEPTH} deep"
            raise place.error("too-large", message, "join some of them")
        key = site.helper, tuple(arguments.items()), len(chain), site.is_limited
        if key not in self.known:
            self.known[key] = Frame(site.helper, arguments, chain, site.is_limited)
        self.helpers[site] = self.known[key]
        return self.known[key].result


class Cells:
    """A script is stopped at one await for each depth of calls, so all the others share cells.

    Raises CompileError for a local that no cell can hold.
    """

    def __init__(self, script: Frame) -> None:
        self._script = script
        self.types = {CLOCK: INT} | {place_cell(each.depth): SMALL for each in script.family}
        self.types |= {had_cell(event): _COUNT for event in script.events}
        self.types |= dict(
            pair for each in script.family for pair in each.graph.containers.values()
        )
        self.kept: dict[Site, dict[str, Kept]] = {}
        self._pools: dict[FieldType, int] = {}
        problems = Problems()
        for frame in script.family:
            problems.add(*_unexpected(frame))
            problems.raise_any()
            refused: dict[str, Diagnostic] = {}
            for site in frame.sites:
                self.kept[site], used = {}, Counter[FieldType]()
                for name, variable in frame.crossing(site).items():
                    if variable.recipe or can_store(variable.kind):
                        self.kept[site][name] = self._keep(frame, site, name, variable, used)
                    else:
                        refused.setdefault(name, _refusal(frame, site, name, variable))
            problems.add(*refused.values())
        problems.raise_any()

    def outline(self, results: frozenset[str]) -> outline.Script:
        frames = self._script.family

        def described(frame: Frame, site: Site) -> outline.Await:
            kept = (each for each in self.kept.get(site, {}).values() if each.cells or each.flag)
            # They stay in their cells, so only migration and `why` need to know of them.
            held = _containers(frame, site) if site in self.kept else ()
            helper = frames.index(frame.helpers[site]) if site in frame.helpers else 0
            step = frame.graph.step_of[site.node]
            return outline.Await(
                step, (*kept, *held), helper, site.node.lineno, site.test, site.is_timed
            )

        functions = (
            outline.Function(
                frame.function.__name__,
                tuple(frame.graph.steps),
                tuple(described(frame, site) for site in frame.graph.sites),
                frame.function.__code__.co_filename,
                frame.graph.definition.lineno,
                source_of(frame.function),
            )
            for frame in frames
        )
        return outline.Script(tuple(functions), results)

    def _keep(
        self, frame: Frame, site: Site, name: str, variable: Variable, used: Counter[FieldType]
    ) -> Kept:
        def cell(kind: FieldType) -> str:
            used[kind] += 1
            pool = self._pools.setdefault(kind, len(self._pools))
            self.types[made := f"local_{frame.depth}_{pool}_{used[kind]}"] = kind
            return made

        kind = None if variable.recipe else variable.kind
        is_small = name in site.small_counters and kind == INT
        cells = tuple(cell(SMALL if is_small else leaf) for _, leaf in leaves(kind))
        flag = "" if variable.is_set else cell(BOOL)
        parts = tuple((path, str(leaf)) for path, leaf in leaves(kind))
        return Kept(name, cells, parts, flag, kind, frame.first_value(site, name))


def _set_by(node: ast.AST) -> set[str]:
    return bound_names(node) if isinstance(node, ast.Name | ast.FunctionDef) else set()


def _containers(frame: Frame, site: Site) -> Iterator[Kept]:
    """Those that live across an await, under whatever name."""
    recipes = (each.recipe for each in frame.crossing(site).values() if each.recipe)
    used = {recipe.attr for recipe in recipes if isinstance(recipe, ast.Attribute)}
    for name, (cell, kind) in frame.graph.containers.items():
        if cell in used:
            yield Kept(name, (cell,), (("", str(kind)),), kind=kind)


def _unexpected(frame: Frame) -> Iterator[Diagnostic]:
    for expect, kind in frame.variables.expected.items():
        if problem := _mismatch(expect, kind):
            yield place_of(frame.function, expect.value).diagnostic(*problem)


def _mismatch(expect: Expect, kind: Kind) -> tuple[str, str, str] | None:
    text = ast.unparse(expect.value)
    if expect.sort == "function":
        if is_value(kind) or not isinstance(expect.value, ast.Name | ast.Attribute):
            message = "tw.until takes a function, so that it can test again in each tick"
            return "bad-await", message, f"write tw.until(lambda: {text})"
    elif isinstance(kind, Given) and kind.need is Need.INBOX:
        message = f"a loop that awaits cannot go over {text}, whose events last for one tick"
        return "bad-local", message, "write a `while` loop with await tw.receive(...)"
    elif isinstance(kind, Given) and kind.need is Need.OTHERS:
        message = f"a loop that awaits cannot go over {text}, which changes from tick to tick"
        return "bad-local", message, "copy the ids into a tw.List first, and go over that"
    elif not is_sequence(kind):
        message = f"a loop that awaits cannot keep its place in {text}"
        hint = (
            "go over a range, a tuple, or an array or list field, with enumerate or zip if needed"
        )
        return "bad-local", message, hint
    return None


def _refusal(frame: Frame, site: Site, name: str, variable: Variable) -> Diagnostic:
    subject, kind = f'"{name}"', variable.kind
    examples = f"{name}: float or {name}: tw.Vec2"
    hint = f"annotate it, as in {examples}, or work it out again after the await"
    if name.startswith(PREFIX):
        subject, hint = "this value", "put it in an annotated local or a field first"
    if isinstance(kind, Many):
        hint = f"declare a list as in {name}: tw.List[int] = tw.up_to(8), or keep only an index"
        hint = "keep only an index into it" if name.startswith(PREFIX) else hint
    if name in frame.graph.containers:
        hint = f"an assignment replaces the {name} that was declared: change its items instead"
    message = f"{subject} lives across the await in line {site.node.lineno}, but has no field type"
    return place_of(frame.function, variable.origin or site.node).diagnostic(
        "bad-local", message, hint
    )
