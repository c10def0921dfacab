"""Where an event's fields have a value: in a transition on that event, and in its target."""

from collections.abc import Iterator, Sequence

from tickwise.compiler.problems import Site
from tickwise.compiler.tables import EVENT_PREFIX, ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import BlockField
from tickwise.compiler.walk import event_fields


def event_of(signals: Sequence[str]) -> str | None:
    """The event that a transition with this `on` cannot fire without."""
    is_event = len(signals) == 1 and signals[0].startswith(EVENT_PREFIX)
    return signals[0].removeprefix(EVENT_PREFIX) if is_event else None


def read_on_entry(table: LayerTable) -> dict[int, list[BlockField]]:
    """By state, for those that have any: the fields that its `on_enter` reads."""
    entries = (state for state in table.states if state.on_enter)
    return {state.index: fields for state in entries if (fields := event_fields(*state.on_enter))}


def handed_on(
    row: TransitionRow, table: LayerTable, readers: dict[int, list[BlockField]]
) -> list[BlockField]:
    """The fields that a transition gives to the states it enters. See `read_on_entry`."""
    entered = (fields for at, fields in readers.items() if _may_enter(row, table.states[at], table))
    event = _event_given(row)
    return list(dict.fromkeys(f for fields in entered for f in fields if f.block.name == event))


def check_entries(table: LayerTable, sites: Sequence[Site]) -> None:
    """Report each `on_enter` that can run without the event it reads. `sites` are the states'."""
    for index, fields in read_on_entry(table).items():
        state, site = table.states[index], sites[index].at("on_enter")
        ways = [row for row in table.transitions if _may_enter(row, state, table)]
        for name, field in {field.block.name: field for field in fields}.items():
            if all(_event_given(row) != name for row in ways):
                message = f"{field.text} has no value here: no transition enters {state.path} on it"
                hint = f'add one on {name} alone, with no "buffer"; logic can take tw.Inbox[{name}]'
                site.error("no-event", message, hint)
            elif other := next(_other_ways(state, name, ways, table), None):
                message = f"{field.text} has its default value when {other} enters {state.path}"
                site.warn("default-event", message, 'read it in the "do" of the transition instead')


def _event_given(row: TransitionRow) -> str | None:
    """A buffer keeps only that an event arrived, and not its fields."""
    return None if row.buffer else event_of(row.on)


def _may_enter(row: TransitionRow, state: StateRow, table: LayerTable) -> bool:
    if not row.has_target:
        return False
    return state.index in table.states[row.target].chain or row.target in state.chain


def _other_ways(
    state: StateRow, event: str, ways: list[TransitionRow], table: LayerTable
) -> Iterator[str]:
    if state.chain[0] == table.initial and all(
        table.states[table.states[at].parent].initial == at for at in state.chain[1:]
    ):
        yield "the start of the layer"
    for row in (row for row in ways if row.enabled and _event_given(row) != event):
        is_outside = (at == ROOT or state.index not in table.states[at].chain for at in row.sources)
        if row.target == state.index or (row.target not in state.chain and any(is_outside)):
            yield row.label
