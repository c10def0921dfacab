"""The compiler speaks of keys in a YAML file. This says the same in terms of the editor's forms."""

import re
from collections.abc import Callable

# The inputs whose label is not just their key with a capital letter.
_LABELS = {"on": "On signal", "when": "Condition", "for": "Held for"}
_KEY = (
    "adapter|after|background|buffer|capacity|carry|complete|cooldown|delay|duration|field|for|"
    "from|initial|kind|logic|on|priority|reduce|repeat|require|reselect|retry|score|select|"
    "tasks|to|when"
)


def _label(key: str) -> str:
    return _LABELS.get(key, key.capitalize())


_REWORDINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"name one of its states, or remove the key.*", "select a state in it and make it initial"),
    (r"fill it in, or remove the key", "fill it in, or clear it"),
    (r'add one under "states"', "double-click the canvas to add one"),
    (r'add one under "layers"', "add one with the + after the tabs"),
    (r'declare it under "?(\w+)"?', lambda m: f"add it to {_label(m[1])} in the Data panel"),
    (r'add "logic", or put it beside the name of a task', "choose its Logic, or clear the values"),
    (r'add "push: true" to', "set Stack to push in"),
    (
        r"add \{from: (.*), pop: true, \.\.\.\}, or remove .*",
        r"select \1 and choose Add pop, or clear Stack",
    ),
    (r'write "enabled: false"', "untick Enabled"),
    (r"write \{type: (\w+)\}", r"set its Type to \1"),
    (r"write \{seconds: .*\} or \{progress: .*\}", "choose seconds or progress, and fill in both"),
    (r"write \{seconds: [^}]*\}", "set Window to seconds"),
    (r"write an expression, a list, \{.*\}", "write an expression, or combine several"),
    (r'give the layer "kind: tree"', "set the layer's Kind to tree"),
    (rf'add "({_KEY}): ([^"]*)" to', lambda m: f'set {_label(m[1])} to "{m[2]}" in'),
    (rf'(?:write|use) "({_KEY}): ([^"]*)"', lambda m: f'set {_label(m[1])} to "{m[2]}"'),
    (r'add a transition "on: (\w+)"', r'add a transition with On signal set to "\1"'),
    (r'fire it "on" a signal', "fire it on a signal"),
    (rf'"({_KEY}): ([^"]*)"', lambda m: f'{_label(m[1])} set to "{m[2]}"'),
)
# A bare key is reworded only in a hint, since a message may quote a user's name that equals one.
_BARE_KEY = re.compile(rf'(?<!mean )(?<!write )"({_KEY})"')


def for_forms(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return message


def hint_for_forms(hint: str) -> str:
    return _BARE_KEY.sub(lambda match: _label(match[1]), for_forms(hint))
