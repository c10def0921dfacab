from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import launched, run

TEXT = """
tickwise: 1
name: Hero
signals: [dash, jump]
intents: {grounded: false}
layers:
  main:
    states:
      Run:
      Dash: {cooldown: 2s, tags: invulnerable}
      Air:
      Fly: {enabled: false}
    transitions:
      - {from: Run, to: Dash, on: dash}
      - {from: Dash, to: Run, after: 200ms, carry: true}
      - {from: Run, to: Air, on: jump, buffer: 500ms, when: grounded}
      - {from: Run, to: Air, when: not grounded, for: 1s}
      - {from: Air, to: Fly, on: jump}
"""


def test_the_page_shows_cooldowns_buffers_and_counts(show, tmp_path):
    (tmp_path / "hero.yaml").write_text(TEXT)
    world = tw.World(hz=10)
    hero = world.add(tw.load(tmp_path / "hero.yaml")).spawn(key="bob")
    with world.record(tmp_path / "run.twr"):
        for signal in ("dash", "jump", "dash"):
            hero.signal(signal)
            run(world, 3)
    with launched("-m", "tickwise", "replay", "run.twr", "--debug", cwd=tmp_path) as (_, url):
        ui = show(url)
        ui.go_to(7)
        expect(ui.state("Dash").locator(".badge")).to_have_text("cooling 1.60s")
        for name, text in {"Dash": "1.60s left", "jump": "0.30s ago", "Run → Air": "0.40s"}.items():
            expect(ui.page.locator(f'.value-row[data-name="{name}"] .value')).to_have_text(text)
        expect(ui.page.locator('.attempt[data-label="Run -> Dash"]')).to_contain_text(
            "cooldown = 1.6"
        )
        ui.page.close()
