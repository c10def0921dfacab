"""Reports every element, attribute and text of an SCXML file that the reader would not use."""

from tickwise.interchange.problems import Problems, quoted
from tickwise.interchange.xml_tree import Element

STATES = ("state", "parallel", "final", "history")
_ACTIONS = "raise send cancel assign log if tw:emit"
_INSIDE = "onentry onexit transition initial datamodel state parallel final history"
_OURS = "tw:name tw:tags tw:description"
# By element: its attributes, and the elements that it may hold.
_GRAMMAR = {
    "scxml": ("id name version datamodel binding initial tw:signals tw:layer", _INSIDE),
    "state": (f"id initial {_OURS}", _INSIDE),
    "parallel": (f"id initial {_OURS}", _INSIDE),
    "final": (f"id {_OURS}", "onentry onexit transition"),
    "history": (f"id type {_OURS}", "transition"),
    "initial": ("id", "transition"),
    "transition": ("event cond target type tw:internal", _ACTIONS),
    "onentry": ("", _ACTIONS),
    "onexit": ("", _ACTIONS),
    "datamodel": ("", "data"),
    "data": ("id expr tw:role", ""),
    "raise": ("event", ""),
    "send": ("event eventexpr target targetexpr type typeexpr id delay delayexpr", ""),
    "cancel": ("sendid sendidexpr", ""),
    "assign": ("location expr", ""),
    "log": ("label expr", ""),
    "if": ("cond", f"{_ACTIONS} elseif else"),
    "elseif": ("cond", ""),
    "else": ("", ""),
    "tw:emit": ("event", ""),
}
_NO_PAYLOAD = "keep the values in data, since an event that a chart sends has no fields"
# The way out for the elements and attributes of SCXML that a chart has no counterpart of.
_REFUSED = {
    "script": "write it with <assign> and <if>, or remove it and give the state logic afterwards",
    "invoke": "remove it, and give the state logic or a script afterwards",
    "foreach": "remove it, and write the loop as logic afterwards",
    "src": "write the value in the file",
    "idlocation": 'give the <send> an "id"',
    **dict.fromkeys(("donedata", "param", "content", "namelist"), _NO_PAYLOAD),
}


def check_grammar(element: Element, problems: Problems) -> None:
    """Also removes the elements that it reports."""
    tag, at = element.tag, element.at
    attributes, allowed = (names.split() for names in _GRAMMAR[tag])
    for name in (name for name in element.attributes if name not in attributes):
        if name in _REFUSED:
            problems.refuse(at, f'"{name}" cannot be carried over', _REFUSED[name])
        elif name.startswith("{") or tag in ("scxml", *STATES):
            problems.note(at, f'the attribute "{name}" of <{tag}> is left out')
        else:
            hint = f"it has {', '.join(attributes) or 'none'}"
            problems.refuse(at, f'<{tag}> has no attribute "{name}"', hint)
    if element.text.strip() and tag not in ("data", "assign"):
        problems.note(at, f"the text {quoted(element.text)} in <{tag}> is left out")
    for child in element.children:
        if child.tag in allowed:
            check_grammar(child, problems)
        elif child.tag in _REFUSED:
            problems.refuse(child.at, f"<{child.tag}> cannot be carried over", _REFUSED[child.tag])
        elif child.tag.startswith("{") and (tag in ("scxml", *STATES) or "editor" in child.tag):
            problems.note(child.at, f"<{child.tag}> is not SCXML, and is left out")
        else:
            hint = f"it may hold {', '.join(allowed) or 'no element'}"
            problems.refuse(child.at, f"<{child.tag}> cannot be carried over in <{tag}>", hint)
    element.children = element.all(*allowed)
