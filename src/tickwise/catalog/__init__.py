"""Decorators, and the catalog that reads requirements off signatures."""

from tickwise.catalog.blocks import block_spec
from tickwise.catalog.catalog import Catalog
from tickwise.catalog.decorators import (
    action,
    adapter,
    condition,
    derived,
    evaluator,
    operator,
    reducer,
    state,
    task,
)
from tickwise.catalog.digest import logic_digest
from tickwise.catalog.purity import purity_diagnostics
from tickwise.catalog.signatures import logic_spec

__all__ = [
    "Catalog",
    "action",
    "adapter",
    "block_spec",
    "condition",
    "derived",
    "evaluator",
    "logic_digest",
    "logic_spec",
    "operator",
    "purity_diagnostics",
    "reducer",
    "state",
    "task",
]
