"""The forms, and the problems that show in them."""

import runpy

from playwright.sync_api import expect

import tickwise as tw
from tickwise.asset import Document
from tickwise.demos.guards import guard_logic


def changed_lines(before, after):
    return [line.strip() for line in after.splitlines() if line not in before.splitlines()]


def test_config_shows_its_docs_and_defaults_and_changes_one_line(edit, guard):
    original = guard.read_text()
    ui = edit(guard)
    ui.select("Calm.Patrol")
    expect(ui.page.get_by_role("region", name="Logic section")).to_contain_text("back and forth")
    expect(ui.input("reach")).to_have_attribute("placeholder", "2.0")
    ui.input("reach").fill("4.0")
    # The save takes in what is still being typed.
    assert changed_lines(original, ui.save()) == [
        "Patrol: {logic: Patrol, config: {speed: 1.5, reach: 4.0}}"
    ]
    ui.choose("Logic", "walk")
    assert changed_lines(original, ui.save()) == ["Patrol: {logic: walk, config: {speed: 1.5}}"]


def test_the_text_in_an_annotation_is_its_fields_help_and_has_no_meaning(edit, guard):
    file = guard.with_name("guard_logic.py")

    def fingerprint():
        return tw.load(guard, runpy.run_path(str(file), run_name="guard_logic")).fingerprint

    before = fingerprint()
    file.write_text(
        file.read_text()
        .replace("import tickwise", "from typing import Annotated\nimport tickwise")
        .replace("reach: float", 'reach: Annotated[float, "<b>Metres</b> to a turn."]')
        .replace("Move, speed: float", 'Move, speed: Annotated[float, "Metres a second."]')
    )
    assert fingerprint() == before
    ui = edit(guard)
    section = ui.page.get_by_role("region", name="Logic section")
    ui.select("Calm.Patrol")
    expect(section).to_contain_text("<b>Metres</b> to a turn.")
    ui.choose("Logic", "walk")
    expect(section).to_contain_text("Metres a second.")


def test_problems_show_while_typing_and_escape_takes_the_text_back(edit, guard):
    ui = edit(guard)
    ui.label("Chase -> Attack").click()
    ui.input("When").fill("distanse < 2")
    expect(ui.problems).to_contain_text('did you mean "distance"?')
    expect(ui.input("When")).to_have_attribute("aria-invalid", "true")
    expect(ui.page.locator(".wire.tone-error .label")).to_have_count(1)
    ui.press("Escape")
    expect(ui.input("When")).to_have_value("distance < 2")
    expect(ui.problems).to_contain_text("No problems")
    expect(ui.button("Undo")).to_be_disabled()


def test_rules_and_nested_conditions_are_written_with_completion(edit, guard):
    ui = edit(guard)
    ui.label("Chase -> Attack").click()
    ui.click("Combine When with others")
    ui.click("Add a group to When")
    ui.input("Add to When 2").click()
    ui.page.keyboard.type("sec")
    expect(ui.page.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    ui.press("Tab")
    ui.enter(" > 1")
    ui.enter("x > 3")
    ui.fill("Priority", "5")
    ui.click("Add rule")
    ui.fill("Rule 1 condition", "not hit")
    ui.click("Add rule")
    ui.input("Rule 2").click()
    ui.fill("Add statement: Do", "Move.scale = 2")
    ui.save()
    assert Document.load(guard).get("locomotion/Chase -> Attack") == {
        "from": "Chase",
        "to": "Attack",
        "when": {"all": ["distance < 2", {"any": ["seconds > 1", "x > 3"]}]},
        "rules": [{"when": "not hit"}, {"when": True, "enabled": False}],
        "priority": 5,
        "do": "Move.scale = 2",
    }
    expect(ui.problems).not_to_contain_text("error")


def test_a_click_on_a_problem_selects_the_element_and_the_field(edit, guard):
    text = guard.read_text().replace("distance: 100.0", "distance: {type: flot, default: 1.0}")
    text = text.replace("{speed: 4.0}", "{speed: fast}")
    guard.write_text(text.replace("progress >= 1", "{any: [hit, {all: [attack, progres > 1]}]}"))
    ui = edit(guard)
    for word, heading, field in (
        ("progres", "Swing.* → Ready", "When 2 2"),
        ("fast", "Combat.Chase", "speed"),
        ("flot", "locomotion", "distance type"),
    ):
        ui.problems.get_by_role("button", name=word).click()
        expect(ui.heading).to_have_text(heading)
        expect(ui.input(field)).to_be_focused()


def test_a_draft_is_saved(edit, guard):
    ui = edit(guard)
    ui.select("Stunned")
    ui.fill("Duration", "soon")
    expect(ui.problems).to_contain_text("1 error")
    assert "Stunned: {duration: soon}" in ui.save()


def test_a_field_becomes_a_list_of_vectors(edit, guard):
    ui = edit(guard)
    ui.tab("Data")
    ui.fill("Add context field", "route")
    ui.click("Options of route")
    ui.fill("route type", "Vec2")
    ui.fill("route up_to", "16")
    assert "route: {type: Vec2, up_to: 16}" in ui.save()
    ui.fill("route default", "[[0, 0], [4, 2.5]]")
    ui.save()
    entry = tw.load(guard, guard_logic).manifests.context["route"]
    assert (entry.type, entry.default) == ("List[Vec2] up to 16", [(0, 0), (4, 2.5)])


def test_declarations_and_events_reach_the_file_and_the_manifests(edit, guard):
    guard.with_name("events.py").write_text(
        "import tickwise as tw\nclass Damage(tw.Event):\n    amount: float = 0.0\n"
    )
    ui = edit(guard)
    ui.tab("Data")
    ui.fill("Name of intent distance", "range")
    ui.fill("Add intent", "damage")
    ui.click("Options of damage")
    ui.fill("damage reduce", "sum")
    ui.fill("Add context field", "lives")
    ui.fill("lives default", "3")
    ui.fill("Add parameter", "reach")
    ui.fill("Add event", "Damage")
    ui.choose("What it does", "intent")
    ui.fill("Its intent", "damage")
    assert "when: range < 20" in ui.save()
    document = Document.load(guard)
    assert {key: document.get(None, key) for key in ("intents", "context", "events")} == {
        "intents": {
            "range": {"default": 100.0, "aliases": ["distance"]},
            "damage": {"default": 0.0, "reduce": "sum"},
        },
        "context": {"lives": 3},
        "events": [{"event": "Damage", "intent": "damage"}],
    }
    ui.tab("Manifests")
    for title, text in (
        ("Intents", "damagefloatdefault 0.0 · fed by Damage"),
        ("Operations", "Move.scalefloatdefault 1.0 · offset 8, size 8"),
        ("Context", "livesintdefault 3reachfloatparameter"),
    ):
        expect(ui.page.get_by_role("region", name=f"{title} section")).to_contain_text(text)


def test_a_stub_pasted_into_the_logic_file_becomes_a_choice(edit, guard):
    ui = edit(guard)
    ui.select("Stunned")
    ui.click("New type of state")
    ui.input("Class name").fill("Dizzy")
    expect(ui.page.locator("pre")).to_contain_text("class Dizzy:")
    logic = guard.with_name("guard_logic.py")
    logic.write_text(logic.read_text() + "\n\n" + ui.page.locator("pre").inner_text())
    ui.press("Escape")
    ui.choose("Logic", "Dizzy")
    ui.fill("seconds", "0.25")
    assert "Stunned: {logic: Dizzy, config: {seconds: 0.25}}" in ui.save()
    assert tw.check(guard, runpy.run_path(str(logic))).diagnostics == ()


def test_a_click_on_another_state_keeps_what_was_typed(edit, guard):
    original = guard.read_text()
    ui = edit(guard)
    ui.select("Calm.Idle")
    ui.input("Duration").fill("2")
    ui.select("Stunned")
    expect(ui.input("Duration")).to_have_value("")
    assert changed_lines(original, ui.save()) == ["Idle: {duration: 2}"]
