"""Checks an asset against its logic and builds the immutable graph."""

from tickwise.compiler.api import check, check_text, load, loads
from tickwise.compiler.graph import Graph, Report

__all__ = ["Graph", "Report", "check", "check_text", "load", "loads"]
