"""Making a push and a pop with the forms."""

from playwright.sync_api import expect

TEXT = """\
tickwise: 1
name: Smith
signals: [greet]
context: {breaks: 0}
layers:
  main:
    states:
      Forge:
      Talk:
    transitions:
      - {from: Forge, to: Talk, on: greet}
"""


def test_a_transition_becomes_a_push_and_its_target_gets_a_pop(edit, tmp_path):
    (path := tmp_path / "smith.yaml").write_text(TEXT)
    ui = edit(path)
    ui.label("Forge -> Talk").click()
    ui.choose("Stack", "push")
    expect(ui.label("Forge -> Talk").locator(".tag-text")).to_have_text("push")
    expect(ui.problems).to_contain_text("nothing can pop or clear")
    ui.select("Talk")
    ui.click("Add pop")
    ui.fill("After", "2s")
    expect(ui.label("Talk -> (pop)").locator(".tag-text")).to_have_text("pop back")
    ui.select("Forge")
    ui.fill("Add statement: On pause", "breaks += 1")
    saved = ui.save()
    assert "on_pause: breaks += 1" in saved
    assert saved.splitlines()[-2:] == [
        "      - {from: Forge, to: Talk, on: greet, push: true}",
        "      - {from: Talk, pop: true, after: 2s}",
    ]
    ui.label("Talk -> (pop)").click()
    ui.choose("Stack", "clear")
    assert "{from: Talk, to: Forge, after: 2s, clear: true, id: " in ui.save()
