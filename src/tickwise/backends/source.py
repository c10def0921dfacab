"""The generated step as text, for people to read."""

from tickwise.backends.cpython.step import python_step
from tickwise.compiler.tables import Tables
from tickwise.layout.row import Layout


def source_of(tables: Tables) -> str:
    """The Python engine's step without operators. States and transitions go by file order."""
    step = python_step(Layout(tables), {})
    constants = [f"{name} = {table!r}\n" for name, table in step.tables.items()]
    return "".join([*constants, "\n\n", step.source]).lstrip()
