"""Charts to and from other tools: SCXML both ways, and XState's JSON inwards."""

from tickwise.interchange.importing import ImportedChart, import_chart, is_chart_file
from tickwise.interchange.scxml_writer import scxml

__all__ = ["ImportedChart", "import_chart", "is_chart_file", "scxml"]
