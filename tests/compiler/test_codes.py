"""The manual lists exactly the codes that the source reports, and each has a test."""

import ast
import re
from pathlib import Path

from tickwise.animation.codes import CODES as ANIMATION_CODES
from tickwise.asset.codes import CODES as ASSET_CODES
from tickwise.catalog.codes import CODES as CATALOG_CODES

ROOT = Path(__file__).parents[2]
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


def test_the_manual_lists_every_code_and_no_other():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)
    reported = {*ANIMATION_CODES, *ASSET_CODES, *CATALOG_CODES}
    for package in ("compiler", "engine", "runtime"):
        reported |= reported_in(package)
    assert sorted(listed) == sorted(reported)


def test_every_code_of_the_catalog_has_a_test_of_its_place():
    """These files compare a code together with its line, or with the text under its carets."""
    names = ("catalog/test_signatures.py", "catalog/test_purity.py", "cli/test_check.py")
    tests = "".join((ROOT / "tests" / name).read_text(encoding="utf-8") for name in names)
    assert {code for code in CATALOG_CODES if not re.search(rf'"{code}", \S', tests)} == set()


def test_every_code_of_the_compiler_has_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.py"))
    assert {code for code in reported_in("compiler") if f'"{code}"' not in tests} == set()
