"""The loops over rows: one for each phase of a tick, and those that run between ticks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from tickwise.codegen import ir, library
from tickwise.codegen.ir import Assign, Block, CopyBytes, Expr, For, If, Local, call
from tickwise.codegen.lowering import layers
from tickwise.codegen.lowering.context import Lowering
from tickwise.codegen.lowering.intents import gather_input
from tickwise.codegen.lowering.operators import Operators
from tickwise.codegen.lowering.statements import define_spawner, post_event
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import FLICKS, INDEX, ROW, WORK
from tickwise.codegen.phases import Part, Phase
from tickwise.compiler.tables import Role
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL, INT
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.frame import OperationFrame
from tickwise.layout.row import STEPPING, Layout

DERIVE = "derive"
STOP = "stop_rows"
RANGE = (Local("start"), Local("stop"))
_CAREFUL = Local("careful")

# An array of bytes, and a place in it as `CopyBytes` takes one.
Bytes = tuple[Expr, Expr | None]


class Loops(ABC):
    """Each loop is a function `(work, start, stop)`. An exception leaves it at the row at fault.

    What happens to a row is the same everywhere. A back end says how rows and frames are reached.
    """

    is_native = True

    def __init__(
        self, layout: Layout, frame: OperationFrame, instances: Mapping[int, object]
    ) -> None:
        self.layout = layout
        self.lowering = Lowering(layout, frame)
        self.work = work = self.lowering.workspace
        self.names: list[str] = []
        for kind, event in enumerate(layout.messages.events):
            if event.cls and event in layout.messages.emitted:
                given, journal, to = (
                    Local("event", None),
                    Local("journal", work.journal),
                    Local("to"),
                )
                values = [ir.Member(given, field.name, field.type) for field in event.fields]
                body = post_event(self.lowering, event, journal, to, values)
                self.lowering.posters[event] = name = f"post_{kind}"
                self.lowering.functions.append(ir.Function(name, (given, journal, to), body))
        for number in range(len(layout.messages.spawns)):
            define_spawner(self.lowering, number)
        self.layers = [States(self.lowering, layer) for layer in layout.layers]
        self.ticks = list(map(layers.tick, self.layers))
        self.operators = Operators(self.lowering, instances)
        self.set_dt = Assign(work["tick"].member("dt"), FLICKS / FLICKS_PER_SECOND)
        self.set_clock = [Assign(FLICKS, work["flicks"]), self.set_dt]

    @abstractmethod
    def blank_frame(self) -> Expr:
        """The bytes of an operation frame at its defaults."""

    @abstractmethod
    def staged_frame(self) -> Bytes:
        """Where the row's operation frame is kept between phases."""

    def before_row(self, phase: Phase) -> Block:
        return []

    def gather_input(self) -> Block:
        return gather_input(self.lowering, self.work["has_mail"])

    def either_set(self, first: Expr, second: Expr) -> ir.Operand:
        """Whether one of two whole numbers is not 0."""
        return ir.any_of(first, second)

    def lower_signals(self) -> Block:
        return [Assign(in_row(cell), False) for cell in self.layout.named(Role.SIGNAL).values()]

    def define_function(self, name: str, body: Block) -> None:
        self.names.append(name)
        self.lowering.functions.append(ir.Function(name, (WORK, *RANGE), body))

    def each_row(self, body: Block, phase: Phase | None) -> Block:
        """The loop that gives `body` each `INDEX`."""
        return [For(INDEX, RANGE, body)]

    def define_loop(self, name: str, setup: Block, body: Block, phase: Phase | None = None) -> None:
        rows = Local("rows", ir.type_of(self.work["rows"]))
        each = self.each_row([Assign(ROW, rows[INDEX]), *self.begin_row(), *body], phase)
        self.define_function(name, [Assign(rows, self.work["rows"]), *setup, *each])

    def define_phase(self, phase: Phase, is_last: bool) -> None:
        parts = [statement for part in phase.parts for statement in self.part(part)]
        body = [
            *self.before_row(phase),
            self._unusual_row(is_last),
            *self.in_frame(phase, is_last, parts),
            *(self.lower_signals() if is_last else []),
        ]
        setup = [*self.set_clock, Assign(_CAREFUL, self.work["held"])]
        self.define_loop(phase.function, setup, body, phase)

    def define_derive(self) -> None:
        if self.layout.tables.derived:
            self.define_loop(DERIVE, [], self.operators.derive())

    def begin_row(self) -> Block:
        journal = self.work["journal"]
        return [Assign(journal.member("row"), INDEX)] if self.layout.messages.posts else []

    def part(self, part: Part) -> Block:
        match part:
            case "layers":
                run = layers.independently(self.lowering, self.ticks.__getitem__)
                return [*self.gather_input(), *run, *self.operators.close_frame()]
            case "claims":
                return self.operators.settle_claims()
            case "closing":
                return self.operators.derive()
        return [ir.Heading("operator", [part]), *self.operators.run(part, self.is_native)]

    def in_frame(self, phase: Phase, is_last: bool, body: Block) -> Block:
        """Give `body` the actor's operation frame, and keep that for later phases if it changes."""
        size = self.lowering.frame.size
        if phase.parts == ("closing",) or (phase.number and not size):
            return body
        if phase.number:
            body = [CopyBytes((self.work.frame_bytes(), None), self.staged_frame(), size), *body]
        else:
            body = [*self.fresh_frame(), *body]
        last = max((part for part in phase.parts if isinstance(part, int)), default=-1)
        emits_later = Usage().add_uses(self.layout.operators[last + 1 :]).posts
        if is_last or not size or not (phase.number == 0 or "claims" in phase.parts or emits_later):
            return body
        return [*body, CopyBytes(self.staged_frame(), (self.work.frame_bytes(), None), size)]

    def fresh_frame(self) -> Block:
        work, frame = self.work, self.lowering.frame
        block: list[ir.Statement] = [
            Assign(work.operation(operation, True).member(field.name), ir.datum(field.default))
            for operation in frame.loose
            for field in operation.fields
            if not isinstance(field.default, tuple)
        ]
        if frame.size:
            blank = self.blank_frame()
            block.append(CopyBytes((work.frame_bytes(), None), (blank, None), frame.size))
        return block

    def _unusual_row(self, is_last: bool) -> If:
        """Skips a row that stands still, and scales time. `careful` undoes that for the next."""
        flags, held, flicks = in_row(self.layout.flags), self.work["held"], self.work["flicks"]
        end_step = [Assign(flags, 0xFF ^ STEPPING, "&")] if is_last else []
        skip = [*(self.lower_signals() if is_last else []), *end_step, ir.Continue()]
        unusual = [
            If(call(library.stands_still, flags | held, returns=BOOL), skip),
            *end_step,
            Assign(FLICKS, call(round, flicks * in_row(self.layout.time_scale), returns=INT)),
            self.set_dt,
            Assign(_CAREFUL, held | (FLICKS - flicks)),
        ]
        return If(self.either_set(flags, _CAREFUL), unusual, is_rare=True)
