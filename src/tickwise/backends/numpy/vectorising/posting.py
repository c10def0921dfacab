"""What a step by columns posts: a table of messages for each place in it that writes one."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.numpy.vectorising.dataflow import Lookup, Node
from tickwise.backends.numpy.vectorising.values import NoColumnError, Number
from tickwise.backends.numpy.vectorising.variables import Variables, slot_of
from tickwise.codegen.views import Span, View
from tickwise.data.fields import INT
from tickwise.layout.cells import WORD, Cell, dtype_of
from tickwise.layout.messages import KIND, ROW, TARGET

# No field can have these names.
_KIND, _TARGET = Cell("<kind>", INT, 0, KIND * WORD), Cell("<target>", INT, 0, TARGET * WORD)


class Posting:
    """Each of `rows` posts a message of so many words, which is zero but for `cells`."""

    def __init__(self, rows: Node, words: int) -> None:
        self.rows, self._words = rows, words
        self.cells: dict[Cell, Node] = {}

    @property
    def nodes(self) -> Sequence[Node]:
        return [self.rows, *self.cells.values()]

    @cached_property
    def _dtype(self) -> np.dtype[Any]:
        return dtype_of(self.cells, self._words * WORD)

    def table(self, columns: Iterator[Any], is_done: Any) -> NDArray[np.int64] | None:
        """Takes a column for each of `nodes`. Only the rows that are done post anything."""
        (places,) = (next(columns) & is_done).nonzero()
        given = list(zip(self.cells, columns, strict=False))
        if not len(places):
            return None
        table = np.zeros((len(places), self._words), np.int64)
        table[:, ROW], messages = places, table.view(self._dtype)[:, 0]
        for cell, column in given:
            messages[cell.name] = column[places] if column.ndim else column
        return table


class Message(NamedTuple):
    posting: Posting
    view: View


class Journal:
    """Stands in for the worker's. A message's place is that of its posting in `postings`."""

    def __init__(self, variables: Variables, words: int) -> None:
        self.postings: list[Posting] = []
        self._variables, self._words = variables, words

    def note(self, _: View, kind: Number, row: object, target: Number, *zeros: Number) -> object:
        """As `library.note` is called for what goes in the outbox."""
        message = Posting(self._variables.paths.now.rows, self._words)
        self._set(message, _KIND, kind)
        self._set(message, _TARGET, target)
        self.postings.append(message)
        return self._variables.arithmetic.constant(len(self.postings) - 1)

    def message(self, span: Span, place: Number) -> Message:
        if (
            not (isinstance(place.node, Lookup) and isinstance(span.element, View))
            or place.node.keys
        ):
            raise NoColumnError
        return Message(self.postings[int(place.node.table)], span.element)

    def write(self, message: Message, name: str, value: object) -> None:
        """Generated code does this for all the rows that have just noted the message."""
        self._set(message.posting, slot_of(message.view, name).cell, value)

    def _set(self, posting: Posting, cell: Cell, value: object) -> None:
        for scalar, stored in self._variables.stored(cell, value).items():
            posting.cells[scalar] = self._variables.for_storing(stored)
