"""Keeps a chart's `initial` keys and its `done.state.X` triggers aimed at their states."""

from collections.abc import Container, Mapping

from tickwise.asset.names import ROOT
from tickwise.asset.parts import Link, Names, Part
from tickwise.asset.tree import Seq, assign, listed

DONE_STATE = "done.state."


def open_links(part: Part, names: Names) -> None:
    """Fills `starts` and `completions` from the text of a chart, a state or a transition."""
    for trigger in map(str, listed(part.data.get(_trigger_key(part)))):
        if trigger.startswith(DONE_STATE):
            name = trigger.removeprefix(DONE_STATE).removesuffix(".*")
            part.completions[trigger] = names.link(name)
    starts = [start_link(part, str(name), names) for name in listed(part.data.get("initial"))]
    if starts:
        set_starts(part, starts)


def start_link(holder: Part, name: str, names: Names) -> Link:
    found = names.index.descendants(names.numbers.get(scope_of(holder), ROOT), name)
    return Link(name, "state", names.parts[found[0]] if len(found) == 1 else None)


def scope_of(holder: Part) -> Part:
    """What its `initial` must lie inside. A history's default lies inside its parent."""
    return holder.parent if holder.is_history and holder.parent else holder


def set_starts(holder: Part, starts: list[Link]) -> None:
    first = starts[0].state
    holder.initial = next((c for c in holder.children if first in (c, *c.below())), None)
    is_plain = len(starts) == 1 and first is not None and first is holder.initial
    holder.starts = [] if is_plain else starts


def store_starts(holder: Part, names: Names) -> None:
    """Leaves out the states that are no longer inside it. With none left, `initial` decides."""
    inside = {None, *scope_of(holder).below()} - {holder}
    holder.starts = [link for link in holder.starts if link.state in inside]
    texts = [_start_text(holder, link, names) for link in holder.starts]
    old = holder.data.get("initial")
    if not texts and old is not None:
        del holder.data["initial"]
    elif texts != listed(old):
        is_bare = len(texts) == 1 and not isinstance(old, Seq)
        holder.put("initial", assign(old, texts[0] if is_bare else Seq(texts)))


def _start_text(holder: Part, link: Link, names: Names) -> str:
    if link.state is None:
        return link.text
    steps = link.state.path.split(".")
    tails = (".".join(steps[-n:]) for n in range(link.text.count(".") + 1, len(steps)))
    fitting = (n for n in (link.text, *tails) if start_link(holder, n, names).state is link.state)
    return next(fitting, link.state.path)


def store_completions(part: Part, names: Names) -> None:
    renamed: dict[str, str | None] = {}
    for trigger, link in part.completions.items():
        number = names.numbers.get(link.state) if link.state else None
        if number is not None and names.index.find(link.text) != (number,):
            renamed[trigger] = DONE_STATE + names.index.shortest(number)
    _replace_triggers(part, renamed)


def drop_completions(part: Part, deleted: Container[Part]) -> bool:
    """Stops it waiting for deleted states, and says whether that was all it waited for."""
    lost = [trigger for trigger, link in part.completions.items() if link.touches(deleted)]
    _replace_triggers(part, dict.fromkeys(lost))
    return bool(lost) and _trigger_key(part) not in part.data


def _trigger_key(part: Part) -> str:
    return "on" if part.kind == "transition" else "defer"


def _replace_triggers(part: Part, new: Mapping[str, str | None]) -> None:
    if not new:
        return
    key = _trigger_key(part)
    old = part.data.get(key)
    items = [each for item in listed(old) if (each := new.get(item, item))]
    if not items:
        part.data.pop(key, None)
    else:
        part.data[key] = assign(old, Seq(items) if isinstance(old, Seq) else items[0])
