"""The tools behind three methods of core classes. A game loads none until it calls one."""

from typing import TYPE_CHECKING

from tickwise.data.plugins import plugin

if TYPE_CHECKING:
    from tickwise.api.driver import AttachedDebugger
    from tickwise.api.world import World
    from tickwise.compiler.graph import Graph


@plugin
def graph_source(graph: "Graph") -> str:
    from tickwise.backends.source import source_of

    return source_of(graph.tables)


@plugin
def graph_picture(graph: "Graph") -> str:
    from tickwise.diagram import svg

    return svg(graph)


@plugin
def debugger(world: "World", logic: object, port: int | None) -> "AttachedDebugger":
    from tickwise.editor.debugger import Debugger

    return Debugger(world, logic, port)
