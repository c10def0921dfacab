"""Imported documents beside the specification's algorithm. TICKWISE_CHART_SEEDS tries more."""

import os
import random

import pytest

import tickwise as tw
from tests.interchange.documents import EVENTS, Documents
from tests.interchange.specification import EndlessError, Session
from tests.interchange.test_conformance import letters
from tickwise.interchange import import_chart


def expected(seed):
    """A document that comes to rest at first, and each step with the leaves and `x` after it."""
    dice = random.Random(seed)
    while True:
        text, run = Documents(dice).text(), []
        try:
            session = Session(text)
            run.append((0, session.leaves, session.data["x"]))
            for step in dice.choices((*EVENTS, "t.w", "other", 10, 10, 10), k=40):
                session.send(step) if isinstance(step, str) else session.wait(step)
                run.append((step, session.leaves, session.data["x"]))
        except EndlessError:
            pass
        if len(run) > 10:
            return text, run


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TICKWISE_CHART_SEEDS", "12"))))
def test_states_and_the_order_of_all_content_agree(seed, tmp_path):
    text, run = expected(seed)
    (tmp_path / "chart.scxml").write_text(text, encoding="utf-8")
    world = tw.World()
    actor = world.add(tw.loads(import_chart(tmp_path / "chart.scxml").text)).spawn()
    for step, leaves, x in run:
        if isinstance(step, str):
            actor.send(step)
        world.tick(0 if isinstance(step, str) else step / 1000)
        found = letters(path.rpartition(".")[2] for path in actor.states())
        assert (step, found, actor.context.x) == (step, letters(leaves), x)
