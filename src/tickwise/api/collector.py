"""Collects counts by state and chosen fields over time, as columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tickwise.api.driver import Driver
from tickwise.api.population import Population
from tickwise.api.rewinding import visiting
from tickwise.api.tables import field_columns, state_columns
from tickwise.data.errors import MissingExtraError, unknown_name
from tickwise.data.files import FilePath
from tickwise.sim.rate import whole_number

_TIMES = ("tick", "seconds")


class Collector:
    """Made by `world.collect`. After a rewind or a rollback it holds the run that stands."""

    def __init__(
        self,
        driver: Driver,
        populations: Mapping[str, Population],
        fields: Sequence[str],
        every: int,
        per_actor: bool,
    ) -> None:
        driver.require_idle("start collecting")
        self._driver, self._populations = driver, populations
        self._fields, self._is_per_actor = fields, per_actor
        self._every = whole_number("every", every, 1)
        stores = [entry.executor.store for entry in driver.populations.values()]
        known = [name for store in stores for name, _ in field_columns(store)]
        for field in fields:
            if not isinstance(field, str):
                raise TypeError(f'name each field, as in collect("hp", "pos"), not {field!r}')
            if not any(_is_part(name, field) for name in known):
                raise unknown_name("field", field, "any population of this world", known)
        # By tick, oldest first: its rows, as one set of columns or one for each population.
        self._samples: dict[int, list[dict[str, Any]]] = {}
        self._means: set[str] = set()
        self._sample()
        driver.observers.append(self)

    def table(self) -> dict[str, NDArray[Any]]:
        """Columns that pandas and Polars accept. A value that a row lacks is NaN or None."""
        parts = [part for sample in self._samples.values() for part in sample]
        table: dict[str, NDArray[Any]] = {"tick": np.zeros(0, np.int64), "seconds": np.zeros(0)}
        for name, example in {n: column for part in parts for n, column in part.items()}.items():
            missing = np.nan if np.asarray(example).dtype.kind in "biuf" else None
            pieces = [part.get(name, [missing] * len(part["tick"])) for part in parts]
            table[name] = np.concatenate(pieces)
        return table

    def plot(self, path: FilePath) -> None:
        """Draw the counts, and below them the means, in a PNG, SVG or PDF file."""
        if self._is_per_actor:
            raise ValueError("only counts and means can be plotted: leave out per_actor=True")
        try:
            from matplotlib.figure import Figure
        except ImportError:
            raise MissingExtraError.of("plotting", "plot") from None
        table = self.table()
        series = [name for name in table if name not in _TIMES]
        totals = [0, *(table[name] for name in self._populations if name in table)]
        counts = (name for name in series if name not in self._means)
        # A state that nobody or everybody is always in would only hide another line.
        shown = [
            name
            for name in counts
            if name in self._populations or not any((table[name] == n).all() for n in totals)
        ]
        panels = {"actors": shown}
        panels |= {f"mean of {name}": [name] for name in series if name in self._means}
        figure = Figure(figsize=(9, 2 + 2 * len(panels)), layout="constrained")
        heights = [2] + [1] * (len(panels) - 1)
        grid = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)
        for axes, (title, names) in zip(grid[:, 0], panels.items(), strict=True):
            for name in names:
                width = 2.5 if name in self._populations else 1.2
                axes.plot(table["seconds"], table[name], label=name, linewidth=width)
            axes.set_title(title, loc="left", parse_math=False)
        if lines := grid[0, 0].get_lines():
            legend = figure.legend(lines, panels["actors"], loc="outside right upper")
            for text in legend.get_texts():
                text.set_parse_math(False)
        grid[-1, 0].set_xlabel("seconds")
        figure.savefig(path)

    def close(self) -> None:
        """Stop collecting. The table stays."""
        if self in self._driver.observers:
            self._driver.observers.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        if self._driver.simulation.ticks % self._every == 0:
            self._sample()

    def jumped(self) -> None:
        replayed, now = self._driver.replayed, self._driver.simulation.ticks
        first = replayed.start if replayed else now
        while self._samples and next(reversed(self._samples)) >= first:
            self._samples.popitem()
        for tick in replayed[:-1]:
            if tick % self._every == 0:
                with visiting(self._driver, self._driver.simulation.snapshot_after(tick)):
                    self._sample()
        self.after_tick()

    def _sample(self) -> None:
        simulation = self._driver.simulation
        when = {"tick": simulation.ticks, "seconds": simulation.seconds}
        if self._is_per_actor:
            parts = [self._actors(name, when) for name in self._populations]
        else:
            parts = [{name: [value] for name, value in (*when.items(), *self._summary())}]
        self._samples[simulation.ticks] = parts

    def _actors(self, population: str, when: Mapping[str, float]) -> dict[str, Any]:
        store = self._driver.populations[population].executor.store
        fields = dict(self._chosen(population))
        count = len(store)
        shared = {name: np.full(count, value) for name, value in when.items()}
        shared["population"] = np.full(count, population)
        own = state_columns(store, fields) | fields
        return shared | {f"actor.{n}" if n in shared else n: each for n, each in own.items()}

    def _summary(self) -> Iterator[tuple[str, float]]:
        for name, population in self._populations.items():
            yield f"{name}.count" if name in _TIMES else name, len(population)
            layers = population.graph.tables.layers
            for layer in layers:
                prefix = f"{name}.{layer.name}" if len(layers) > 1 else name
                leaves = [state.path for state in layer.states if not state.children]
                counts = dict.fromkeys(leaves, 0) | population.counts(layer.name)
                for path in leaves if len(leaves) > 1 else ():
                    yield f"{prefix}.{path}", counts[path]
            for field, column in self._chosen(name):
                if column.dtype.kind not in "biuf":
                    raise ValueError(f'"{field}" has no mean: collect it with per_actor=True')
                self._means.add(f"{name}.{field}")
                yield f"{name}.{field}", column.mean() if len(column) else np.nan

    def _chosen(self, population: str) -> Iterator[tuple[str, NDArray[Any]]]:
        store = self._driver.populations[population].executor.store
        store.compact()
        for name, column in field_columns(store, {f.partition(".")[0] for f in self._fields}):
            if any(_is_part(name, field) for field in self._fields):
                is_lists = isinstance(column, list)
                yield name, np.fromiter(column, object, len(column)) if is_lists else column


def _is_part(column: str, field: str) -> bool:
    return column == field or column.startswith(f"{field}.")
