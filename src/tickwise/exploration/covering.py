"""Writes a few input scripts that together take every transition which a search saw fire."""

import json
import shlex
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

from tickwise.exploration.replays import changes, fields_of, presented, replay
from tickwise.exploration.search import Run, Search
from tickwise.exploration.streams import NO_DRAW

# A script cannot choose random numbers, so seeds are tried, for about this many ticks in all.
_TICKS_FOR_LUCK = 20_000
_MOST_SEEDS = 200
_SECTIONS = {"intent": "intents", "context": "context"}


def write_scripts(search: Search, folder: Path, stem: str) -> tuple[list[Path], list[str]]:
    """The files, and the transitions that none of them takes."""
    layers, labels, runs = search.layout.tables.layers, {}, {}
    for (number, index), step in search.fired.items():
        row = layers[number].transitions[index]
        if not row.implied and (key := (layers[number].name, row.id)) not in runs:
            labels[key], runs[key] = f"{key[0]}: {row.label}", search.run_through(step)
    played: list[tuple[Run, int, set[Any]]] = []
    for key, run in sorted(runs.items(), key=lambda each: -len(each[1])):
        draws = any(stream != NO_DRAW for _, stream in run)
        for seed in range(min(_TICKS_FOR_LUCK // len(run) + 1, _MOST_SEEDS) if draws else 1):
            if any(key in fired for _, _, fired in played):
                break
            ending = replay(search, run, seed=seed)
            if key in ending.fired and not ending.fault:
                played.append((run, seed, ending.fired & runs.keys()))
    for each in played[::-1]:
        others = [other for other in played if other is not each]
        if each[2] <= {key for _, _, fired in others for key in fired}:
            played = others
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{stem}-{number}.script.yaml" for number in range(1, len(played) + 1)]
    for path, (run, seed, fired) in zip(paths, played, strict=True):
        options = f"--ticks {len(run)} --hz {search.question.rate.hz:g} --seed {seed}"
        options += "".join(f" --set {shlex.quote(each)}" for each in _settings(search))
        lines = [f"# For tickwise run --script, with {options}. It takes:"]
        lines += (f"#   {' '.join(label.split())}" for key, label in labels.items() if key in fired)
        path.write_text("\n".join([*lines, *_entries(search, run), ""]), encoding="utf-8")
    taken = {key for _, _, fired in played for key in fired}
    return paths, [label for key, label in labels.items() if key not in taken]


def _settings(search: Search) -> Iterator[str]:
    question = search.question
    for name in question.fields:
        value = _plain(question.layout.variables[name].type.present(question.first_value(name)))
        is_bare = isinstance(value, str) and value.isprintable()
        yield f"{name}={value if is_bare else json.dumps(value)}"


def _entries(search: Search, run: Run) -> list[str]:
    """JSON is YAML too. The last tick always has an entry, which says how long the run is."""
    entries = []
    for tick, wanted in enumerate(changes(search, run), 1):
        entry: dict[str, Any] = {}
        for axis, value in wanted:
            if axis.kind == "signal":
                entry.setdefault("signals", []).append(axis.name)
            elif axis.kind == "events":
                given = ((each.event.name, _plain(fields_of(each))) for each in value)
                entry.setdefault("events", []).extend({n: f} if f else n for n, f in given)
            elif section := _SECTIONS.get(axis.kind):
                entry.setdefault(section, {})[axis.name] = _plain(presented(axis, value))
        if entry or tick == len(run):
            entries.append(f"- {json.dumps({'tick': tick, **entry}, ensure_ascii=False)}")
    return entries


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    return value.name if isinstance(value, Enum) else value
