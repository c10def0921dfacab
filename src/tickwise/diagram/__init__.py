"""Pictures of a graph: Mermaid, DOT and PlantUML text, and an SVG drawing that needs no tools."""

from tickwise.diagram.chart import Arrow, Box, Chart
from tickwise.diagram.drawing import svg
from tickwise.diagram.languages import dot, mermaid, plantuml
from tickwise.diagram.subjects import chart_of

__all__ = ["Arrow", "Box", "Chart", "chart_of", "dot", "mermaid", "plantuml", "svg"]
