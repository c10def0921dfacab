"""The `tickwise` command. It exits with 0, with 1 for a problem found, or 2 for a wrong call."""

from tickwise.cli.app import main

__all__ = ["main"]
