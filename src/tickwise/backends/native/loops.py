"""How machine code goes through the rows, and copies them into history on its way."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tickwise.backends.letters import ROWS_AHEAD
from tickwise.backends.worker import GROUP
from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, CopyBytes, Do, Expr, If, call
from tickwise.codegen.library import DROPPED, DROPPED_BEFORE_ROW, NOTED, note
from tickwise.codegen.lowering.intents import gather_input
from tickwise.codegen.lowering.loops import RANGE, Bytes, Loops
from tickwise.codegen.names import INDEX
from tickwise.codegen.passes.gating import SIGNALS_ARE_DOWN
from tickwise.codegen.passes.merging import USUAL_SHARE
from tickwise.codegen.phases import Phase, plan_phases
from tickwise.data.fields import BOOL, INT, FieldType
from tickwise.layout.cells import CACHE_LINE, INT32, WORD, round_up
from tickwise.layout.frame import OperationFrame
from tickwise.layout.layer import LayerLayout
from tickwise.layout.messages import HEADER_WORDS, KIND
from tickwise.layout.others import searched_around
from tickwise.layout.row import Layout

# The keys of the rows in the order in which phases take them, and of whether they do.
ORDER, IS_ORDERED = "row_order", "is_ordered"
# The keys of the last turn that a pass began, and of whether groups are copied past the caches.
CURSOR, IS_STREAMING = "cursor", "is_streaming"
# The keys of how many messages the journal may hold and still have room for a group's, and of
# the most that one row may write.
JOURNAL_MARK, MOST_NOTES = "journal_mark", "most_notes"
# The function that stands for the library's wherever generated code calls that.
NOTE = note.__name__
# Far enough for memory to answer before the loop gets there.
_BYTES_AHEAD = 2048
_TURNS_AHEAD = 12
# The place in the order, and the first byte of the row to ask memory for.
_TURN, _SOON = ir.Local("visit"), ir.Local("soon")
# The ranges of turns in the batch and in the group.
_GROUP_START, _GROUP_STOP = ir.Local("group_start"), ir.Local("group_stop")
_FIRST, _END = ir.Local("batch_start"), ir.Local("batch_stop")


class NativeLoops(Loops):
    """A loop takes its rows in batches, and stops early if the journal might not hold the next's.

    Where copying is much of the work, it copies a group of rows at once, in whole cache lines.
    A step whose branches are hard to foresee does better to copy each row in its turn.
    """

    def __init__(
        self, layout: Layout, frame: OperationFrame, instances: Mapping[int, object]
    ) -> None:
        super().__init__(layout, frame, instances)
        self._may_be_ordered = bool(searched_around(layout))
        is_plain = len(layout.layers) == 1 == len(plan_phases(layout)) and not self._may_be_ordered
        self._is_grouped = is_plain and _mostly_alike(layout.layers[0])

    def define_note(self) -> None:
        """For listeners. A step has many of these calls, and most games never reach them."""
        header = map(ir.Local, ("kind", "place", "target", "sender", "sequence"))
        given = ir.Local("journal", self.work.journal), *header
        self.lowering.functions.insert(
            0, ir.Function(NOTE, given, [Do(call("write_note", *given))])
        )
        self.lowering.apart.append(NOTE)

    def blank_frame(self) -> Expr:
        """LLVM folds a constant table into the code that reads the frame."""
        return ir.table("BLANK_FRAME", memoryview(self.lowering.frame.record.blank).cast("q"))

    def staged_frame(self) -> Bytes:
        return self.work.array("staged"), INDEX * self.lowering.frame.size

    def either_set(self, first: Expr, second: Expr) -> ir.Operand:
        return first | second

    def gather_input(self) -> Block:
        """A row's list is empty in a tick with no mail, and costs less to test than both."""
        return gather_input(self.lowering, True, self._fetch_letter)

    def _fetch_letter(self) -> Block:
        """Letters may lie in any order, so memory is asked for the first of a later row."""
        messages, inbox = self.layout.messages, self.work.inbox_bytes()
        if inbox is None or self._may_be_ordered:
            return []
        start, last = (
            self.work.mail_list(INDEX + ROWS_AHEAD)[0] * messages.words,
            messages.words - 1,
        )
        # With one kind of event, the header is seldom read.
        first = min(HEADER_WORDS, last) if len(messages.received) == 1 else KIND
        ends = dict.fromkeys((first, last))
        return [Do(call("fetch_to_read", inbox, (start + at) * WORD, 1)) for at in ends]

    def begin_row(self) -> Block:
        """Notes what is needed to take the row back, should it raise."""
        counters, can_drop = self.work["counters"], self.layout.messages.can_drop
        dropped = [Assign(counters[DROPPED_BEFORE_ROW], counters[DROPPED])] if can_drop else []
        return [*dropped, Assign(SIGNALS_ARE_DOWN, False), *super().begin_row()]

    def each_row(self, body: Block, phase: Phase | None) -> Block:
        turn: list[ir.Statement] = [Assign(self._cell(CURSOR), _TURN), Assign(INDEX, _TURN)]
        if phase and self._may_be_ordered:
            look_up = Assign(INDEX, self.work.array(ORDER, INT32)[_TURN])
            turn.append(If(self._cell(IS_ORDERED, BOOL), [look_up]))
        room = self._cell(JOURNAL_MARK) - self.work["counters"][NOTED]
        most, stop = self._cell(MOST_NOTES), RANGE[1]
        # A batch ends where a group does. One that begins within a group goes no further.
        more = ir.Select(most, ir.Binary("//", room, most), stop)
        end = (_FIRST + GROUP + ir.Select(_FIRST & GROUP - 1, 0, more)) & -GROUP
        batch: Block = [ir.For(_TURN, (_FIRST, _END), [*turn, *body])]
        each_batch = [
            If(ir.any_of(stop <= _FIRST, room < 0), [ir.Break()]),
            Assign(_END, call(min, stop, end, returns=INT)),
            *(self._in_groups([*turn, *body]) if phase and self._is_grouped else batch),
            Assign(_FIRST, _END),
        ]
        return [Assign(_FIRST, RANGE[0]), ir.Loop(each_batch)]

    def before_row(self, phase: Phase) -> Block:
        """Copies a row while it is in the cache: into history, or for a traceback."""
        live, size = self.work["rows"], self.layout.size
        if phase.number:
            spare = CopyBytes((self.work.array("spare_row"), None), (live, INDEX * size), size)
            return [*self._fetch_rows([live]), spare]
        put_aside = [CopyBytes(kept, fed, size) for kept, fed, size in self._fed_bytes()]
        return put_aside if self._is_grouped else [*self._keep_row(), *put_aside]

    def lower_signals(self) -> Block:
        restore = (CopyBytes(fed, kept, size) for kept, fed, size in self._fed_bytes())
        lower = super().lower_signals()
        if self._is_grouped:
            # LLVM joins this test to the lone layer's gate, so a calm row is spared the stores.
            lower = [If(ir.Unary("not", SIGNALS_ARE_DOWN), lower)]
        spend = [*lower, *restore]
        if self._is_grouped or not self.layout.input_size:
            return spend
        # Marked as rare, this would speed other ticks up and slow a replay down.
        return [If(self.work["feeding"], self._feed_row(), spend)]

    def _cell(self, key: str, kind: FieldType = INT) -> Expr:
        return self.work.at(self.work.scratch(key, kind))

    def _keep_row(self) -> Block:
        live, before, size = self.work["rows"], self.work.array("before"), self.layout.size
        copy = CopyBytes((before, INDEX * size), (live, INDEX * size), size)
        return [*self._fetch_rows([before, live]), copy]

    def _in_groups(self, body: Block) -> Block:
        live, before, size = self.work["rows"], self.work.array("before"), self.layout.size
        stream = [Do(call("stream_lines", before, live, _GROUP_START * size, GROUP * size))]
        whole_end = ir.Select(self._cell(IS_STREAMING, BOOL), _END - (GROUP - 1), 0)
        group = _GROUP_START, _GROUP_STOP
        copy = [
            Assign(_GROUP_STOP, call(min, _GROUP_STOP, _END, returns=INT)),
            ir.For(INDEX, group, self._keep_row()),
        ]
        each_group = [
            Assign(_GROUP_STOP, _GROUP_START + GROUP),
            If(whole_end > _GROUP_START, stream, copy),
            ir.For(_TURN, group, body),
            If(self.work["feeding"], [ir.For(INDEX, group, self._feed_row())], is_rare=True),
            Assign(_GROUP_START, _GROUP_STOP),
            If(_GROUP_START >= _END, [ir.Break()], is_rare=True),
        ]
        # In a counted loop, LLVM would keep a pointer into each array up to date.
        return [Assign(_GROUP_START, _FIRST), ir.Loop(each_group)]

    def _feed_row(self) -> Block:
        """For a replay: puts the next tick's input in place while the row is in the cache."""
        if not (size := self.layout.input_size):
            return []
        given, place = self.work.array("next_input"), INDEX * self.layout.size
        copy = CopyBytes((self.work["rows"], place), (given, place), size)
        # The processor looks ahead by itself if no line is skipped.
        if self.layout.size <= CACHE_LINE:
            return [copy]
        later = place + _BYTES_AHEAD // 2
        return [Do(call("fetch_to_read", given, later, min(size, _BYTES_AHEAD))), copy]

    def _fetch_rows(self, arrays: Sequence[Expr]) -> Block:
        """Asks memory for a row whose turn will soon come."""
        size = reach = self.layout.size
        aim: list[ir.Statement] = [Assign(_SOON, INDEX * size + _BYTES_AHEAD)]
        if self._may_be_ordered:
            order, later = self.work.array(ORDER, INT32), _TURN + _TURNS_AHEAD
            ahead: list[ir.Statement] = [Assign(_SOON, order[later] * size)]
            if self.layout.messages.received:
                lists = self.work.array("mail_lists", INT32)
                ahead.append(Do(call("fetch_to_read", lists, order[later] * WORD, 1)))
            aim.append(If(ir.all_of(self._cell(IS_ORDERED, BOOL), later < RANGE[1]), ahead))
            # A row that is reached out of order may end in a line that no neighbour has asked for.
            reach += CACHE_LINE - WORD if size % CACHE_LINE else 0
        fetches = (call("fetch_ahead", each, _SOON, min(reach, _BYTES_AHEAD)) for each in arrays)
        return [*aim, *map(Do, fetches)]

    def _fed_bytes(self) -> Iterator[tuple[Bytes, Bytes, int]]:
        """Where a tick of one pass puts aside each intent that events feed, its place and size."""
        layout = self.layout
        for cell in dict.fromkeys(layout.fed_intents) if layout.is_one_pass else ():
            # A copy must begin at a word.
            start = cell.offset - cell.offset % WORD
            words = FieldType("int64", round_up(cell.end - start, WORD) // WORD)
            kept = self._cell(f"unfed_{cell.name}", words)
            yield (kept, None), (self.work["rows"], INDEX * layout.size + start), cell.end - start


def _mostly_alike(layer: LayerLayout) -> bool:
    """Whether the paths to most of the leaves of a machine or a tree run the same logic."""
    states = layer.table.states
    paths = Counter(
        tuple(use.logic.name for at in leaf.chain for use in states[at].uses)
        for leaf in states
        if not leaf.children
    )
    return not layer.chart and max(paths.values(), default=0) >= USUAL_SHARE * paths.total()
