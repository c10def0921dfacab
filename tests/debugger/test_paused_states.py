from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import launched, run

TEXT = """
tickwise: 1
name: Smith
layers:
  main:
    kind: tree
    states:
      Forge: {tasks: [{logic: wait, config: {seconds: 9s}}]}
      Talk:
      Sneeze:
    transitions:
      - {from: Forge, to: Talk, window: {seconds: [0.5, 0.5001]}, push: true}
      - {from: Talk, to: Sneeze, window: {seconds: [0.25, 0.2501]}, push: true}
      - {from: [Talk, Sneeze], pop: true, after: 1s}
"""


def test_the_page_shows_what_is_paused_and_for_how_long_it_had_run(show, tmp_path):
    (tmp_path / "smith.yaml").write_text(TEXT)
    world = tw.World()
    world.add(tw.load(tmp_path / "smith.yaml")).spawn(key="bob")
    with world.record(tmp_path / "run.twr"):
        run(world, 60)
    with launched("-m", "tickwise", "replay", "run.twr", "--debug", cwd=tmp_path) as (_, url):
        ui = show(url)
        ui.click("Show as a diagram")
        ui.go_to(60)
        expect(ui.page.get_by_test_id("paused")).to_have_text("Paused, newest first: Talk, Forge")
        expect(ui.state("Forge").locator(".badge")).to_have_text("2 · paused at 0.50s")
        expect(ui.state("Talk").locator(".tone-paused")).to_be_visible()
        ui.page.close()
