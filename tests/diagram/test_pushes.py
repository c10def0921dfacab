import pytest

import tickwise as tw
from tickwise.asset import Document
from tickwise.diagram import chart_of, dot, mermaid, plantuml, svg

TEXT = """
tickwise: 1
signals: [stun, quit]
layers:
  main:
    states: {Work: , Stunned: }
    transitions:
      - {from: Work, to: Stunned, on: stun, push: true}
      - {from: Stunned, pop: true, after: 1s}
      - {from: Stunned, to: Work, on: quit, clear: true}
"""


@pytest.mark.parametrize("load", [Document.loads, tw.loads])
def test_pushes_and_pops_stand_out(load):
    chart = chart_of(load(TEXT))
    names = {box.key: box.label for box in chart.walk()}
    assert [(a.label, names[a.target], a.interrupts) for a in chart.arrows] == [
        ("PUSH stun", "Stunned", True),
        ("POP after 1s", "back to paused", True),
        ("CLEAR quit", "Work", False),
    ]
    assert "s2 --> s3 : POP after 1s" in mermaid(chart)
    assert [dot(chart).count("dashed,bold"), plantuml(chart).count("dashed]->")] == [2, 2]
    assert svg(chart).count('stroke-dasharray="6 3"') == 2
