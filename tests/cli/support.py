import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from tickwise.cli import main
from tickwise.demos.guards import ASSET

GUARD = (str(ASSET), "--logic", "tickwise.demos.guards.guard_logic")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def tickwise(*arguments):
    """Runs the command in this process, and forgets the modules of the current folder after."""
    out, err, known = io.StringIO(), io.StringIO(), set(sys.modules)
    with (
        mock.patch.object(sys, "path", list(sys.path)),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        main([str(each) for each in arguments])
    for name in sys.modules.keys() - known:
        file = Path(getattr(sys.modules[name], "__file__", None) or "/")
        if file.is_relative_to(Path.cwd()) and not ASSET.is_relative_to(Path.cwd()):
            del sys.modules[name]
    return Outcome(stopped.value.code, out.getvalue(), err.getvalue())


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name
