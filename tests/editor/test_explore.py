"""Explore: the editor searches its graph, and marks the states concerned."""

from playwright.sync_api import expect

from tests.exploration.kit import QUEST


def test_findings_are_listed_marked_and_debugged(edit, tmp_path):
    (path := tmp_path / "quest.yaml").write_text(QUEST)
    ui = edit(path)
    page, panel = ui.page, ui.page.locator(".explore")

    def ask(**texts):
        for label, text in texts.items():
            panel.get_by_label(label, exact=True).fill(text)
        ui.button("Try every input").click()

    ui.tab("Explore")
    ask(Goal="Escapd")
    expect(panel.get_by_role("alert")).to_contain_text('did you mean "Escaped"')

    ask(Goal="Escaped", Always="not (in_state(Escaped) and alarm)")
    expect(panel.get_by_role("status")).to_contain_text("The search was complete", timeout=30_000)
    expect(panel.locator(".finding strong")).to_have_text(
        ["Broken rule", "Dead end", "Never reached"]
    )
    for state, tone in (("Escaped", "error"), ("Pantry", "error"), ("Secret", "muted")):
        expect(ui.state(state).locator(f".state.tone-{tone}")).to_be_visible()
    expect(page.locator(".state.tone-error")).to_have_count(2)
    panel.get_by_text("take; wait 0.98 s; unlock: now Escaped cannot be reached").click()
    expect(ui.input("Name")).to_have_value("Pantry")

    with page.context.expect_page() as opened:
        panel.get_by_label("Open in the debugger").nth(1).click()
    expect(opened.value.locator(".state.tone-active")).to_contain_text("Pantry", timeout=30_000)
    opened.value.close()

    # What was proved of one graph is not said of the next.
    ui.select("Secret")
    ui.press("Delete")
    expect(panel.get_by_role("status")).to_contain_text("The graph has changed")
    expect(panel).not_to_contain_text("Proved")
    expect(page.locator(".state.tone-error")).to_have_count(0)

    # This counter has no end, so only Stop ends the search.
    panel.get_by_text("What the game does").click()
    ask(Goal="", Always="steps % 2 < 2", Ranges="alarm = false, true", **{"Spawned with": "keys=1"})
    expect(panel).to_contain_text("situations so far")
    ui.button("Stop exploring").click()
    expect(panel).to_contain_text("it was stopped, having tried every run", timeout=30_000)
    expect(panel).to_contain_text("these stay in their stated ranges: alarm")
