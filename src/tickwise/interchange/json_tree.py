"""JSON as values that know their lines."""

import json
import math
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from tickwise.asset.model import Mark
from tickwise.interchange.problems import MAX_NESTING, Problems

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}]|[^][{}\s,:"]+')
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


@dataclass(eq=False)
class Value:
    """`data` is a scalar, or a list or a dict of values. A member is marked at its key."""

    data: Any
    at: Mark
    problems: Problems = field(repr=False)

    def expect(self, kind: type) -> Any:
        """Its data, or else an empty one of `kind`, with an error unless it is null."""
        if isinstance(self.data, kind):
            return self.data
        if self.data is not None:
            self.problems.refuse(self.at, f"this must be {_KINDS[kind]}")
        return kind()

    @property
    def members(self) -> dict[str, "Value"]:
        """In ECMAScript's order, in which keys that are whole numbers come first."""
        members = self.expect(dict)
        numbers = sorted(filter(re.compile("0|[1-9][0-9]{0,8}").fullmatch, members), key=int)
        return {key: members[key] for key in (*numbers, *members)}

    @property
    def text(self) -> str:
        return str(self.expect(str))

    @property
    def items(self) -> list["Value"]:
        """Anything but a list or null is a list of one."""
        return self.data if isinstance(self.data, list) else [self] * (self.data is not None)

    def __getitem__(self, key: str) -> "Value":
        """A member, which is null if there is none."""
        found = self.data.get(key) if isinstance(self.data, dict) else None
        return found or Value(None, self.at, self.problems)


def read_json(text: str, problems: Problems) -> Value:
    """Raises CompileError."""
    too_deep = f"this is nested more than {MAX_NESTING} deep"
    try:
        json.dumps(json.loads(text), ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        at, hint = Mark(error.lineno, error.colno), "export the machine as JSON, not as code"
        raise problems.fatal(at, f"this is not JSON: {error.msg}", hint) from None
    except ValueError as error:
        raise problems.fatal(Mark(1, 1), f"this JSON cannot be read: {error}") from None
    except RecursionError:
        raise problems.fatal(Mark(1, 1), too_deep) from None
    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    path, key = [Value([], Mark(1, 1), problems)], None
    for token in _TOKEN.finditer(text):
        line, written = bisect_right(starts, token.start()), token[0]
        at, holder = Mark(line, token.start() - starts[line - 1] + 1, len(written)), path[-1].data
        if written in ("]", "}"):
            path.pop()
            continue
        value = Value(json.loads({"[": "[]", "{": "{}"}.get(written, written)), at, problems)
        if isinstance(value.data, float) and not math.isfinite(value.data):
            raise problems.fatal(at, f"{written} is not a finite number", "write a plain number")
        if isinstance(holder, list):
            holder.append(value)
        elif key is None:
            key = value
        else:
            if key.data in holder:
                problems.refuse(key.at, f'the key "{key.data}" is here twice', "keep one")
            holder[key.data], value.at, key = value, key.at, None
        if written in ("[", "{"):
            path.append(value)
            if len(path) > MAX_NESTING:
                raise problems.fatal(at, too_deep)
    return path[0].items[0]
