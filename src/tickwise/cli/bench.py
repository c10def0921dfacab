"""`tickwise bench`: runs suites of benchmarks."""

import dataclasses
import importlib
import os
import platform
from contextlib import suppress
from importlib import metadata
from typing import Annotated, Any

import typer

from tickwise.bench import SUITES
from tickwise.bench.frame import Row, Table
from tickwise.cli import options
from tickwise.cli.options import usage_error
from tickwise.cli.output import print_json, print_stderr, stdout_to_stderr, table
from tickwise.data.errors import suggestion

_PACKAGES = (
    "tickwise", "numpy", "numba", "transitions", "sismic", "python-statemachine", "py_trees",
    "mesa",
)  # fmt: skip
_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns"))


def bench(
    suites: Annotated[
        list[str] | None,
        typer.Argument(metavar="SUITE", help=f"Any of {', '.join(SUITES)}. By default, all."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer rounds and smaller sizes, so rougher figures.")
    ] = False,
    only_list: Annotated[bool, typer.Option("--list", help="Describe the suites.")] = False,
    as_json: options.Json = False,
) -> None:
    """Measure Tickwise beside hand-written code and other libraries."""
    if only_list:
        print_json(dict(SUITES)) if as_json else typer.echo(table(SUITES.items()))
        return
    for name in suites or ():
        if name not in SUITES:
            raise usage_error(f'no suite "{name}": {suggestion(name, SUITES)}')
    machine = _machine()
    if not as_json:
        typer.echo(", ".join(f"{key} {value}" for key, value in machine.items()))
    results: dict[str, list[dict[str, Any]]] = {name: [] for name in suites or SUITES}
    with stdout_to_stderr(as_json):
        for name, tables in results.items():
            print_stderr(f"Running {name}...")
            for measured in importlib.import_module(f"tickwise.bench.{name}").run(quick):
                tables.append(dataclasses.asdict(measured))
                if not as_json:
                    typer.echo(_as_text(measured))
    if as_json:
        print_json({"machine": machine, "quick": quick, "suites": results})


def _machine() -> dict[str, object]:
    described: dict[str, object] = {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "Python": platform.python_version(),
    }
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            described[package] = metadata.version(package)
    return described


def _as_text(measured: Table) -> str:
    rows = [_cells(row) for row in measured.rows]
    if measured.baseline:
        rows.insert(0, ("", "median", "slowest", "ratio", ""))
    return f"\n{measured.title}\n{table(rows, '<>>>', indent='  ')}"


def _cells(row: Row) -> tuple[str, ...]:
    ratio = "" if row.ratio is None else f"{_rounded(row.ratio)}x"
    return row.name, _amount(row.value, row.unit), _amount(row.slowest, row.unit), ratio, row.note


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "s":
        scale, unit = next((each for each in _TIME_UNITS if value >= each[0]), _TIME_UNITS[-1])
        value /= scale
    return f"{_rounded(value)} {unit}".rstrip()


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
