"""What a recording says about its graphs and operators, and how they are made again.

Logic is only ever looked up by name in a catalog that the reader gives. Nothing is imported,
and no other file is opened.

An operator whose constructor takes more than config may have a method `__record__`, which gives
plain data or None, and a class method `__replay__`, which makes it again from that data. Such an
operator needs no game, so its `check` and `restore` always run.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

from tickwise.catalog import Catalog, logic_spec
from tickwise.catalog.catalog import label_of
from tickwise.catalog.specs import Callback, ConfigField, Logic, Need, Requirement
from tickwise.codegen.bundles import config_values
from tickwise.compiler import Graph
from tickwise.compiler.api import load_bundled
from tickwise.compiler.bundle import LinkedFile
from tickwise.compiler.sequences import without_restarts
from tickwise.compiler.terms import Use
from tickwise.data.diagnostics import CompileError
from tickwise.persist.documents import Document, text
from tickwise.persist.errors import SaveError
from tickwise.persist.playback_logic import PlaybackLogic, likeness
from tickwise.sim.wiring import Wiring


def write_recipe(name: str, wiring: Wiring) -> Document:
    graph = wiring.graph
    return {
        "name": name,
        "file": Path(graph.file).name,
        "text": graph.text,
        "fingerprint": graph.fingerprint,
        "logic": graph.logic_labels,
        "links": [each._asdict() for each in graph.bundle],
        "restarts": any(row.forgets for each in graph.tables.layers for row in each.transitions),
        "limits": wiring.limits._asdict(),
        "operators": [_write_operator(use) for use in wiring.layout.operators],
    }


def graph_from(recipe: Document, logic: PlaybackLogic) -> tuple[Graph, Catalog]:
    """The graph, and the part of `logic` that it was loaded with.

    If no part gives the recorded fingerprint, the logic has changed, and all of it counts.
    """
    usable = None
    for catalog in logic.likely_catalogs(recipe):
        with suppress(CompileError):
            graph = _compiled(recipe, catalog)
            if graph.fingerprint == recipe["fingerprint"]:
                return graph, catalog
            usable = usable or (graph, catalog)
    try:
        return _compiled(recipe, logic.whole), logic.whole
    except CompileError:
        if usable is None:
            raise
        return usable


def _compiled(recipe: Document, catalog: Catalog) -> Graph:
    files = (LinkedFile(*(text(f, key) for key in LinkedFile._fields)) for f in recipe["links"])
    graph = load_bundled(text(recipe, "text"), catalog, text(recipe, "file"), tuple(files))
    # In what 0.1.0 recorded, a sequence with `select: last` never started over.
    is_current = recipe.get("restarts")
    return graph if is_current else replace(graph, tables=without_restarts(graph.tables))


def operators_from(recipe: Document, catalogs: Sequence[Catalog], has_game: bool) -> list[object]:
    """With no game, nothing is called that is only there to act on the outside world."""
    operators: list[object] = []
    for written in recipe["operators"]:
        logic = _operator_like(written, catalogs)
        if written["only_reads"] and not (has_game and logic):
            operators.append(_stand_in(written, catalogs))
        elif logic is None:
            raise SaveError(
                f'the recording needs the operator "{written["name"]}" for {recipe["name"]}, '
                "and the logic has none: pass its module as logic=, or with --logic"
            )
        else:
            configured = _configured(logic, written)
            is_whole = has_game or hasattr(configured.target, "__replay__")
            operators.append(configured if is_whole else _without_hooks(configured))
    return operators


def unrestored(uses: Iterable[Use]) -> list[str]:
    """The names of the operators whose `restore` is left out for want of a game."""
    hooks = ((use.logic.name, use.logic.callback("restore")) for use in uses)
    return [name for name, hook in hooks if hook and hook.function is _do_nothing]


def _operator_like(written: Document, catalogs: Sequence[Catalog]) -> Logic | None:
    """Several may have the name. An instance wins over its class, and then the first catalog."""

    def fit(logic: Logic) -> tuple[object, ...]:
        is_instance = not isinstance(logic.target, type | FunctionType)
        return (
            _takes(logic) == [tuple(each) for each in written["takes"]],
            is_instance,
            is_instance and _arguments(logic) == written.get("arguments"),
            likeness(written.get("label", ()), logic),
        )

    operators = (each for catalog in catalogs for each in catalog.of_kind("operator"))
    named = [each for each in operators if written["name"] in (each.name, *each.aliases)]
    return max(named, key=fit, default=None)


def _takes(logic: Logic) -> list[tuple[Need, str | None]]:
    wanted = (each for callback in logic.callbacks for each in callback.requirements)
    takes = dict.fromkeys((each.need, each.block.name if each.block else None) for each in wanted)
    return [each for each in takes if each[0] is not Need.CONFIG]


def _arguments(logic: Logic) -> object:
    record = getattr(type(logic.target), "__record__", None)
    return record and record(logic.target)


def _write_operator(use: Use) -> Document:
    logic = use.logic
    wanted = [each for callback in logic.callbacks for each in callback.requirements]
    has_effect = any(each.need in (Need.OUTBOX, Need.RANDOM) for each in wanted) or any(
        each.writes for each in wanted if each.block
    )
    return {
        "name": logic.name,
        "label": label_of(logic),
        "config": dict(use.config),
        "arguments": _arguments(logic),
        "only_reads": not (logic.is_fused or logic.claims or has_effect),
        "batch": logic.batch,
        "takes": _takes(logic),
    }


def _stand_in(written: Document, catalogs: Sequence[Catalog]) -> Logic:
    """It does nothing, but takes the same blocks, so that rows keep their shape."""
    wanted = []
    for number, (need, name) in enumerate(written["takes"]):
        block = next(filter(None, (each.block(name, Need(need)) for each in catalogs)), None)
        if block or not name:
            wanted.append(Requirement(f"unused_{number}", Need(need), block))
    update = Callback("update", _do_nothing, tuple(wanted))
    return Logic(str(written["name"]), "operator", _do_nothing, (update,), batch=written["batch"])


def _configured(logic: Logic, written: Document) -> Logic:
    """An instance that the reader gave is used as it is."""
    given, arguments = written["config"], written.get("arguments")
    if arguments and isinstance(logic.target, type) and hasattr(logic.target, "__replay__"):
        return logic_spec(logic.target.__replay__(arguments))
    if logic.is_fused or isinstance(logic.target, type) or not logic.callbacks[0].is_method:
        config = tuple(
            _with_value(f, given[f.name]) if f.name in given else f for f in logic.config
        )
        logic, usual = replace(logic, config=config), logic
        if isinstance(logic.target, type) and not logic.is_fused:
            return replace(logic, target=_instance(logic, is_usual=logic == usual))
    return logic


def _instance(logic: Logic, is_usual: bool) -> object:
    use = Use(logic, tuple((field.name, field.default) for field in logic.config))
    try:
        return logic.target() if is_usual else logic.target(**config_values(use))
    except TypeError as error:
        raise SaveError(
            f"the recording's operator {logic.name} cannot be made again ({error}): "
            "pass an instance of it in logic=, or for a flock the perch.Flock"
        ) from error


def _with_value(field: ConfigField, value: Any) -> ConfigField:
    def one(item: Any) -> Any:
        return field.type.present(field.type.coerce(item)) if field.type else str(item)

    default = tuple(map(one, value)) if field.is_tuple else one(value)
    return replace(field, default=default, required=False)


def _without_hooks(logic: Logic) -> Logic:
    callbacks = (
        replace(each, function=_do_nothing) if each.role in ("check", "restore") else each
        for each in logic.callbacks
    )
    return replace(logic, callbacks=tuple(callbacks))


def _do_nothing(*arguments: object, **named: object) -> None:
    pass
