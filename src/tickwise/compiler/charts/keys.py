"""Refuses the keys that mean nothing in a chart, or nothing on one kind of its states."""

from tickwise.asset.model import State, Transition
from tickwise.compiler.problems import Site
from tickwise.compiler.trees import Tree

_USE_HISTORY = 'to go back to where it was, aim at a state with "history: deep"'
_IN_A_TREE = "put that part in a tree layer, beside this one"
# By key: the way out.
_NOT_ON_STATES = {
    **dict.fromkeys(("require", "select", "score", "reselect"), 'give the transitions a "when"'),
    **dict.fromkeys(("tasks", "complete"), 'give each piece of "logic" a region of its own'),
    **dict.fromkeys(("link", "repeat", "retry"), _IN_A_TREE),
    **dict.fromkeys(("on_pause", "on_resume"), 'use "on_exit" and "on_enter"'),
}
_NOT_ON_TRANSITIONS = {
    **dict.fromkeys(("push", "pop", "clear"), _USE_HISTORY),
    "buffer": 'list the event under "defer" in the states that are not ready for it',
    "delay": 'write send(name, after=seconds) in "do", and wait for that event',
    "for": 'go to a state of its own while the condition holds, and leave that with "after"',
}
_NOT_ON_HISTORY = (
    "states", "logic", "config", "duration", "on_enter", "on_update", "on_exit", "cooldown", "tags",
    "parallel", "final", "defer", "despawn",
)  # fmt: skip


def check_layer(tree: Tree) -> None:
    if tree.layer.switch is not None:
        _refuse("switch", "remove it: a chart enters its targets at once", tree.site)
    for at, state in enumerate(tree.index.states):
        parent = tree.index.parents[at]
        _check_state(state, tree.index.states[parent] if parent >= 0 else None, tree.state_site(at))


def check_transition(written: Transition, site: Site) -> None:
    """Abandons the transition if it has such a key."""
    wrong = [key for key in _NOT_ON_TRANSITIONS if getattr(written, _attribute(key))]
    for key in wrong:
        _refuse(key, _NOT_ON_TRANSITIONS[key], site)
    if wrong:
        raise site.consequence()
    if written.carry and (written.on or not written.target):
        message = 'in a chart, "carry" needs a target, and an "after" with no "on"'
        raise site.key("carry").failure("bad-transition", message, 'remove "carry"')


def _attribute(key: str) -> str:
    return "held_for" if key == "for" else key


def _refuse(key: str, hint: str, site: Site) -> None:
    site.key(key).error("not-in-chart", f'"{key}" has no meaning in a chart', hint)


def _check_state(state: State, parent: State | None, site: Site) -> None:
    def refuse(key: str, message: str, hint: str) -> None:
        site.key(key).error("bad-state", message, hint)

    for key, hint in _NOT_ON_STATES.items():
        if getattr(state, key) not in (None, []):
            _refuse(key, hint, site)
    inside = [child for child in state.states if child.history is None and child.enabled]
    if state.history is not None:
        for key in (key for key in _NOT_ON_HISTORY if getattr(state, key)):
            refuse(key, f'a history is never active, so it has no "{key}"', "remove it")
        if parent is None:
            message = "a history remembers its parent, and this one has none"
            refuse("history", message, "put it and its siblings inside one state")
    elif state.final and (state.states or state.parallel):
        refuse("final", "a final state has no states inside it", "make one of those final")
    elif state.final and parent and parent.parallel:
        message = f"{state.name} is a region, which is always active and so cannot be final"
        refuse("final", message, "give it a final state inside")
    elif state.states and not inside:
        refuse("states", f"{state.name} has no enabled state to be in", "add one, or enable one")
    elif state.parallel and state.initials:
        message = "a parallel state begins in all of its children"
        refuse("initial", message, 'give each of those an "initial"')
    elif state.on_initial and (state.parallel or not state.states):
        message = f'{state.name} has no initial state, so "on_initial" would never run'
        refuse("on_initial", message, 'use "on_enter"')
