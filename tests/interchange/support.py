import json

import pytest

import tickwise as tw
from tests.cli.support import write
from tickwise.interchange import import_chart

HEAD = '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0"'


def document(body, attributes=""):
    """The file of an SCXML document, whose body begins on line 2."""
    return write("chart.scxml", f"{HEAD} {attributes}>\n{body}\n</scxml>\n")


def machine(config):
    return write("machine.json", json.dumps(config, indent=1))


def errors(file):
    with pytest.raises(tw.CompileError) as raised:
        import_chart(file)
    found = raised.value.diagnostics
    return [(it.location.line, it.message) for it in found if it.severity == "error"]


class Run:
    """One actor of a graph, or of a file that is imported first."""

    def __init__(self, source, **fields):
        self.world = tw.World()
        graph = source if isinstance(source, tw.Graph) else tw.loads(import_chart(source).text)
        self.population = self.world.add(graph)
        self.actor = self.population.spawn(**fields)
        self.context = self.actor.context
        self.world.tick(0)

    def __call__(self, *steps):
        """The leaves after each step, which is an event or a number of seconds."""
        seen = []
        for step in steps:
            if isinstance(step, str):
                self.actor.send(step)
            self.world.tick(0 if isinstance(step, str) else step)
            seen.append(" ".join(path.split(".")[-1] for path in self.actor.states()))
        return seen
