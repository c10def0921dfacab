"""Runs a script under Node, where it can import the packages of web/."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

WEB = Path(__file__).parents[2] / "web"

needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (WEB / "node_modules" / "xstate").exists()),
    reason='needs Node, and "npm ci" in web/',
)


def node(script, given):
    """The script finds `given` in `input`, and prints JSON."""
    head = 'const input = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));\n'
    command = [shutil.which("node"), "--input-type=module", "-e", head + script]
    done = subprocess.run(
        command,
        input=json.dumps(given),
        cwd=WEB,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
