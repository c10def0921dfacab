"""Prints checksums that must be the same under CPython and Pyodide. `.ci/pyodide` compares them."""

import tempfile
from pathlib import Path

import tickwise as tw


class Body(tw.Context, position="pos"):
    pos: tw.Vec2
    seen: tw.List[str] = tw.up_to(4)


@tw.state
async def roam(
    body: tw.Write[Body], bodies: tw.Others[Body], random: tw.Random, outbox: tw.Outbox
) -> None:
    goal = tw.Vec2(random.uniform(-9, 9), random.uniform(-9, 9))
    while body.pos != goal:
        body.pos = body.pos.move_towards(goal, 0.7)
        await tw.next_tick()
    body.seen.append("company" if bodies.near(body.pos, 4.0) else "nobody")
    outbox.spawn("Ant", pos=body.pos)


ANT = """
tickwise: 1
name: Ant
layers:
  main:
    states: {Roam: {logic: roam}, Dazed: , Gone: {despawn: true}}
    transitions:
      - {from: Roam, to: Gone, on: completed}
      - {from: Roam, to: Dazed, when: chance(0.05), push: true}
      - {from: Dazed, pop: true, after: 50ms}
"""

world = tw.World()
ants = world.add(tw.loads(ANT, [roam]))
ants.spawn_many(300)
for _ in range(60):
    world.tick()
print(world.checksum(), ants.counts(), ants.ids.max())
world.resimulate(30)
world.rewind(45)
with tempfile.TemporaryDirectory() as folder:
    world.save(Path(folder, "slot.sav"))
    world.restore(Path(folder, "slot.sav"))
world.tick()
print(world.checksum())
