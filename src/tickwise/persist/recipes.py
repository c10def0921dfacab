"""What a recording says about its graphs and operators, and how they are made again.

Logic is only ever looked up by name in a catalog that the reader gives. Nothing is imported,
and no other file is opened.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from tickwise.catalog import Catalog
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
from tickwise.persist.logic_files import Namespace, namespaces_in, sources_of
from tickwise.sim.wiring import Wiring


def write_recipe(name: str, wiring: Wiring) -> Document:
    graph = wiring.graph
    return {
        "name": name,
        "file": Path(graph.file).name,
        "text": graph.text,
        "fingerprint": graph.fingerprint,
        "modules": sorted(map(_short_name, namespaces_in(sources_of(wiring.layout)))),
        "links": [each._asdict() for each in graph.bundle],
        "restarts": any(row.forgets for each in graph.tables.layers for row in each.transitions),
        "limits": wiring.limits._asdict(),
        "operators": [_write_operator(use) for use in wiring.layout.operators],
    }


def graph_from(recipe: Document, logic: object) -> tuple[Graph, Catalog]:
    """Graphs that each had their own modules may not compile against all of them together."""
    sources = logic if isinstance(logic, list | tuple) else [logic]
    own = [
        source
        for source in sources
        if not isinstance(source, ModuleType) or _short_name(vars(source)) in recipe["modules"]
    ]
    if len(own) < len(sources):
        with suppress(CompileError):
            graph = _compiled(recipe, catalog := Catalog(own))
            if graph.fingerprint == recipe["fingerprint"]:
                return graph, catalog
    return _compiled(recipe, catalog := Catalog(logic)), catalog


def _short_name(namespace: Namespace) -> str:
    return str(namespace.get("__name__")).rpartition(".")[2]


def _compiled(recipe: Document, catalog: Catalog) -> Graph:
    files = (LinkedFile(*(text(f, key) for key in LinkedFile._fields)) for f in recipe["links"])
    graph = load_bundled(text(recipe, "text"), catalog, text(recipe, "file"), tuple(files))
    # In what 0.1.0 recorded, a sequence with `select: last` never started over.
    is_current = recipe.get("restarts")
    return graph if is_current else replace(graph, tables=without_restarts(graph.tables))


def operators_from(recipe: Document, catalogs: Sequence[Catalog], has_game: bool) -> list[object]:
    """Each comes from the first catalog that has it.

    With no game, nothing is called that is only there to act on the outside world.
    """
    operators: list[object] = []
    for written in recipe["operators"]:
        logic = next(filter(None, (c.find(written["name"], "operator") for c in catalogs)), None)
        if written["only_reads"] and not (has_game and logic):
            operators.append(_stand_in(written, catalogs))
        elif logic is None:
            raise SaveError(
                f'the recording needs the operator "{written["name"]}" for {recipe["name"]}, '
                "and the logic has none: pass its module as logic=, or with --logic"
            )
        else:
            configured = _configured(logic, written["config"])
            operators.append(configured if has_game else _without_hooks(configured))
    return operators


def _write_operator(use: Use) -> Document:
    logic = use.logic
    wanted = [each for callback in logic.callbacks for each in callback.requirements]
    has_effect = any(each.need in (Need.OUTBOX, Need.RANDOM) for each in wanted) or any(
        each.writes for each in wanted if each.block
    )
    takes = [(each.need, each.block and each.block.name) for each in wanted]
    return {
        "name": logic.name,
        "config": dict(use.config),
        "only_reads": not (logic.is_fused or logic.claims or has_effect),
        "batch": logic.batch,
        "takes": [each for each in dict.fromkeys(takes) if each[0] is not Need.CONFIG],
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


def _configured(logic: Logic, given: Document) -> Logic:
    """An instance that the reader gave is used as it is."""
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
            "pass an instance of it in logic="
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
