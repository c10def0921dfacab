"""Checking a large asset, beside only parsing its YAML."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

import yaml

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.compiler import Report, check_text

_GROUP = 10
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CHECK = "checked and compiled"


class Move(tw.Operation):
    speed: float = 0.0


@tw.state
def walk(move: Move, speed: float = 1.0) -> None:
    move.speed = speed


def run(quick: bool) -> Iterator[Table]:
    sizes = (250, 500) if quick else (1_250, 5_000, 20_000)
    serials = count()
    growth = []
    for size in sizes:
        text = asset_text(size)
        rivals = [
            Contender("PyYAML, to nodes", partial(_parsing, yaml.compose, text, size)),
            Contender("PyYAML, to data", partial(_parsing, yaml.load, text, size)),
            Contender(_CHECK, partial(_checking, text, size, serials)),
        ]
        table = race(f"An asset of {size:,} states, for each state", rivals, 1 if quick else 3)
        growth.append(replace(table[_CHECK], name=f"{size:,} states"))
        yield table
    smallest = growth[0].value or 1.0
    rows = [replace(row, ratio=(row.value or 0.0) / smallest) for row in growth]
    yield Table("Checking, for each state, as the asset grows", rows, growth[0].name)


def asset_text(size: int) -> str:
    """Groups in a ring. Every leaf has logic, config and a transition with its own condition."""
    zones = size // _GROUP
    leaves = [f"S{zone}_{index}" for zone in range(zones) for index in range(_GROUP - 1)]
    lines = ["tickwise: 1", "intents: {distance: 0.0}", "signals: [hit]", "layers:", "  main:"]
    lines.append("    states:")
    for number, leaf in enumerate(leaves):
        if leaf.endswith("_0"):
            lines += [f"      Zone{number}:", "        states:"]
        lines.append(f"          {leaf}: {{logic: walk, config: {{speed: {number}.5}}}}")
    lines += ["    transitions:", f"      - {{from: any, to: {leaves[0]}, on: hit}}"]
    for number, leaf in enumerate(leaves):
        ends = f"from: {leaves[number - 1]}, to: {leaf}"
        lines.append(f"      - {{{ends}, after: 2s, when: distance < {number}}}")
    return "\n".join(lines) + "\n"


def _parsing(parse: Callable[..., object], text: str, size: int) -> Trial:
    return Trial(lambda _: parse(text, _LOADER), units=size)


def _checking(text: str, size: int, serials: Iterator[int]) -> Trial:
    # A comment of its own keeps each round out of the cache.
    fresh = f"{text}# {next(serials)}\n"
    reports: list[Report] = []

    def verify() -> None:
        graph = reports[0].graph
        expect(str(reports[0]), "no problems", "the report")
        expect(graph and len(graph.tables.layers[0].states), size, "the number of states")

    return Trial(lambda _: reports.append(check_text(fresh, walk)), units=size, verify=verify)
