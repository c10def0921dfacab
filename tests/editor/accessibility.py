"""Runs axe-core, from the page's development packages, on whatever a page is showing."""

from pathlib import Path

import pytest

from tests.editor.conftest import unavailable

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
# Only colours differ between the themes, so the second one needs only that rule.
_AUDIT = """async () => {
  const root = document.documentElement, first = root.dataset.theme, found = [];
  const rules = [["light", undefined], ["dark", ["color-contrast"]]];
  for (const [theme, runOnly] of rules) {
    root.dataset.theme = theme;
    document.getAnimations().forEach((each) => each instanceof CSSTransition && each.finish());
    const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
    for (const { id, nodes } of violations)
      found.push(`${theme} ${id} x${nodes.length}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  root.dataset.theme = first;
  return found;
}"""


def audit(page):
    """Fails unless it keeps every rule that axe-core applies by default, in both themes."""
    if not AXE.is_file():
        unavailable("axe-core is not installed: run npm ci in web")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    if found := page.evaluate(_AUDIT):
        pytest.fail("\n".join(found))
