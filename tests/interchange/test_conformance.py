"""Runs a folder of SCXML cases, each NAME.scxml beside a NAME.json of the expected configurations.

That is the layout of SCION's scxml-test-framework. TICKWISE_SCXML_CASES names the folder.
"""

import json
import os
import re
from pathlib import Path

import pytest

import tickwise as tw
from tickwise.interchange import import_chart, scxml

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "samples" / "scxml"
CASES = sorted(Path(os.environ.get("TICKWISE_SCXML_CASES", SAMPLES)).absolute().rglob("*.scxml"))


def letters(names):
    return {re.sub(r"[\W_]", "", name) for name in names}


def run(graph, script):
    world = tw.World()
    actor = world.add(graph).spawn()

    def check(expected):
        world.tick(0)
        assert letters(path.split(".")[-1] for path in actor.states()) == letters(expected)

    check(script["initialConfiguration"])
    for step in script["events"]:
        if "after" in step:
            world.tick(step["after"] / 1000)
        actor.send(step["event"]["name"])
        check(step["nextConfiguration"])


@pytest.mark.skipif(not CASES, reason="TICKWISE_SCXML_CASES names no folder of cases")
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_a_case_passes_and_so_does_its_export(case, tmp_path):
    script = json.loads(case.with_suffix(".json").read_text(encoding="utf-8"))
    graph = tw.loads(import_chart(case).text)
    run(graph, script)
    (tmp_path / "again.scxml").write_text(scxml(graph), encoding="utf-8")
    run(tw.loads(import_chart(tmp_path / "again.scxml").text), script)
