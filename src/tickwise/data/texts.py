"""The table of texts. A row holds a text's code, which is a hash of the text alone.

So a code means the same in every world, process and compiled kernel, and the order in which texts
were first seen leaves no trace. The empty text is 0.
"""

import dataclasses
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_LENGTH = 1024
SEED, FACTOR = 0x243F6A8885A308D3, 0x1E3779B97F4A7C15
# The top bits of every code. Few other words have them, so any memory can be searched for codes.
TAG, TAG_SHIFT = 7, 60

_FEWEST_TO_SWEEP = 1024
# A sweep reads all the memory of the worlds that hold text, so large ones wait for more texts.
_WORDS_PER_TEXT = 4096
_WORDS_AT_ONCE = 1 << 20
_IS_OPEN = ContextVar("is_open", default=False)


class Text(str):
    """A text as logic reads it. Whatever logic builds from one is a plain `str`."""

    __slots__ = ("code",)
    code: int


class Kept:
    """For as long as this lives, so do the texts whose codes are in `data`."""

    def __init__(self, data: object) -> None:
        self.data = data
        TEXTS.hold(self, attrgetter("data"))


class TextTable:
    """A text stays while it is a constant, or while any of `holders` has its code.

    It goes only when two sweeps in a row have missed it, since another thread may be moving it.
    """

    def __init__(self) -> None:
        self.by_code: dict[int, Text] = {}
        # The texts that are written in logic or in an asset, with their codes.
        self.constants: dict[str, int] = {}
        # For each object, what gives all the data in which it may keep a code.
        self.holders: weakref.WeakKeyDictionary[Any, Callable[[Any], object]]
        self.holders = weakref.WeakKeyDictionary()
        self.is_sweep_due = False
        self._codes: dict[str, int] = {}
        self._missed: set[int] = set()
        self._room = _FEWEST_TO_SWEEP
        self._lock = threading.RLock()
        self.pin([""])

    def enter(self, text: str) -> int:
        """The text's code. Raises ValueError for a text that cannot be held."""
        with self._lock:
            code = self._codes.get(text)
            if code is None:
                code = self._add(str.__str__(text))
            self._missed.discard(code)
            return code

    def pin(self, texts: Iterable[str]) -> None:
        """Enter constants, which stay for ever and which logic may store."""
        with self._lock:
            for text in texts:
                code = self.enter(text)
                self.constants[self.by_code[code]] = code

    @property
    def is_open(self) -> bool:
        """Whether the code that is running may store any text, and not only constants."""
        return _IS_OPEN.get()

    @contextmanager
    def opened(self) -> Iterator[None]:
        token = _IS_OPEN.set(True)
        try:
            yield
        finally:
            _IS_OPEN.reset(token)

    def hold(self, holder: Any, data_of: Callable[[Any], object]) -> None:
        """While `holder` lives, keep the texts whose codes are in `data_of(holder)`."""
        with self._lock:
            self.holders[holder] = data_of

    def found_in(self, data: object) -> list[str]:
        """The texts, in order, whose codes are anywhere in the arrays and bytes within `data`."""
        found = (self.by_code.get(code) for code in _codes_in(data)[0])
        return sorted(str(text) for text in found if text)

    def sweep(self) -> None:
        """Forget the texts that nothing holds."""
        with self._lock:
            held, words = _codes_in([data_of(each) for each, data_of in self.holders.items()])
            missed = self.by_code.keys() - held - set(self.constants.values())
            for code in missed & self._missed:
                del self._codes[self.by_code.pop(code)]
            self._missed = missed - self._missed
            in_use = len(self.by_code) - len(self._missed)
            self._room = max(_FEWEST_TO_SWEEP, in_use, words // _WORDS_PER_TEXT)
            self.is_sweep_due = False

    def _add(self, text: str) -> int:
        if len(text) > MAX_LENGTH:
            raise ValueError(
                f"a text has at most {MAX_LENGTH:,} characters, and this has {len(text):,}: "
                "keep it in the game, and store a short name for it"
            )
        entry = Text(text)
        entry.code = code = code_of(text)
        if (other := self.by_code.setdefault(code, entry)) is not entry:
            raise ValueError(f"{text!r} has the same hash as {other!r}: change one of them")
        self._codes[entry] = code
        self._room -= 1
        self.is_sweep_due = self._room <= 0
        return code


def code_of(text: str) -> int:
    """`backends/native/texts.py` works out the same. Checksums cover it, so it must not change."""
    bits = SEED
    for character in text:
        bits = (bits ^ ord(character)) * FACTOR & 0xFFFF_FFFF_FFFF_FFFF
        bits ^= bits >> 32
    return bits % (1 << TAG_SHIFT) | TAG << TAG_SHIFT if text else 0


def _codes_in(data: object) -> tuple[set[int], int]:
    """The words that may be codes, and how many words there were in all."""
    codes: set[int] = set()
    count = 0
    small: list[bytes] = []
    for buffer in _buffers(data):
        if isinstance(buffer, bytes):
            small.append(buffer)
        else:
            count += _search(np.ascontiguousarray(buffer).reshape(-1).view(np.int64), codes)
    return codes, count + _search(np.frombuffer(b"".join(small), np.int64), codes)


def _search(words: NDArray[np.int64], codes: set[int]) -> int:
    for start in range(0, len(words), _WORDS_AT_ONCE):
        part = words[start : start + _WORDS_AT_ONCE]
        codes.update(np.unique(part[part >> TAG_SHIFT == TAG]).tolist())
    return len(words)


def _buffers(data: object) -> Iterator[bytes | NDArray[Any]]:
    """Whatever has a code in it is a whole number of words, and has the code at a word's start."""
    waiting, seen = [data], {}
    while waiting:
        part = waiting.pop()
        if part is None or isinstance(part, int | float | str | type) or id(part) in seen:
            continue
        seen[id(part)] = part
        if isinstance(part, bytes | np.ndarray):
            if (len(part) if isinstance(part, bytes) else part.nbytes) % 8 == 0:
                yield part
        elif isinstance(part, np.void):
            waiting.append(part.tobytes())
        elif isinstance(part, tuple | list):
            waiting.extend(part)
        elif isinstance(part, Mapping):
            waiting += list(part.values())
        elif dataclasses.is_dataclass(part):
            names = (each.name for each in dataclasses.fields(part))
            # An actor's owner is the game's own object.
            waiting += (getattr(part, name) for name in names if name != "owner")


TEXTS = TextTable()
