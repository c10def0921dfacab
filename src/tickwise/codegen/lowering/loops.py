"""The loops over rows: one for each phase of a tick, and those that run between ticks."""

from collections.abc import Mapping

from tickwise.backends.numpy.sifting import can_sift
from tickwise.codegen.ir import (
    Assign,
    Block,
    Comment,
    CopyBytes,
    Do,
    For,
    ForEach,
    If,
    Instruction,
    hole,
)
from tickwise.codegen.library import CURSOR, DROPPED, DROPPED_BEFORE_ROW
from tickwise.codegen.lowering.context import Lowering, in_row
from tickwise.codegen.lowering.intents import gather_input
from tickwise.codegen.lowering.layers import Layers
from tickwise.codegen.lowering.operators import Operators
from tickwise.codegen.lowering.statements import post_event
from tickwise.codegen.phases import Part, Phase, plan_phases
from tickwise.compiler.tables import Role
from tickwise.compiler.usage import Usage
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.row import STEPPING

DERIVE = "derive"
STOP = "stop_rows"
SIFTED = "sifted_phase_0"
# Far enough for memory to answer before the loop gets there.
_BYTES_AHEAD = 2048
_SET_CLOCK = (
    Assign("flicks", "work.flicks"),
    Assign("work.tick.dt", f"flicks / {FLICKS_PER_SECOND}"),
)


class Passes:
    """Each pass is a function `(work, start, stop)`. An exception leaves it at the row at fault."""

    def __init__(self, lowering: Lowering, instances: Mapping[int, object]) -> None:
        self._lowering = lowering
        self._layout = lowering.layout
        self._layers = Layers(lowering)
        self.names: list[str] = []
        self._operators = Operators(lowering, instances)

    def define_all(self) -> None:
        lowering = self._lowering
        self._define_posters()
        if lowering.traced:
            self._define_phase(Phase(0, "fused", ("layers",)), is_last=True)
            return
        phases = plan_phases(self._layout)
        for phase in phases:
            if phase.kind == "fused" or (phase.kind == "python" and not lowering.native):
                self._define_phase(phase, is_last=phase is phases[-1])
        if self._layout.tables.derived:
            self._define_pass(DERIVE, [], self._operators.derive())
        if not lowering.native:
            self._define_sifted(phases[0], is_last=len(phases) == 1)
            self._define_pass(STOP, [], [*self._fresh_frame(), *self._layers.stop()])
            self._operators.define_hooks(self._fresh_frame())

    def _define_posters(self) -> None:
        for kind, event in enumerate(self._layout.messages.events):
            if event.cls and event in self._layout.messages.emitted:
                values = [f"event.{field.name}" for field in event.fields]
                body = post_event(self._lowering, event, "journal", "to", values)
                name = self._lowering.define(f"post_{kind}", "event, journal, to", body)
                self._lowering.symbols.posters[event] = name

    def _define_phase(self, phase: Phase, is_last: bool) -> None:
        parts = [instruction for part in phase.parts for instruction in self._part(part)]
        body = [
            *self._keep_row(phase),
            self._unusual_row(is_last),
            *self._in_frame(phase, is_last, parts),
            *(self._lower_signals() if is_last else []),
        ]
        self._define_pass(phase.function, [*_SET_CLOCK, Assign("careful", "work.held != 0")], body)

    def _define_sifted(self, phase: Phase, is_last: bool) -> None:
        """The first phase again, for rows that have been through the sieve. Signals stay up."""
        calm = [f"calm_{layer.table.index}" for layer in self._layout.layers if can_sift(layer)]
        if not calm:
            return
        ordinary = [Do(f"{phase.function}(work, i, i + 1)"), _SET_CLOCK[1], Do("continue")]
        parts = [*self._layers.sifted_tick(ordinary), *self._operators.close_frame()]
        parts += [instruction for part in phase.parts[1:] for instruction in self._part(part)]
        body = self._in_frame(phase, is_last, parts)
        each = [Assign("i", "row.index"), *self._journal_row(), *body]
        # The iterator outlives an exception, so the loop goes on from the next row.
        rows = ForEach(f"row, {', '.join(calm)}", "islice(work.calm, stop - start)", each)
        self.names.append(SIFTED)
        self._lowering.define_loop(SIFTED, "work, start, stop", [*_SET_CLOCK, rows])

    def _journal_row(self) -> Block:
        return [Assign("work.journal.row", "i")] if self._layout.messages.emitted else []

    def _in_frame(self, phase: Phase, is_last: bool, body: Block) -> Block:
        """Give `body` the actor's operation frame, and keep that for later phases if it changes."""
        size = self._lowering.frame.size
        if phase.parts == ("closing",) or (phase.number and not size):
            return body
        opening: Block = (
            [CopyBytes(self._frame(), self._staged(), size)]
            if phase.number
            else self._fresh_frame()
        )
        last = max((part for part in phase.parts if isinstance(part, int)), default=-1)
        emits_later = Usage().add_uses(self._layout.operators[last + 1 :]).emitted
        if is_last or not size or not (phase.number == 0 or "claims" in phase.parts or emits_later):
            return [*opening, *body]
        return [*opening, *body, CopyBytes(self._staged(), self._frame(), size)]

    def _define_pass(self, name: str, setup: Block, body: Block) -> None:
        self.names.append(name)
        native = self._lowering.native
        each: list[Instruction] = [Assign("row", "rows[i]")]
        if native:
            each.append(Assign(f"work.counters[{CURSOR}]", "i"))
            if self._layout.messages.can_drop:
                known = f"work.counters[{DROPPED_BEFORE_ROW}]"
                each.append(Assign(known, f"work.counters[{DROPPED}]"))
        each += self._journal_row()
        opening = [Assign("work", "on_stack(address)")] if native else []
        self._lowering.define_loop(
            name,
            f"{'address' if native else 'work'}, start, stop",
            [
                *opening,
                Assign("rows", "work.rows"),
                *setup,
                For("i", "start, stop", [*each, *body]),
            ],
        )

    def _part(self, part: Part) -> Block:
        match part:
            case "layers":
                layers = self._layers.tick()
                return [*gather_input(self._lowering), *layers, *self._operators.close_frame()]
            case "claims":
                return self._operators.settle_claims()
            case "closing":
                return self._operators.derive()
        return [Comment(f"operator {part}"), *self._operators.run(part)]

    def _keep_row(self, phase: Phase) -> list[Instruction]:
        """Native code copies a row while it is in the cache: into history, or for a traceback."""
        if not self._lowering.native:
            return []
        array, size = self._lowering.workspace.array, self._layout.size
        live, before, place = array("live"), array("before"), f"i * {size}"
        kept = (array("spare_row"), "0") if phase.number else (before, place)
        soon = [
            Do(f"fetch_ahead({rows}, {place} + {_BYTES_AHEAD}, {min(size, _BYTES_AHEAD)})")
            for rows in ([live] if phase.number else [before, live])
        ]
        return [*soon, CopyBytes(kept, (live, place), size)]

    def _unusual_row(self, is_last: bool) -> Instruction:
        """Skips a row that stands still, and scales time. `careful` undoes that for the next."""
        flags = in_row(self._layout.flags)
        end_step = [Assign(flags, str(0xFF ^ STEPPING), "&=")] if is_last else []
        skip = [*(self._lower_signals() if is_last else []), *end_step, Do("continue")]
        return If(
            f"{flags} or careful",
            [
                If(f"stands_still({flags} | work.held)", skip),
                *end_step,
                Assign("flicks", f"round(work.flicks * {in_row(self._layout.time_scale)})"),
                Assign("work.tick.dt", f"flicks / {FLICKS_PER_SECOND}"),
                Assign("careful", "work.held != 0 or flicks != work.flicks"),
            ],
            is_rare=True,
        )

    def _lower_signals(self) -> Block:
        """In a replay, native code puts the next tick's input in place while it has the row."""
        layout, array = self._layout, self._lowering.workspace.array
        lower = [Assign(in_row(cell), "False") for cell in layout.named(Role.SIGNAL).values()]
        if not self._lowering.native or not layout.input_size:
            return lower
        row, given = ((array(key), f"i * {layout.size}") for key in ("live", "next_input"))
        return [If("work.feeding", [CopyBytes(row, given, layout.input_size)], lower, True)]

    def _fresh_frame(self) -> Block:
        workspace, frame = self._lowering.workspace, self._lowering.frame
        block: list[Instruction] = [
            Assign(f"{workspace.operation(operation, True)}.{field.name}", hole(field.default))
            for operation in frame.loose
            for field in operation.fields
            if not isinstance(field.default, tuple)
        ]
        if frame.size:
            # LLVM folds a constant table into the code that reads the frame.
            blank = (
                self._lowering.table("BLANK_FRAME", memoryview(frame.record.blank).cast("q"))
                if self._lowering.native
                else workspace.array("blank_frame")
            )
            block.append(CopyBytes(self._frame(), (blank, "0"), frame.size))
        return block

    def _frame(self) -> tuple[str, str]:
        return self._lowering.workspace.frame_bytes(), "0"

    def _staged(self) -> tuple[str, str]:
        if not self._lowering.native:
            return "row.staged", "0"
        return self._lowering.workspace.array("staged"), f"i * {self._lowering.frame.size}"
