"""Saves and loads a demo's world at the press of a key."""

from pathlib import Path

import tickwise as tw


def use_save(world: tw.World, path: Path, is_saving: bool) -> str:
    """One line that tells the player what happened."""
    if not is_saving and not path.exists():
        return "Nothing is saved yet: press F5 to save"
    try:
        world.save(path) if is_saving else world.restore(path)
    except (tw.TickwiseError, OSError) as error:
        return str(error).partition("\n")[0]
    return f"{'Saved to' if is_saving else 'Loaded'} {path}"
