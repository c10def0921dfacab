"""Edits to intents, signals, context fields and parameters, which share one namespace."""

import re
from typing import Any

from tickwise.asset.code import rewrite_code
from tickwise.asset.draft import Draft
from tickwise.asset.errors import EditError
from tickwise.asset.keys import DECLARATIONS, get_key, set_key
from tickwise.asset.names import field_name_problem
from tickwise.asset.parts import Part
from tickwise.asset.structure import linking_to
from tickwise.asset.tree import Map, Seq, listed, rename_key
from tickwise.data.errors import suggestion

_SECTIONS = (*DECLARATIONS, "signals")
# These may be bound, as `after: $delay` is.
_DURATION_KEYS = ("after", "window", "for", "buffer", "delay", "duration", "cooldown", "reselect")
# Quoted text and the name of a plain event, a state or a tag are matched whole, so that nothing
# in them is renamed.
_TOKEN = re.compile(
    r""""[^"]*"|'[^']*'|\b(?:emit|in_state|has_tag|seconds)\s*\([\s\w.]+\)"""
    r"""|#.*|[()]|[^\s()\[\],:<>=!+*/%"'-]+"""
)
# What comes before the name of a chart's event, or of the id that it is sent with.
_BEFORE_EVENT = re.compile(r"(\braise\s+|\b(send|cancel)\s*\(\s*|\bsend\s*\(.*,\s*id\s*=\s*)\Z")
_CALL = re.compile(r"\s*\(")
_ASSIGNED = re.compile(r"\s*=(?!=)")


def declared(owner: Part) -> dict[str, str]:
    """The section that declares each name."""
    names = {str(name): "signals" for name in listed(owner.data.get("signals"))}
    return names | {str(name): key for key in DECLARATIONS for name in owner.data.get(key) or ()}


def declare(draft: Draft, owner: Part, section: str, name: str, spec: dict[str, Any]) -> None:
    if section not in _SECTIONS:
        raise EditError(f'no section "{section}": {suggestion(str(section), _SECTIONS)}')
    now = declared(owner).get(name)
    if now != section:
        _check_free(owner, name)
    spec = {key: value for key, value in spec.items() if value is not None}
    if section != "signals":
        if not spec:
            raise EditError(f'"{name}" needs a default or a type')
        if aliases := _aliases(owner, section, name):
            spec.setdefault("aliases", aliases)
        _write(draft, owner, section, name, spec)
    elif spec:
        raise EditError("a signal has only a name")
    elif now is None:
        set_key(draft, owner, (section, len(listed(owner.data.get(section)))), name)


def undeclare(draft: Draft, owner: Part, name: str) -> None:
    section = _section_of(owner, name)
    step = listed(owner.data[section]).index(name) if section == "signals" else name
    set_key(draft, owner, (section, step), None)


def rename_field(draft: Draft, owner: Part, old: str, new: str) -> None:
    section = _section_of(owner, old)
    if old == new:
        return
    _check_free(owner, new)
    renamer = _Renamer(old, new, is_signal=section == "signals")
    if section == "signals":
        renamer.names(owner.data, "signals")
    else:
        # A subtree's parameters are bound by its links, and are in no save.
        if owner.kind == "graph":
            _keep_old_name(draft, owner, section, old, new)
        rename_key(owner.data[section], old, new)
    if owner.kind == "subtree":
        layers = [owner]
        for state in linking_to(draft, owner):
            rename_key(state.data.get("config") or Map(), old, new)
    else:
        # A subtree's own parameter hides the graph's field.
        layers = [layer for layer in owner.children if old not in declared(layer)]
        for route in listed(owner.data.get("events")):
            renamer.names(route, "signal")
            renamer.names(route, "intent")
        renamer.part(owner.data, in_chart=False)
    for layer in layers:
        for part in (layer, *layer.below(), *layer.transitions):
            renamer.part(part.data, in_chart=layer.is_chart)


def _keep_old_name(draft: Draft, graph: Part, section: str, old: str, new: str) -> None:
    for name, its_section in declared(graph).items():
        if name != old and new in _aliases(graph, its_section, name):
            message = f'old saves know "{name}" as "{new}", and "{old}" would get its value'
            raise EditError(f'{message}: choose another name, or remove it from "aliases"')
    written = get_key(graph, (section, old))
    spec = written if isinstance(written, dict) else {"default": written}
    aliases = [name for name in _aliases(graph, section, old) if name not in (old, new)]
    _write(draft, graph, section, old, spec | {"aliases": [*aliases, old]})


def _aliases(owner: Part, section: str, name: str) -> list[str]:
    written = get_key(owner, (section, name, "aliases"))
    return [str(each) for each in (written if isinstance(written, list) else [written]) if each]


def _write(draft: Draft, owner: Part, section: str, name: str, spec: dict[str, Any]) -> None:
    set_key(draft, owner, (section, name), spec["default"] if [*spec] == ["default"] else spec)


def _section_of(owner: Part, name: str) -> str:
    names = declared(owner)
    if name not in names:
        raise EditError(f'{owner} does not declare "{name}": {suggestion(str(name), names)}')
    return names[name]


def _check_free(owner: Part, name: str) -> None:
    if problem := field_name_problem(name):
        raise EditError(f"{name!r} cannot be declared: {problem}")
    if section := declared(owner).get(name):
        raise EditError(f'"{name}" is already declared in {section}')


class _Renamer:
    def __init__(self, old: str, new: str, *, is_signal: bool) -> None:
        self.is_signal = is_signal
        self.old = old
        self.new = new

    def part(self, data: Map, *, in_chart: bool) -> None:
        # In a chart, a trigger with the name of any other field is an event.
        if self.is_signal or not in_chart:
            self.names(data, "on")
            self.names(data, "defer")
        rewrite_code(data, self._expression)
        for key in _DURATION_KEYS:
            if key in data:
                data[key] = self._bindings(data[key])
        for user in (data, *listed(data.get("tasks")), *listed(data.get("evaluators"))):
            if isinstance(user, Map) and (config := user.get("config")):
                self._bindings(config)
                # This built-in task names signals in its config with no "$".
                if user.get("logic") == "wait_for":
                    self.names(config, "on")

    def _bindings(self, value: Any) -> Any:
        if isinstance(value, Map):
            value.update({key: self._bindings(item) for key, item in value.items()})
        elif isinstance(value, Seq):
            value[:] = map(self._bindings, value)
        elif isinstance(value, str) and value.startswith("$"):
            return "$" + self._expression(value[1:])
        return value

    def names(self, data: Map, key: str) -> None:
        value = data.get(key)
        if isinstance(value, Seq):
            value[:] = [self.new if name == self.old else name for name in value]
        elif value == self.old:
            data[key] = self.new

    def _expression(self, text: str) -> str:
        """Leaves alone attributes, the names of functions, and their keywords."""
        depth = 0

        def replace(token: re.Match[str]) -> str:
            nonlocal depth
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            keyword = depth and _ASSIGNED.match(text, token.end())
            if self.old not in token[0]:
                return token[0]
            if _BEFORE_EVENT.search(text, 0, token.start()):
                is_meant = self.is_signal and token[0].strip("\"'") == self.old
                return self.new if is_meant else token[0]
            name, dot, members = token[0].partition(".")
            if name != self.old or keyword or (not dot and _CALL.match(text, token.end())):
                return token[0]
            return self.new + dot + members

        return _TOKEN.sub(replace, text)
