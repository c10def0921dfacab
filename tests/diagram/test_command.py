import pytest

import tickwise as tw
from tests.asset.support import GUARD, TICKWISE, run
from tickwise import diagram
from tickwise.asset import Document
from tickwise.demos.guards import guard_logic

CHART = diagram.chart_of(Document.loads(GUARD))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "guard.yaml").write_text(GUARD)
    (tmp_path / "typo.yaml").write_text(GUARD.replace("to: Chase", "to: Chace"))
    return tmp_path


def test_it_prints_mermaid_with_no_logic(folder):
    done = run(folder, TICKWISE, "diagram", "guard.yaml")
    assert (done.returncode, done.stdout) == (0, diagram.mermaid(CHART))


@pytest.mark.slow
def test_with_logic_it_draws_the_compiled_graph(folder):
    done = run(folder, TICKWISE, "diagram", "guard.yaml", "--logic", guard_logic.__name__)
    graph = tw.load(folder / "guard.yaml", guard_logic)
    assert (done.returncode, done.stdout) == (0, diagram.mermaid(graph))


@pytest.mark.slow
def test_the_suffix_of_the_output_picks_the_format(folder):
    run(folder, TICKWISE, "diagram", "guard.yaml", "-o", "a.puml", "--layer", "weapon")
    assert (folder / "a.puml").read_text() == diagram.plantuml(CHART.only("weapon"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["typo.yaml"], 1, "typo.yaml:29:29"),
        (["guard.yaml", "--layer", "wepon"], 2, "weapon"),
        (["guard.yaml", "-o", "a.png"], 2, ".svg"),
        (["guard.yaml", "-o", "guard.yaml", "-f", "dot"], 2, "itself"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(folder, arguments, status, words):
    done = run(folder, TICKWISE, "diagram", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert len(list(folder.iterdir())) == 2
    assert (folder / "guard.yaml").read_text() == GUARD
