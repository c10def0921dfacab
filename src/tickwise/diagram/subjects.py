"""What can be drawn."""

from typing import Any

from tickwise.asset.model import Asset
from tickwise.compiler.tables import Tables
from tickwise.diagram.assets import chart_of_asset
from tickwise.diagram.chart import Chart
from tickwise.diagram.tables import asset_of


def chart_of(subject: Any) -> Chart:
    """The chart of a graph, an asset, a document, or anything with a `chart()` method.

    An asset needs no logic. Raises CompileError if one of its transitions leads nowhere.
    """
    if isinstance(subject, Chart):
        return subject
    if isinstance(subject, Asset):
        return chart_of_asset(subject)
    if isinstance(tables := getattr(subject, "tables", None), Tables):
        return chart_of_asset(asset_of(tables))
    if isinstance(asset := getattr(subject, "asset", None), Asset):
        return chart_of_asset(asset)
    if callable(chart := getattr(subject, "chart", None)):
        return chart_of(chart())
    raise TypeError(f"cannot draw a {type(subject).__name__}: give a graph, an asset or a Chart")
