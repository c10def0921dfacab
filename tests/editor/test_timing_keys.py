"""Setting cooldowns, tags and the timing of a transition with the forms."""

from playwright.sync_api import expect

TEXT = """\
tickwise: 1
name: Hero
signals: [dash]
intents: {grounded: true}
parameters: {rest: 2.0}
layers:
  main:
    states:
      Run:
      Dash:
    transitions:
      - {from: Run, to: Dash, on: dash, when: grounded}
      - {from: Dash, to: Run, after: 1s}
"""


def test_each_key_has_a_field_and_a_caption(edit, tmp_path):
    (path := tmp_path / "hero.yaml").write_text(TEXT)
    ui = edit(path)
    ui.select("Dash")
    ui.fill("Description", "A burst: short")
    ui.fill("Tags", "fast, safe")
    ui.fill("Cooldown", "$rest")
    ui.page.get_by_label("Enabled").click()
    for caption in ("disabled", "fast, safe", "$rest"):
        expect(ui.state("Dash")).to_contain_text(caption)
    ui.label("Run -> Dash").click()
    ui.fill("Buffer", "150ms")
    ui.fill("Held for", "2")
    expect(ui.label("Run -> Dash")).to_contain_text("buffer 150ms · grounded for 2s")
    ui.label("Dash -> Run").click()
    ui.page.get_by_label("Carry").click()
    expect(ui.label("Dash -> Run")).to_contain_text("carry")
    assert ui.save().splitlines()[-4:] == [
        '      Dash: {description: "A burst: short", tags: [fast, safe], enabled: false, '
        "cooldown: $rest}",
        "    transitions:",
        "      - {from: Run, to: Dash, on: dash, buffer: 150ms, when: grounded, for: 2}",
        "      - {from: Dash, to: Run, after: 1s, carry: true}",
    ]


def test_a_layer_has_statements_for_every_tick(edit, tmp_path):
    (path := tmp_path / "hero.yaml").write_text(TEXT.replace("parameters", "context"))
    ui = edit(path)
    ui.tab("main")
    ui.fill("Add statement: On update", "rest -= dt")
    expect(ui.input("On update 1")).to_have_value("rest -= dt")
    assert "  main:\n    on_update: rest -= dt\n    states:\n" in ui.save()
