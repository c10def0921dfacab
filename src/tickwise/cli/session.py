"""A graph in a world of its own, driven by a script: what the commands that run one share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from tickwise import compiler
from tickwise.api.world import World
from tickwise.catalog import Catalog
from tickwise.catalog.specs import Need
from tickwise.cli.logic import load_logic
from tickwise.cli.options import EngineName, usage_error
from tickwise.cli.output import print_stderr, progress, styled
from tickwise.cli.script import Cue, parse_settings, read_script
from tickwise.compiler.charts.triggers import received_by
from tickwise.compiler.standalone import fitting_operators, spawned_graphs
from tickwise.compiler.tables import Role, Variable
from tickwise.compiler.variables import merge_operators
from tickwise.data.diagnostics import printable

_FIELDS = {Role.INTENT: "intents", Role.SIGNAL: "signals", Role.CONTEXT: "context"}


class Session:
    def __init__(
        self,
        file: Path,
        logic: Sequence[str] | None,
        script: Path | None,
        settings: Sequence[str] | None,
        actors: int,
        engine: EngineName,
        hz: float,
        seed: int,
        history: int = 0,
    ) -> None:
        """Load everything and spawn the actors. Warnings go to stderr.

        `settings` are the NAME=VALUE texts of `--set`.
        """
        try:
            self.world = World(hz=hz, history=history, engine=engine, seed=seed)
        except ValueError as error:
            raise usage_error(error) from None
        catalog = Catalog(load_logic(logic, file))
        graph = compiler.load(file, catalog)
        for warning in graph.warnings:
            print_stderr(styled(warning))
        self.operators = fitting_operators(
            graph, catalog, lambda text: print_stderr(printable(f"note: {text}"))
        )
        variables = merge_operators(graph.tables.variables, self.operators)
        # By the number of the tick that they come before.
        self._cues: dict[int, list[Cue]] = {}
        events = [route.event for route in graph.tables.routes]
        events += (event for layer in graph.tables.layers for event in received_by(layer))
        events += [w.block for each in self.operators for w in each.takes(Need.INBOX) if w.block]
        for cue in read_script(script, graph.name, events, variables, hz, actors) if script else ():
            self._cues.setdefault(cue.tick, []).append(cue)
        values = _spawn_values(settings or (), variables)
        targets = [each.target for each in self.operators]
        self.population = self.world.add(graph, targets, allow_unconsumed=True)
        for spawned in spawned_graphs([graph], catalog):
            operators = fitting_operators(spawned, catalog, lambda _: None)
            self.world.add(spawned, [each.target for each in operators], allow_unconsumed=True)
        try:
            self.population.spawn_many(actors, **values)
        except (ValueError, MemoryError) as error:
            raise usage_error(error, "--actors") from None

    @property
    def last_cue(self) -> int:
        """The last tick that the script has input for, or 0."""
        return max(self._cues, default=0)

    def feed(self, tick: int) -> None:
        """Give the actors what the script has for this tick."""
        for cue in self._cues.get(tick, ()):
            rows = slice(None) if cue.actor is None else slice(cue.actor, cue.actor + 1)
            for variable, value in cue.values:
                columns = getattr(self.population, _FIELDS[variable.role])
                getattr(columns, variable.name)[rows] = value
            for event in cue.events:
                for actor in self.population[rows]:
                    actor.send(event)

    def step(self) -> None:
        """Run the next tick with its input."""
        self.feed(self.world.ticks + 1)
        self.world.tick()

    def run(self, ticks: int, after_tick: Callable[[], object] | None = None) -> None:
        """Run `ticks` more ticks, showing progress if that takes long."""
        with progress("ticks", ticks) as report:
            for done in range(ticks):
                self.step()
                if after_tick:
                    after_tick()
                report(done + 1)


def _spawn_values(settings: Iterable[str], variables: Sequence[Variable]) -> dict[str, Any]:
    types = {each.name: each.type for each in variables if each.role is not Role.SIGNAL}
    values = parse_settings(settings, types)
    if missing := [each.name for each in variables if each.required and each.name not in values]:
        wanted = " ".join(f"--set {name}=..." for name in missing)
        raise usage_error(f"the graph has parameters with no default: add {wanted}")
    return values
