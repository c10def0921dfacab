"""Python to start a new kind of logic from."""

import keyword

from tickwise.editor.channel import RefusalError

_HEAD = '''\
import tickwise as tw


@tw.{kind}
class {name}:
    """What it does. The editor shows this text."""

    # Config: each use in an asset may set its own.
    seconds: float = 1.0

    class Notes(tw.Memory):
        elapsed: float = 0.0

'''
_BODIES = {
    "state": """\
    def enter(self, notes: Notes) -> None:
        pass

    def update(self, notes: Notes, tick: tw.Tick) -> None:
        notes.elapsed = min(notes.elapsed + tick.dt, self.seconds)

    def exit(self, notes: Notes) -> None:
        pass
""",
    "task": """\
    def update(self, notes: Notes, tick: tw.Tick) -> tw.Result | None:
        notes.elapsed += tick.dt
        if notes.elapsed >= self.seconds:
            return tw.SUCCEEDED
        return None
""",
    "evaluator": """\
    def update(self, notes: Notes, tick: tw.Tick) -> None:
        notes.elapsed = (notes.elapsed + tick.dt) % self.seconds
""",
}


def stub(kind: str, name: str) -> str:
    if kind not in _BODIES:
        raise RefusalError(f'there is no stub for "{kind}"')
    if not name.isidentifier() or keyword.iskeyword(name):
        raise RefusalError("a class's name is made of letters, digits and _, and is not a keyword")
    return _HEAD.format(kind=kind, name=name) + _BODIES[kind]
