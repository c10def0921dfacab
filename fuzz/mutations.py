"""Changes that keep most of a file's structure, so that they reach past its parser."""

import copy
import json
import math
import re
import struct
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import atheris

Mutator = Callable[[bytes, int, int], bytes]

NUMBERS = (
    0, 1, -1, 2, 3, -2, 127, 255, 256, 10**6, 10**9, 2**31, 2**53, 2**63 - 1, -(2**63), 2**64,
    10**400, 0.0, -0.0, 0.5, -0.5, 1e-9, 1e-38, 5e-324, 3e38, 1e308, math.inf, -math.inf, math.nan,
)  # fmt: skip
VALUES = (*NUMBERS, None, True, False, "", "x", "\0", "\ud800", "é" * 300, "..", "/", [], {}, [[]])
WORDS = (
    *map(str, NUMBERS), "", "null", "true", "[]", "{}", "[[]]", "{a: 1}", ".nan", ".inf", "''",
    '"\\0"', '"\\ud800"', '"a\\nb"', "é" * 300, "1e3", "0o7", "any", "exit", "$", "&a", "*a", "<<",
    "1ms", "3.1e9s", "1e-9s", "1e30%", "a.b", "#", "..", "? ", "|", "---", "\t", "\r", "\u2028",
)  # fmt: skip
_TOKEN = re.compile(r"-?[\w$.*]+|[^\w\s,:{}\[\]]+")
_GROUP = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)")


def of_text(words: tuple[str, ...] = ()) -> Mutator:
    """Swaps words, brackets and lines. `words` are those that mean something to the reader."""
    return _mutator(lambda text, chance: change_text(text, chance, words))


def of_json() -> Mutator:
    """Swaps, drops and repeats values. The bytes under a key "hex" are changed in place."""

    def change(text: str, chance: Random) -> str:
        return json.dumps(change_data(json.loads(text), chance))

    return _mutator(change)


def _mutator(change: Callable[[str, Random], str]) -> Mutator:
    def mutate(data: bytes, most: int, seed: int) -> bytes:
        chance = Random(seed)
        try:
            if chance.random() < 0.95:
                return change(data.decode(), chance).encode()[:most]
        except (ValueError, RecursionError):
            pass
        return atheris.Mutate(data, most)

    return mutate


def change_text(text: str, chance: Random, words: tuple[str, ...] = ()) -> str:
    roll, lines = chance.random(), text.split("\n")
    if roll < 0.2:
        start, to = chance.randrange(len(lines)), chance.randrange(len(lines))
        lines[to : to + chance.randrange(3)] = lines[start : start + chance.randrange(4)]
        return "\n".join(lines)
    found = list((_GROUP if roll < 0.3 else _TOKEN).finditer(text))
    if not found:
        return text + chance.choice(words + WORDS)
    old = chance.choice(found)
    if old[0][-1].isdigit() and roll > 0.5:
        new = str(chance.choice(NUMBERS))
    else:
        new = chance.choice([chance.choice(found)[0], *map(chance.choice, (words or WORDS, WORDS))])
    if chance.random() < 0.1:
        new = f"{old[0]} {new}"
    return text[: old.start()] + new + text[old.end() :]


def change_data(data: Any, chance: Random) -> Any:
    """Each key is as likely as any other, however often the document repeats it."""
    by_key: dict[str, list[tuple[Any, Any]]] = {}
    for name, holder, key in _places(data, ""):
        by_key.setdefault(name, []).append((holder, key))
    if not by_key:
        return chance.choice(VALUES)
    name = "hex" if "hex" in by_key and chance.random() < 0.3 else chance.choice(list(by_key))
    holder, key = chance.choice(by_key[name])
    old, roll = holder[key], chance.random()
    if name == "hex" and isinstance(old, str):
        holder[key] = _change_bytes(bytearray.fromhex(old), chance).hex()
    elif isinstance(old, str) and "\n" in old and roll < 0.8:
        holder[key] = change_text(old, chance)
    elif type(old) in (int, float) and roll < 0.6:
        holder[key] = chance.choice((*NUMBERS, old + 1, old - 1))
    elif roll < 0.1:
        del holder[key]
    elif roll < 0.2 and isinstance(holder, list):
        holder.insert(chance.randrange(len(holder)), old)
    elif roll < 0.25:
        holder[key] = [old] * chance.choice((1, 2))
    elif roll < 0.7:
        other, its_key = chance.choice(by_key[chance.choice((name, chance.choice(list(by_key))))])
        holder[key] = copy.deepcopy(other[its_key])
    else:
        holder[key] = chance.choice(VALUES)
    return data


def _places(data: Any, name: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            own = key if isinstance(key, str) else f"{name}[]"
            yield own, data, key
            yield from _places(data[key], own)


def _change_bytes(data: bytearray, chance: Random) -> bytearray:
    """A number of any width, where a row could hold one."""
    number = chance.choice(NUMBERS)
    if isinstance(number, float):
        piece = struct.pack("<d", number)
    else:
        piece = (number % 2**64).to_bytes(8, "little")[: chance.choice((1, 1, 4, 8))]
    at = chance.randrange(len(data) // len(piece) + 1) * len(piece)
    data[at : at + len(piece)] = piece
    return data
