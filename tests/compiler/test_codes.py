"""The manual lists exactly the codes that the source reports, and each has a test."""

import re
from pathlib import Path

import pytest

from tests.codes import ROOT, reported_in


@pytest.mark.slow
def test_the_manual_lists_every_code_and_no_other():
    page = (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)
    # The name of a package to install only looks like a code.
    reported = reported_in("cli") - {"pygame-ce"}
    for package in ("asset", "catalog", "compiler", "backends", "sim", "diagram", "animation"):
        reported |= reported_in(package)
    reported |= reported_in("interchange")
    assert sorted(listed) == sorted(reported)


def test_every_code_of_the_catalog_has_a_test_of_its_place():
    """These files compare a code together with its line, or with the text under its carets."""
    files = (*ROOT.glob("tests/catalog/test_*.py"), ROOT / "tests/cli/test_check.py")
    files += (ROOT / "tests/scripts/test_refusals.py",)
    tests = "".join(file.read_text(encoding="utf-8") for file in files)
    codes = reported_in("catalog") | {"import-failed"}
    assert {code for code in codes if not re.search(rf'"{code}", \S', tests)} == set()


def test_every_code_of_the_compiler_has_a_test():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.py"))
    assert {code for code in reported_in("compiler") if f'"{code}"' not in tests} == set()
