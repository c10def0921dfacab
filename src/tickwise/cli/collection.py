"""The options of `tickwise run` that collect data over time."""

import csv
import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from tickwise.api.collector import Collector
from tickwise.api.world import World
from tickwise.cli.options import check_output, usage_error
from tickwise.data.errors import MissingExtraError
from tickwise.data.files import write_atomically

_PICTURES = (".png", ".svg", ".pdf")


class Collection:
    """Refuses what it could not write before the run, and not after it."""

    def __init__(
        self, asset: Path, table: Path | None, plot: Path | None, fields: Sequence[str], every: int
    ) -> None:
        if (fields or every > 1) and not (table or plot):
            raise usage_error("--collect and --every need --csv or --plot")
        for option, path in (("--csv", table), ("--plot", plot)):
            check_output(path, asset, option)
            if path and not path.parent.is_dir():
                raise usage_error(f"there is no folder {path.parent}", option)
        if plot and plot.suffix.lower() not in _PICTURES:
            raise usage_error(f"end the name with one of {', '.join(_PICTURES)}", "--plot")
        if plot and not find_spec("matplotlib"):
            raise MissingExtraError.of("--plot", "plot")
        self._table, self._plot, self._fields, self._every = table, plot, fields, every
        self._collector: Collector | None = None

    def start(self, world: World) -> None:
        if self._table or self._plot:
            try:
                self._collector = world.collect(*self._fields, every=self._every)
            except ValueError as error:
                raise usage_error(error, "--collect") from None

    def write(self) -> None:
        if self._collector and self._table:
            columns, text = self._collector.table(), io.StringIO()
            rows = zip(*(column.tolist() for column in columns.values()), strict=True)
            csv.writer(text).writerows([columns, *rows])
            write_atomically(self._table, text.getvalue())
        if self._collector and self._plot:
            self._collector.plot(self._plot)
