"""Writes `files/`, from the top of the repository: `python -m tests.formats.write`.

The files stand for what users of 0.2.0 have on disk. After that release, never write them again.
"""

import json

from tests.formats import siege


def write():
    world, base = siege.new_world(), siege.FILES / "siege"
    siege.play(world, 2)
    with world.record(base.with_suffix(".rec")):
        siege.play(world, 9)
        world.rewind(tick=7)
        siege.play(world, 11)
        world.resimulate(after=8, correct=lambda _: world.actor("bob").signal("stun"))
        siege.play(world, siege.SAVED_AT)
        world.save(base.with_suffix(".json"))
        world.save(base.with_suffix(".sav"))
        checksums = [world.checksum(), *siege.play(world, siege.LAST_TICK)]
    (siege.FILES / "checksums.json").write_text(json.dumps(checksums, indent=0) + "\n")


if __name__ == "__main__":
    write()
