"""Sample assets, the ids in one as the compiler derives them, and a way to run commands."""

import os
import subprocess
import sysconfig
from pathlib import Path

from tickwise.asset import identity
from tickwise.asset.names import StateIndex
from tickwise.asset.reader import read_asset
from tickwise.demos.guards import ASSET

TICKWISE = Path(sysconfig.get_path("scripts")) / "tickwise"
GUARD = ASSET.read_text(encoding="utf-8")
LIVED_IN = (Path(__file__).parent / "files/lived_in.yaml").read_text(encoding="utf-8")
COMMENTED = (Path(__file__).parent / "files/commented.yaml").read_text(encoding="utf-8")


def run(folder, *command):
    headless = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    return subprocess.run(
        command, cwd=folder, env=os.environ | headless, capture_output=True, encoding="utf-8"
    )


def ids_in(text):
    """Every id in `text`, in order, found without the editing code."""
    asset, problems = read_asset(text)
    assert problems == []
    graph = identity.graph_id(asset)
    ids = [graph]
    for subtree, layers in ((True, asset.subtrees), (False, asset.layers)):
        for layer in layers:
            own, index = identity.layer_id(graph, layer, subtree=subtree), StateIndex(layer)
            states = identity.state_ids(own, index)
            ids += [own, *states, *identity.transition_ids(own, layer.transitions, index, states)]
    return ids
