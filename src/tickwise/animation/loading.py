"""Loading and checking controller assets."""

from dataclasses import dataclass
from pathlib import Path

from tickwise.animation.controller import Controller
from tickwise.animation.reading.document import read_controller
from tickwise.asset.findings import Findings
from tickwise.asset.recognising import has_animator
from tickwise.asset.source import Source
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.files import FilePath


@dataclass(frozen=True, slots=True, repr=False)
class ControllerReport(Findings):
    """What checking found. `controller` is None if there are errors."""

    controller: Controller | None
    diagnostics: tuple[Diagnostic, ...]


def check_controller(path: FilePath) -> ControllerReport:
    """Read a controller and report all that is wrong with it. Never raises."""
    return check_source(Source.open(path))


def load_controller(path: FilePath) -> Controller:
    """Read a controller from a YAML or JSON file. Raises CompileError."""
    return _accepted(check_controller(path))


def loads_controller(text: str | bytes) -> Controller:
    """Like `load_controller`, for the text of one."""
    return _accepted(check_source(Source(text)))


def is_controller(path: FilePath) -> bool:
    """Whether the file is meant as a controller rather than a graph."""
    # A pipe can be read only once, and that is left to the caller.
    return Path(path).is_file() and has_animator(Source.open(path))


def check_source(source: Source) -> ControllerReport:
    controller = read_controller(source)
    found = dict.fromkeys(source.diagnostics)
    in_order = sorted(found, key=lambda each: (each.location.line, each.location.column))
    return ControllerReport(controller, tuple(in_order))


def _accepted(report: ControllerReport) -> Controller:
    if report.controller is None:
        raise CompileError(report.diagnostics)
    return report.controller
