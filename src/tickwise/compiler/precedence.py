"""Which transitions compete to leave a state."""

from tickwise.compiler.tables import LayerTable, StateRow, TransitionRow


def leaving(table: LayerTable, state: StateRow) -> list[TransitionRow]:
    """The enabled transitions of `state`, and in a tree of all above it, from there to the root."""
    above = reversed(state.chain) if table.kind == "tree" else [state.index]
    indexes = [index for each in above for index in table.states[each].transitions]
    return [table.transitions[index] for index in (*indexes, *table.root_transitions)]


def is_left_out(transition: TransitionRow, leaf: StateRow) -> bool:
    """`from: any` skips a target that is active, and has no say once its subtree has ended."""
    is_active = not transition.ends and transition.target in leaf.chain
    return transition.from_any and (is_active or transition.sources[0] == leaf.index)
