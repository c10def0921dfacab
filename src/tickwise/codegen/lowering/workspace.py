"""Builds the views that generated code reaches through its two arguments, `row` and `work`."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import chain

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen import grid_leases, library, primitives
from tickwise.codegen.ir import Assign, Block, Expr, For, If, Local, Member, call, type_of
from tickwise.codegen.lowering.others import others_view
from tickwise.codegen.names import INDEX, LETTER, ROW, WORK, Namer
from tickwise.codegen.views import Area, Slot, Span, View
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType, GridType
from tickwise.layout.cells import INT32, UINT8, WORD, Cell, Record
from tickwise.layout.frame import OperationFrame
from tickwise.layout.messages import KIND
from tickwise.layout.row import Layout

SETTINGS = "settings"
_ADDRESS_AND_LENGTH = FieldType("int64", 2)
_ADDRESS_AND_SHAPE = FieldType("int64", 3)
# Members that `row` or `work` may get later, and so no block's view may be called.
_RESERVED = (
    "actor_at", "before", "blank_frame", "calm", "frame", "inbox", "index", "mail_lists",
    "mail_links", "inbox_bytes", "next_input", "posters", "spawners", "spawnable",
    "spare_row", "staged", "tried", "weights", "chosen", "raised",
)  # fmt: skip
_REFUSALS = {
    Need.INTENT: "intents are set by the game",
    Need.SIGNALS: "ask for tw.Write[...] to raise a signal",
    Need.CONTEXT: "ask for tw.Write[...] to produce it",
    Need.OPERATION: "operators only read operations",
    Need.SHARED: "shared data is set by the game",
    Need.EVENT: "an event cannot be changed once it is sent",
}


class Workspace:
    """Each method returns the expression that reaches a view, making it on first use.

    `work` lies over a worker's scratch memory, which begins with the operation frame.
    """

    def __init__(self, layout: Layout, frame: OperationFrame) -> None:
        self._layout = layout
        self._frame = frame
        self._paths: dict[Hashable, Member] = {}
        self.record = Record(start=frame.size)
        self.row = View("Row", "row", _slots(layout.record.cells.values()), stride=layout.size)
        self.cells = View("Cells", "work", _slots(frame.record.cells.values()))
        self.work = View("Work", "work", {"cells": self.cells}, plain=True)
        self._namer = Namer({*_RESERVED, *chain(*map(received_keys, layout.messages.taken))})
        for name in ("flicks", "held", "has_mail", "listening", "inbox_limit", "feeding"):
            self.work.members[name] = Slot(self.record.add(name, INT))
        self.work.members["rank"] = Slot(self.record.add("rank", INT32))
        self.work.members["tick"] = self._tick()
        self.work.members["journal"] = self.journal = self._journal()
        self.work.members["rows"] = self._span("rows", self.row)
        self.work.members["counters"] = self._unchecked("counters", INT)

    def __getitem__(self, name: str) -> Member:
        return Member(WORK, name, self.work.members[name])

    def scratch(self, name: str, kind: FieldType) -> Cell:
        """A cell of `work.cells`, which holds nothing from one actor to the next."""
        cell = self.record.add(name, kind)
        self.cells.members.setdefault(name, Slot(cell))
        return cell

    def at(self, cell: Cell) -> Member:
        """A cell of the scratch memory or of the frame."""
        return Member(self["cells"], cell.name, Slot(cell))

    def array(self, key: str, element: FieldType = UINT8) -> Member:
        """An array that the runtime binds to `key`."""
        self.work.members.setdefault(key, self._span(key, element, writable=True))
        return self[key]

    def settings(self, element: FieldType) -> Member:
        """The words that the runtime binds to `SETTINGS`, as ints or as floats."""
        name = f"_{SETTINGS}_{element.scalar}"
        span = replace(self._span(SETTINGS, element), is_checked=False)
        self.work.members.setdefault(name, span)
        return self[name]

    def as_stored(self, value: Expr) -> Expr:
        """For a bool in the row, its byte, which may be any number but 0 if it is true."""
        match value:
            case Member(owner, name, Slot(cell)) if owner is ROW and cell.type == BOOL:
                byte = replace(cell, name=f"_byte_{name}", type=UINT8)
                self.row.members.setdefault(byte.name, Slot(byte))
                return in_row(byte)
        return value

    def frame_bytes(self) -> Member:
        return self.bytes_of(Cell("frame", FieldType("uint8", self._frame.size), (), offset=0))

    def bytes_of(self, cell: Cell) -> Member:
        """An array in the frame, which CPython then sees as bytes."""
        self.work.members.setdefault(cell.name, Slot(cell))
        return self[cell.name]

    def block(self, block: BlockSpec, area: Area, cells: Iterable[Cell], writes: bool) -> Member:
        placed = dict(zip((field.name for field in block.fields), cells, strict=True))

        def make() -> View:
            slots = {name: Slot(cell, writes) for name, cell in placed.items()}
            # States share the cells of their memory, so only the field knows its own class.
            for field in (
                field for field in block.fields if field.type.enum or field.type.is_packed
            ):
                slots[field.name] = Slot(replace(placed[field.name], type=field.type), writes)
            return View(block.name, area, {**slots}, refusal=_REFUSALS.get(block.kind, ""))

        return self._path((block, tuple(placed.values()), writes), make)

    def operation(self, block: BlockSpec, writes: bool) -> Member:
        if block in self._frame.loose:
            cells = _slots(Cell(field.name, field.type, field.default) for field in block.fields)
            return self._path(block, lambda: View(block.name, "work", cells, plain=True))

        def make() -> View:
            ranks = self._frame.ranks.get(block, {}) if writes else {}
            view = View(block.name, "work", refusal=_REFUSALS[Need.OPERATION])
            for name, cell in self._frame.values[block].items():
                view.members[name] = Slot(cell, writes, ranks.get(name))
            if block.discrete and not writes:
                view.members["sequence"] = Slot(self._frame.sequences[block], False)
            return view

        return self._path((block, writes), make)

    def shared(self, block: BlockSpec) -> Member:
        def make() -> View:
            view = View(block.name, "work", plain=True, refusal=_REFUSALS[Need.SHARED])
            for field in block.fields:
                key, kind = shared_key(self._layout, block, field.name), field.type
                view.members[field.name] = (
                    Slot(self.record.add(key, field.type), False)
                    if field.type.length is None
                    else self._span(key, kind if isinstance(kind, GridType) else kind.element)
                )
            return view

        return self._path(block, make)

    def others(self, block: BlockSpec) -> Member:
        return self._path(
            ("others", block), lambda: others_view(self._layout, block, self.record, self._span)
        )

    def lease(self, block: BlockSpec, writes: bool) -> Member:
        def make() -> View:
            cells = self._layout.leases[block]._asdict()
            view = View(block.name, "row", {name: Slot(c, writes) for name, c in cells.items()})
            kind = INT if block.is_on_actors else BOOL
            view.members["taken"] = self._span(taken_key(self._layout, block), kind)
            view.refusal = "only states and tasks can claim or release a lease"
            changes = (library.claim, library.release, library.heartbeat) if writes else ()
            view.methods = _methods(library.is_free, *changes)
            if block.grid:
                view.members["grid"] = self._span(grid_key(self._layout, block), FLOAT)
                is_flat = len(block.grid) == 2
                cell_of = grid_leases.cell_of_2d if is_flat else grid_leases.cell_of_3d
                view.methods |= {"cell_of": cell_of, **_methods(grid_leases.is_free_at)}
                view.methods |= _methods(grid_leases.claim_at) if writes else {}
            if block.is_on_actors:
                on_actors = {"is_free": library.is_actor_free, "claim": library.claim_actor}
                view.methods = {n: on_actors.get(n, each) for n, each in view.methods.items()}
            return view

        return self._path((block, writes), make)

    def progress(self, cell: Cell) -> Member:
        return self._path(
            ("progress", cell), lambda: View("Progress", "row", {"value": Slot(cell)})
        )

    def me(self) -> Member:
        assert self._layout.id
        slot = Slot(self._layout.id, False)
        return self._path("me", lambda: View("Me", "row", {"id": slot}, refusal="ids never change"))

    def random(self) -> Member:
        assert self._layout.random
        state = Slot(self._layout.random)
        methods = _methods(library.random, library.uniform, library.randint, library.chance)
        return self._path("random", lambda: View("Stream", "row", {"state": state}, methods))

    def inbox(self, kind: int | None = None) -> Member:
        """The inbox as events of one kind, or else as headers."""
        name = "inbox" if kind is None else f"inbox_{kind}"
        if name not in self.work.members:
            self.work.members[name] = self._span("inbox", self._message(kind, writes=False))
        return self[name]

    def inbox_bytes(self) -> Member | None:
        """None unless the code so far reads a letter."""
        if all(span.key != "inbox" for span in self.work.spans().values()):
            return None
        self.work.members.setdefault("inbox_bytes", self._span("inbox", UINT8))
        return self["inbox_bytes"]

    def mail_list(self, row: Expr = INDEX) -> tuple[Expr, Expr]:
        """If `has_mail`: the place in the inbox of a row's first letter, and how many it has."""
        self.work.members.setdefault("mail_lists", self._unchecked("mail_lists", INT32))
        lists = self["mail_lists"]
        return lists[row * 2], lists[row * 2 + 1]

    def each_letter(self, body: Block) -> Block:
        """If `has_mail`: gives `body` the place of each of the row's letters, as `LETTER`."""
        self.work.members.setdefault("mail_links", self._unchecked("mail_links", INT32))
        (first, count), turn = self.mail_list(), Local("letters_read")
        follow = If(turn, [Assign(LETTER, self["mail_links"][LETTER])])
        return [Assign(LETTER, first), For(turn, [count], [follow, *body])]

    def chosen_letter(self) -> Member:
        """The place in the inbox of the event whose fields a transition reads."""
        return self.at(self.scratch("chosen_letter", INT))

    def chosen_event(self, event: BlockSpec) -> Expr:
        return self.inbox(self._layout.messages.events.index(event))[self.chosen_letter()]

    def received(self, event: BlockSpec) -> Expr:
        """The running actor's events of one class, as logic is given them."""
        kind = self._layout.messages.events.index(event)
        key, lists = received_keys(kind)
        if key not in self.work.members:
            self.work.members[key] = self._span(key, self._message(kind, writes=False))
            self.work.members[lists] = self._unchecked(lists, INT32)
        arguments = self["has_mail"], self[key], self[lists], INDEX
        return call(primitives.received, *arguments, returns=type_of(self[key]))

    def outgoing(self, kind: int) -> str:
        """The journal's member that holds its messages as events of one kind."""
        name = f"events_{kind}"
        if name not in self.journal.members:
            self.journal.members[name] = self._span("journal", self._message(kind, writes=True))
        return name

    def outgoing_spawn(self, form: int) -> str:
        """As `outgoing`, for spawns of one form."""
        messages, name = self._layout.messages, f"spawns_{form}"
        slots = _slots(messages.spawn_payloads[form].cells.values())
        view = View(messages.spawns[form].population, "row", slots, stride=messages.words * WORD)
        self.journal.members[name] = self._span("journal", view)
        return name

    def _message(self, kind: int | None, writes: bool) -> View:
        messages = self._layout.messages
        stride = messages.words * WORD
        if kind is None:
            return View(
                "Message", "row", _slots([Cell("kind", INT, 0, KIND * WORD)]), stride=stride
            )
        slots = _slots(messages.payloads[kind].cells.values(), writes)
        name = messages.events[kind].name
        return View(name, "row", slots, stride=stride, refusal=_REFUSALS[Need.EVENT])

    def _tick(self) -> View:
        kinds = {"dt": FLOAT, "number": INT, "seconds": FLOAT, "replaying": BOOL}
        view = View("Tick", "work", plain=True)
        for name, kind in kinds.items():
            view.members[name] = Slot(self.record.add(f"tick_{name}", kind))
        return view

    def _journal(self) -> View:
        view = View("Outbox", "work", {"frame": self.cells}, plain=True)
        for name in ("row", "limit", "width"):
            view.members[name] = Slot(self.record.add(f"journal_{name}", INT))
        view.members["words"] = self._unchecked("journal", INT)
        view.members["counters"] = self._unchecked("counters", INT)
        view.methods = _methods(library.emit, library.send, library.send_all, library.broadcast)
        view.methods |= _methods(library.despawn, primitives.spawn)
        return view

    def _span(self, key: str, element: FieldType | View, writable: bool = False) -> Span:
        words = _ADDRESS_AND_SHAPE if isinstance(element, GridType) else _ADDRESS_AND_LENGTH
        return Span(key, self.record.add(f"span_{key}", words), element, writable)

    def _unchecked(self, key: str, element: FieldType) -> Span:
        """For an array that only generated code reaches, with indexes that are always in range."""
        return replace(self._span(key, element, writable=True), is_checked=False)

    def _path(self, key: Hashable, make: Callable[[], View]) -> Member:
        if key not in self._paths:
            view = make()
            parent = self.row if view.area == "row" else self.work
            name = self._namer.fresh(view.name.lower(), taken=parent.members)
            parent.members[name] = view
            self._paths[key] = Member(ROW if view.area == "row" else WORK, name, view)
        return self._paths[key]


def in_row(cell: Cell) -> Member:
    return Member(ROW, cell.name, Slot(cell))


def shared_key(layout: Layout, block: BlockSpec, name: str) -> str:
    names = [field.name for field in block.fields]
    return f"shared_{layout.shared.index(block)}_{names.index(name)}"


def received_keys(kind: int) -> tuple[str, str]:
    """For the events of one kind, and for where each row's begin and how many they are."""
    return f"received_{kind}", f"received_{kind}_lists"


def taken_key(layout: Layout, lease: BlockSpec) -> str:
    return f"taken_{list(layout.leases).index(lease)}"


def grid_key(layout: Layout, lease: BlockSpec) -> str:
    return f"grid_{list(layout.leases).index(lease)}"


def _slots(cells: Iterable[Cell], writable: bool = True) -> dict[str, Slot | Span | View]:
    return {cell.name: Slot(cell, writable) for cell in cells}


def _methods(*functions: Callable[..., object]) -> dict[str, Callable[..., object]]:
    return {function.__name__: function for function in functions}
