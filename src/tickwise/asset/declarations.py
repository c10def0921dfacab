"""Edits to intents, signals, context fields and parameters, which share one namespace."""

import re
from typing import Any

from tickwise.asset.draft import Draft
from tickwise.asset.errors import EditError
from tickwise.asset.keys import DECLARATIONS, get_key, set_key
from tickwise.asset.names import field_name_problem
from tickwise.asset.parts import Part
from tickwise.asset.structure import linking_to
from tickwise.asset.tree import Map, Seq, listed, rename_key
from tickwise.data.errors import suggestion

_SECTIONS = (*DECLARATIONS, "signals")
_CODE_KEYS = ("when", "rules", "require", "score", "on_enter", "on_update", "on_exit", "do")
# Quoted text and a plain event's name are matched whole, so that nothing in them is renamed.
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|\bemit\s*\(\s*\w+\s*\)|[()]|[^\s()\[\],<>=!+*/%"'-]+""")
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
    renamer = _Renamer(old, new)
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
    for layer in layers:
        for part in (layer, *layer.below(), *layer.transitions):
            renamer.part(part.data)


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
    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new

    def part(self, data: Map) -> None:
        self.names(data, "on")
        for key in _CODE_KEYS:
            if key in data:
                data[key] = self._code(data[key])
        for user in (data, *listed(data.get("tasks")), *listed(data.get("evaluators"))):
            if isinstance(user, Map) and (config := user.get("config")):
                self._bindings(config)
                # Two built-in tasks name fields in their config with no "$".
                if user.get("logic") == "wait_for":
                    self.names(config, "on")
                elif user.get("logic") == "wait_until" and "condition" in config:
                    config["condition"] = self._code(config["condition"])

    def _bindings(self, config: Map) -> None:
        for key, value in config.items():
            if isinstance(value, Map):
                self._bindings(value)
            elif isinstance(value, str) and value.startswith("$"):
                config[key] = "$" + self._expression(value[1:])

    def names(self, data: Map, key: str) -> None:
        value = data.get(key)
        if isinstance(value, Seq):
            value[:] = [self.new if name == self.old else name for name in value]
        elif value == self.old:
            data[key] = self.new

    def _code(self, value: Any) -> Any:
        if isinstance(value, Map):
            value.update({key: self._code(item) for key, item in value.items()})
        elif isinstance(value, Seq):
            value[:] = map(self._code, value)
        elif type(value) is str:
            return self._expression(value)
        return value

    def _expression(self, text: str) -> str:
        """Leaves alone attributes, the names of functions, and their keywords."""
        depth = 0

        def replace(token: re.Match[str]) -> str:
            nonlocal depth
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            keyword = depth and _ASSIGNED.match(text, token.end())
            if token[0] != self.old or keyword or _CALL.match(text, token.end()):
                return token[0]
            return self.new

        return _TOKEN.sub(replace, text)
