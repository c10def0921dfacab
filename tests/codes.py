"""Finds the diagnostic codes that the source reports."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
REPORTING = {"Diagnostic", "diagnostic", "error", "error_in_code", "failure", "missing", "warn"}


def reported_in(package):
    """The codes in a package's reporting calls, and any with hyphens that it passes on."""
    codes = set()
    for path in (ROOT / "src" / "tickwise" / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                pattern = r"[a-z]+(-[a-z]+)*" if name in REPORTING else r"[a-z]+(-[a-z]+)+"
                texts = [str(it.value) for it in node.args if isinstance(it, ast.Constant)]
                found = [it for it in texts if re.fullmatch(pattern, it)]
                codes.update([it for it in found if it not in ("error", "warning")][:1])
    return codes
