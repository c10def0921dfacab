import pytest

import tickwise as tw
from tickwise.asset import Document
from tickwise.diagram import chart_of

TEXT = """
tickwise: 1
signals: [dash]
intents: {grounded: true}
parameters: {rest: 2.0}
layers:
  main:
    states:
      Fly: {enabled: false}
      Run:
      Dash: {cooldown: $rest, tags: [fast, safe]}
    transitions:
      - {from: Run, to: Dash, on: dash, buffer: 150ms, when: grounded, for: 1min}
      - {from: Dash, to: Run, after: $rest, carry: true}
"""


@pytest.mark.parametrize("load", [Document.loads, tw.loads])
def test_the_timing_keys_have_captions(load):
    chart = chart_of(load(TEXT))
    boxes = {box.label: box for box in chart.walk()}
    assert boxes["main"].initial == boxes["Run"].key
    assert (boxes["Fly"].notes, boxes["Dash"].notes) == (
        ("(disabled)",),
        ("#fast #safe", "cooldown $rest"),
    )
    assert [arrow.label for arrow in chart.arrows] == [
        "dash (buffer 0.15s) [grounded] for 60s",
        "after $rest (carry)",
    ]
