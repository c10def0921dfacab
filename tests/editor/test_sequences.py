"""The keys of behaviour trees, in the forms and on the canvas."""

from playwright.sync_api import expect

ERRAND = """\
tickwise: 1
name: Errand
layers:
  mind:
    kind: tree
    states:
      Fetch:
        states:
          Walk: {duration: 1s}
          Knock: {duration: 1s, enabled: false}
          Take: {duration: 1s}
"""


def test_a_sequence_is_made_in_the_form_and_drawn_with_an_arrow_for_each_step(edit, tmp_path):
    (file := tmp_path / "errand.yaml").write_text(ERRAND)
    ui = edit(file)
    ui.click("Show as a diagram")
    steps = ui.page.locator(".wire.step .label")
    ui.select("Fetch")
    ui.choose("Select", "sequence")
    expect(steps.locator("title")).to_have_text(["Walk → Take\nthen"])
    ui.fill("Repeat", "true")
    ui.fill("Retry", "3")
    expect(ui.state("Fetch").locator(".caption")).to_have_text(
        ["selectsequence", "repeatfor ever", "retry3"]
    )
    ui.choose("Select", "fallback")
    ui.fill("Reselect", "250ms")
    expect(steps.locator("title")).to_have_text(["Walk → Take\nelse"])
    added = [line.strip() for line in ui.save().splitlines() if line not in ERRAND.splitlines()]
    assert sorted(added) == ["repeat: true", "reselect: 250ms", "retry: 3", "select: fallback"]
