"""A child process goes on with a native world, though it has none of its parent's threads."""

import os
import sys

import pytest

from tests.asset.support import run

# It runs in a process of its own, because forking one that has other threads is not safe.
GAME = """
import os, signal, threading
from numba.core.compiler_lock import global_compiler_lock
import tickwise as tw

def in_a_child(play):
    if (child := os.fork()) == 0:
        signal.alarm(120)
        print(play(), flush=True)
        os._exit(0)
    os.waitpid(child, 0)

def add_and_finish():
    world.add(graph, name="second")
    world.finish_compiling()
    return [each.engine for each in world.populations.values()]

def tick():
    world.tick()
    return crowd.context.total.sum()

graph = tw.loads("{tickwise: 1, context: {total: 0}, states: {A: {on_update: total += 1}}}")
world = tw.World(engine="native", history=1, threads=2, background_compile=True)
# The compile cannot end until the fork has begun.
may_compile, is_held = threading.Event(), threading.Event()
def hold():
    with global_compiler_lock:
        is_held.set()
        may_compile.wait()
threading.Thread(target=hold).start()
is_held.wait()
crowd = world.add(graph)
os.register_at_fork(before=may_compile.set)
in_a_child(add_and_finish)

world.finish_compiling()
crowd.spawn_many(30_000)
tick()
in_a_child(tick)
"""


@pytest.mark.native
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_child_forked_during_a_compile_or_after_a_tick_on_threads_goes_on(tmp_path):
    done = run(tmp_path, sys.executable, "-c", GAME)
    assert done.stdout.splitlines() == ["['native', 'native']", "60000"], done.stderr
