"""`tickwise check`: every problem in some assets and their logic."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tickwise import compiler
from tickwise.animation.loading import ControllerReport, check_controller, is_controller
from tickwise.catalog import Catalog, purity_diagnostics
from tickwise.cli import options
from tickwise.cli.folders import assets_at
from tickwise.cli.logic import load_logic
from tickwise.cli.native import native_diagnostics
from tickwise.cli.options import EngineName, usage_error
from tickwise.cli.output import print_json, stdout_to_stderr, styled, table
from tickwise.compiler.graph import Graph, Report
from tickwise.compiler.manifests import Feed, IntentEntry
from tickwise.data.diagnostics import CompileError, Diagnostic, counted, printable


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH", help="Assets, or folders to search. By default, this folder."
        ),
    ] = None,
    logic: options.Logic = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    manifests: Annotated[
        bool, typer.Option("--manifests", help="Also print intents, operations and context.")
    ] = False,
    style: Annotated[
        Literal["text", "github"],
        typer.Option("--format", help="github writes annotations for GitHub Actions."),
    ] = "text",
    engine: Annotated[
        EngineName, typer.Option("--engine", help="native also compiles the logic with Numba.")
    ] = "python",
    as_json: options.Json = False,
) -> None:
    """Find every mistake in assets and their logic."""
    if as_json and style == "github":
        raise usage_error("choose one of --json and --format github")
    with stdout_to_stderr():
        reports = {file: _report(file, logic, engine) for file in assets_at(files or [Path()])}
    # Assets that share their logic share its problems.
    found = list(dict.fromkeys(each for report in reports.values() for each in report.diagnostics))
    is_ok = all(report.ok for report in reports.values()) and not (strict and found)
    if as_json:
        print_json(
            {
                "ok": is_ok,
                "diagnostics": [asdict(each) for each in found],
                "files": [_file_as_dict(*each, manifests) for each in reports.items()],
            }
        )
    else:
        for diagnostic in found:
            typer.echo(annotation(diagnostic) if style == "github" else styled(diagnostic))
        for report in reports.values():
            if manifests and isinstance(report, Report) and report.graph:
                typer.echo("\n".join(_manifests(report.graph)))
        typer.echo(_summary(len(reports), found))
    raise typer.Exit(0 if is_ok else 1)


def _report(file: Path, logic: list[str] | None, engine: EngineName) -> Report | ControllerReport:
    if is_controller(file):
        return check_controller(file)
    try:
        catalog = Catalog(load_logic(logic, file))
    except CompileError as error:
        return Report(None, error.diagnostics)
    report = compiler.check(file, catalog)
    # No asset names an operator, so the game may add any of them.
    operators = list(catalog.of_kind("operator"))
    of_operators = (each for operator in operators for each in purity_diagnostics(operator))
    found = tuple(dict.fromkeys((*report.diagnostics, *of_operators)))
    if engine == "native" and report.graph:
        told = {(each.code, each.location.file, each.location.line) for each in found}
        more = native_diagnostics(report.graph, operators)
        found += tuple(d for d in more if (d.code, d.location.file, d.location.line) not in told)
    has_error = any(each.severity == "error" for each in found)
    return Report(None if has_error else report.graph, found, report.links)


def _file_as_dict(
    file: Path, report: Report | ControllerReport, with_manifests: bool
) -> dict[str, Any]:
    if isinstance(report, ControllerReport):
        name = report.controller and report.controller.name
        return {"file": str(file), "ok": report.ok, "name": name, "fingerprint": None}
    graph = report.graph
    described: dict[str, Any] = {
        "file": str(file),
        "ok": report.ok,
        "name": graph and graph.name,
        "fingerprint": graph and graph.fingerprint,
    }
    if with_manifests:
        described["manifests"] = graph and graph.manifests.as_dict()
    return described


def _summary(files: int, found: list[Diagnostic]) -> str:
    errors = sum(each.severity == "error" for each in found)
    counts = f"{counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}"
    return f"Checked {counted(files, 'file')}: {counts if found else 'no problems'}."


def annotation(diagnostic: Diagnostic) -> str:
    """A workflow command, which GitHub shows beside the line."""
    where = diagnostic.location
    file = Path(where.file)
    file = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    properties = {
        "file": where.file and file.as_posix(),
        "line": where.line,
        "col": where.column,
        "endColumn": where.column and where.column + where.length,
        "title": diagnostic.code,
    }
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value
    )
    message = "%0A".join(_escaped(part) for part in (diagnostic.message, diagnostic.hint) if part)
    return f"::{diagnostic.severity} {listed}::{message}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")


def _manifests(graph: Graph) -> Iterator[str]:
    manifests = graph.manifests
    sections: dict[str, list[tuple[object, ...]]] = {
        "intents": [
            ("name", "role", "type", "default", "fed by"),
            *((e.name, e.role, e.type, e.default, _feeds(e)) for e in manifests.intents),
        ],
        "operations": [("name", "type", "default", "offset", "size")],
        "context": [("name", "role", "type", "default", "produced by")],
    }
    for operation in manifests.operations:
        kind = "discrete" if operation.discrete else ""
        sections["operations"] += [
            (operation.name, kind, "", "", operation.size),
            *((f"  {f.name}", f.type, f.default, f.offset, f.size) for f in operation.fields),
        ]
    for entry in manifests.context:
        default = "required" if entry.required else entry.default
        row = entry.name, entry.role, entry.type, default, ", ".join(entry.producers)
        sections["context"].append(row)
    yield printable(f"{graph.name} ({graph.file}), fingerprint {graph.fingerprint}")
    for title, rows in sections.items():
        yield f"\n{title}\n{table(rows, indent='  ') if len(rows) > 1 else '  none'}"
    yield ""


def _feeds(intent: IntentEntry) -> str:
    def spelt(feed: Feed) -> str:
        if feed.adapter:
            return f"{feed.adapter}({feed.event})"
        return f"{feed.event}.{feed.field}" if feed.field else feed.event

    listed = ", ".join(map(spelt, intent.adapters))
    return f"{intent.reduce} of {listed}" if listed and intent.role == "intent" else listed
