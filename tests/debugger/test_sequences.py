"""The debugger draws the steps of a sequence, and marks the one that was taken."""

from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.test_page import marked_arrows, pick, play, ticks  # noqa: F401

ERRAND = """\
tickwise: 1
name: Errand
context: {has_key: false}
subtrees:
  Entry:
    states:
      Unlock: {require: has_key, duration: 1s}
      Force: {duration: 100ms}
layers:
  mind:
    kind: tree
    states:
      Rob:
        select: sequence
        repeat: true
        states:
          GetIn: {link: Entry, select: fallback, reselect: 250ms}
          Grab: {duration: 500ms, repeat: 4}
          Leave: {duration: 1s}
"""


def test_the_step_that_was_taken_is_marked_and_runs_are_counted(play, guard):  # noqa: F811
    (asset := guard.with_name("errand.yaml")).write_text(ERRAND)
    assert not tw.load(asset).warnings
    ui, do = play("world.add(tw.load('errand.yaml')).spawn(key='bob')")
    pick(ui, "bob")
    do(ticks(10))
    expect(ui.page.locator(".node:has(.badge)")).to_contain_text(["running", "done", "0.07s"])
    ui.press("v")
    expect(ui.page.locator(".wire.step .label")).to_have_count(3)
    expect(marked_arrows(ui, "taken").locator(".label title")).to_have_text(["GetIn → Grab\nthen"])
    do(ticks(40))
    expect(ui.page.locator('.attempt[data-label="Grab (repeat)"]').first).to_contain_text(
        "run 2 of 4"
    )
