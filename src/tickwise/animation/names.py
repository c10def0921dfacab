"""Finding states by the tails of their paths, and keeping names apart."""

from collections.abc import Container, Iterable
from itertools import count

from tickwise.animation.protocol import AnimationError
from tickwise.data.errors import unknown_name


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or if it is taken, the first free one of "name 2", "name 3" and so on."""
    numbered = (f"{name} {number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def paths_ending(name: str, paths: Iterable[str]) -> list[str]:
    """The dotted paths that `name` may stand for: itself, or else each of which it is a tail."""
    found = [path for path in paths if path == name or path.endswith(f".{name}")]
    return [name] if name in found else found


def find_path(name: str, paths: Iterable[str], where: str) -> str:
    """The one state that `name` stands for."""
    known = list(paths)
    found = paths_ending(name, known)
    if not found:
        raise unknown_name("state", name, where, [path.rpartition(".")[2] for path in known])
    if len(found) > 1:
        raise AnimationError(f'"{name}" could be {" or ".join(found)} in {where}: say which')
    return found[0]
