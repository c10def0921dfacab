"""Where the scripts of a row are, what they wait for, and what their locals hold."""

from collections.abc import Callable, Iterator
from typing import Any

from tickwise.catalog.scripts import outline
from tickwise.catalog.scripts.kinds import assembled
from tickwise.catalog.scripts.outline import (
    CLOCK,
    DEADLINE,
    EXPIRED,
    LATE,
    LEFT,
    PREFIX,
    place_cell,
)
from tickwise.catalog.scripts.runtime import NEVER
from tickwise.data.time import to_seconds
from tickwise.inspect.records import ScriptFrame, ScriptPlace
from tickwise.inspect.row_view import RowView
from tickwise.inspect.wording import spell
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout


def scripts_of(layout: Layout, layer: LayerLayout, row: Any) -> Iterator[ScriptPlace]:
    """Those of the active states, root first."""
    view = RowView(layout, row)
    for state in (layer.table.states[index] for index in view.chain(layer)):
        for use, owner in zip(state.uses, owner_names(state.uses), strict=True):
            if script := use.logic.script:

                def read(name: str, state: int = state.index, owner: str = owner) -> Any:
                    return row[layer.script_cell(state, owner, name).name]

                # The cells of a state that waits to be entered are not yet its own.
                number = int(read(place_cell(0))) if view.is_entered(layer, state.index) else 0
                where = layer.table.name, state.path, owner
                if number > 0:
                    yield _waiting(where, script, read, view.flicks(layer, state.index) or 0)
                elif number < 0:
                    yield ScriptPlace(*where, "ended", f"{owner}: has ended")
                else:
                    yield ScriptPlace(*where, "new", f"{owner}: starts in the next update")


def source_of(layout: Layout, file: str) -> str | None:
    """The text of a `ScriptFrame`'s file as it was compiled, whatever is on disk now."""
    uses = (use for layer in layout.tables.layers for state in layer.states for use in state.uses)
    functions = (each for use in uses if use.logic.script for each in use.logic.script.functions)
    return next((each.source for each in functions if each.file == file), None)


def _waiting(
    where: tuple[str, str, str], script: outline.Script, read: Callable[[str], Any], now: int
) -> ScriptPlace:
    function, frames, deadlines = script.functions[0], list[ScriptFrame](), []
    while True:
        # A damaged save may hold any number.
        number = min(max(int(read(place_cell(len(frames)))), 1), len(function.awaits))
        if not number:
            return ScriptPlace(*where, "ended", f"{where[2]}: has ended")
        stop = function.awaits[number - 1]
        kept = (each for each in stop.kept if each.cells and (not each.flag or read(each.flag)))
        values = {each.name: assembled(each.kind, map(read, each.cells)) for each in kept}
        deadlines += [value for name, value in values.items() if name.startswith(DEADLINE)]
        frames.append(ScriptFrame(function.name, function.file, stop.line, tuple(_shown(values))))
        if not stop.helper:
            break
        function = script.functions[stop.helper]
    family, _, event = function.steps[stop.step].family.partition(" ")
    clock, seconds = int(read(CLOCK)), None
    if family == "wait" and clock >= 0 and not values.get(LATE):
        seconds, deadlines = float("inf") if clock == NEVER else to_seconds(clock - now), []
        what = "for ever" if clock == NEVER else f"{spell(seconds)} s more"
    elif family == "during":
        left = values[max(name for name in values if name.startswith(LEFT))]
        what = "for the next tick" + f", in a loop with {spell(to_seconds(left))} s left" * (
            left < NEVER // 2
        )
    elif values.get(LATE):
        what = "for longer than its limit allows"
    else:
        waits = {"until": f"until {stop.test}", "receive": f"for the event {event}"}
        what = waits.get(family, "for the next tick")
    limit = None if min(deadlines, default=NEVER) == NEVER else to_seconds(min(deadlines) - now)
    waits_for = f"waits {what}" + f", and moves on in {spell(limit)} s" * (limit is not None)
    names = [where[2], *(f"in {frame.function}" for frame in frames[1:])]
    lines = ", ".join(f"{n}, line {each.line}" for n, each in zip(names, frames, strict=True))
    shown = ", ".join(f"{name} = {spell(value)}" for each in frames for name, value in each.locals)
    text = f"{lines}: {waits_for}" + f"; {shown}" * bool(shown)
    return ScriptPlace(*where, "waiting", text, waits_for, seconds, limit, tuple(frames))


def _shown(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if name.startswith(EXPIRED):
            if value:
                yield f"{name.removeprefix(EXPIRED)}.expired", value
        elif not name.startswith(PREFIX):
            yield name, value
