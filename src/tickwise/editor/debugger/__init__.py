"""The time-travel debugger: the editor's page, showing a running game or a recording."""

from tickwise.editor.debugger.live import Debugger
from tickwise.editor.debugger.pacing import affordable_history, announce, attach, run_in_real_time
from tickwise.editor.debugger.replay import ReplayViewer
from tickwise.editor.debugger.report import write_report

__all__ = [
    "Debugger",
    "ReplayViewer",
    "affordable_history",
    "announce",
    "attach",
    "run_in_real_time",
    "write_report",
]
