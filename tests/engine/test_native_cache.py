import os
import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tickwise as tw
from tests.runtime.kit import populate

pytestmark = pytest.mark.native

PROGRAM = """
import tickwise as tw
import settings

class Body(tw.Context):
    x: float = 0.0

def helper():
    return settings.SPEED + {extra}

@tw.state
def walk(body: tw.Write[Body]) -> None:
    body.x += helper()

graph = tw.loads("tickwise: 1\\nlayers: {{a: {{states: {{A: {{logic: walk}}}}}}}}", logic=[walk])
world = tw.World(engine="native")
bob = world.add(graph).spawn()
world.tick()
print(bob.context.x)
"""


class Harm(tw.Context):
    done: float = 0.0


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"

    def start(self, speed=1.0, extra=0.0):
        (self.folder / "settings.py").write_text(f"SPEED = {speed}\n")
        return subprocess.Popen(
            [sys.executable, "-B", "-c", PROGRAM.format(extra=extra)],
            cwd=self.folder,
            env=os.environ | {"TICKWISE_CACHE_DIR": str(self.cache)},
            stdout=subprocess.PIPE,
        )

    def run(self, **edits):
        return float(self.start(**edits).communicate()[0])

    def files(self):
        return {path: path.stat().st_ino for path in self.cache.iterdir()}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_cache_is_reused_and_never_stale(project):
    assert project.run() == 1.0
    first = project.files()
    assert (project.run(), project.files(), len(first)) == (1.0, first, 1)
    assert project.run(speed=2.0) == 2.0
    assert project.run(speed=2.0, extra=0.5) == 2.5
    assert len(project.files()) == 3


def test_a_shared_or_damaged_cache_costs_only_a_compile(project):
    both = [project.start(), project.start()]
    assert [float(process.communicate()[0]) for process in both] == [1.0, 1.0]
    (path,) = project.files()
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + b"\xff" * 99 + whole[len(whole) // 2 + 99 :])
    assert project.run() == 1.0
    assert b"\xff" * 99 not in path.read_bytes()


def test_a_cache_that_cannot_be_written_is_done_without(project):
    project.cache.write_text("a file is in the way")
    assert project.run() == 1.0


def test_numba_is_only_needed_when_it_is_asked_for():
    program = """
import sys
import tickwise as tw
world = tw.World()
world.add(tw.loads("tickwise: 1\\nlayers: {a: {states: {A: }}}")).spawn()
world.tick()
assert not {"numba", "typer", "rich"} & set(sys.modules)
sys.modules["numba"] = None
tw.World(engine="native")
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert 'needs the extra "native": run pip install "numba' in errors.splitlines()[-1]


def test_an_edit_to_a_method_of_an_event_is_compiled_again():
    def struck(factor):
        class Blow(tw.Event):
            power: float = 0.0

            def scaled(self):
                return self.power * factor

        @tw.state
        def strike(harm: tw.Write[Harm], outbox: tw.Outbox) -> None:
            harm.done = Blow(1.5).scaled()

        text = "layers: {a: {states: {A: {logic: strike}}}}"
        world, actors = populate(text, [strike], "native")
        bob = actors.spawn()
        world.tick()
        return bob.context.done

    assert (struck(2.0), struck(4.0)) == (3.0, 6.0)


GAME = """
import numpy as np
import tickwise as tw

TABLE = np.array([1.0])

class Body(tw.Context):
    x: float = 0.0
    place: int = 0

@tw.state
def roll(body: tw.Write[Body], random: tw.Random) -> None:
    body.x = TABLE[body.place] * random.random()
    body.place += 1

for engine in ("python", "native"):
    world = tw.World(engine=engine)
    graph = tw.loads("tickwise: 1\\nlayers: {a: {states: {A: {logic: roll}}}}", logic=[roll])
    bob = world.add(graph).spawn()
    world.tick()
    try:
        world.tick()
    except tw.TickError:
        print(bob.context.x)
"""


def roll_in(folder, **settings):
    """The number that both engines roll before they fault on an index out of range."""
    env = os.environ | {"TICKWISE_CACHE_DIR": str(folder / "cache")} | settings
    printed = subprocess.check_output([sys.executable, "-c", GAME], cwd=folder, env=env)
    python, native = printed.split()
    assert python == native
    return native


def test_numba_settings_change_no_result_and_are_part_of_the_key(project):
    switched = roll_in(project.folder, NUMBA_BOUNDSCHECK="0", NUMBA_DISABLE_JIT="1")
    assert roll_in(project.folder) == switched
    assert len(project.files()) == 2


def test_a_frozen_game_does_not_run_the_kernels_of_its_last_build(project):
    package = project.folder / "tickwise"
    unused = shutil.ignore_patterns("__pycache__", "editor", "demos", "bench", "animation", "perch")
    shutil.copytree(Path(tw.__file__).parent, package, ignore=unused)
    sources = {path: path.read_text("utf-8") for path in package.rglob("*.py")}
    (random,) = (path for path, text in sources.items() if "MIX_1 = 0x3F58476D" in text)

    def freeze(path, text):
        path.write_text(text, "utf-8")
        py_compile.compile(path, path.with_suffix(".pyc"))
        path.unlink()

    for path, text in sources.items():
        freeze(path, text)
    before = roll_in(project.folder)
    assert (roll_in(project.folder), len(project.files())) == (before, 1)
    freeze(random, sources[random].replace("0x3F58476D", "0x3F584711"))
    assert roll_in(project.folder) != before
