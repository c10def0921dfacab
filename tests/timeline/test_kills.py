import os
import subprocess
import sys

import pytest

# It runs in a process of its own, because forking one that has threads is not safe.
PROGRAM = """
import os, random, signal, sys, time
from pathlib import Path
import tickwise as tw

folder = Path(sys.argv[1])
graph = tw.loads("{tickwise: 1, name: T, context: {n: 0}, layers: {main: {states: {Idle: }}}}")
world, reader = tw.World(history=0), tw.World(history=0)
actors, restored = world.add(graph), reader.add(graph)
random.seed(0)
in_the_middle = 0
for path, count in ((folder / "slot.sav", 20_000), (folder / "slot.json", 100)):
    for actor in list(actors)[count:]:
        actor.despawn()
    actors.spawn_many(count - len(actors))
    world.save(path)
    began = time.perf_counter()
    world.save(path)
    seconds = time.perf_counter() - began
    for _ in range(100):
        hear, tell = os.pipe()
        if (child := os.fork()) == 0:
            while True:
                os.write(tell, b".")
                actors.context.n += 1
                world.save(path)
        os.close(tell)
        with open(hear, "rb", buffering=0) as pipe:
            pipe.read(1)
            time.sleep(random.uniform(0, 2 * seconds))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            finished = len(pipe.read())
        reader.restore(path)
        (number,) = set(restored.context.n.tolist())
        assert len(restored) == count and number - actors[0].context.n in (finished, finished + 1)
        actors.context.n = number
        for draft in folder.glob(".*.tmp"):
            in_the_middle += 1
            draft.unlink()
print(in_the_middle)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks 200 writers")
def test_200_kills_during_a_save_leave_the_old_file_or_the_new(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, tmp_path], text=True)
    assert int(output) > 0, "no kill fell while a file was being written"
