"""A game for the tests to start. Between frames it runs each line of Python on its input."""

import queue
import runpy
import sys
import threading
import time

import tickwise as tw

logic = runpy.run_path("guard_logic.py", run_name="guard_logic")
world, lines = tw.World(history=600), queue.Queue()
crowds = [world.add(tw.load(file, logic), operators=[logic["motor"]]) for file in sys.argv[1:]]
threading.Thread(target=lambda: [*map(lines.put, sys.stdin)], daemon=True).start()
print(world.debug(logic, port=0, paused=True), file=sys.stderr, flush=True)
while world.debugger:
    if not lines.empty():
        exec(lines.get())
        print("done", flush=True)
    world.tick()
    time.sleep(0.004)
