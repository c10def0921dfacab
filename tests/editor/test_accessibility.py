"""Every screen passes axe-core in both themes, works by keyboard, and has a form for each key."""

from playwright.sync_api import expect

from tests.editor.accessibility import audit
from tests.editor.test_controller_edits import HERO
from tickwise.asset import Document, reader

EVERYTHING = """\
tickwise: 1
intents: {heat: {default: 0.0, reduce: max}}
signals: [hit]
context: {hp: 3}
parameters: {size: 1}
events: [{event: Blast, intent: heat}, {event: Knock, signal: hit}]
layers:
  body:
    states:
      Calm: {states: {Idle: {logic: Patrol}, Walk: }}
      Stunned:
    transitions:
      - {from: Idle, to: Stunned, on: hit, push: true, rules: [{when: heat > 1}]}
      - {from: Stunned, pop: true, after: 1s}
      - {from: Stunned, to: Walk, clear: true}
  mind:
    kind: tree
    states:
      Live: {tasks: [Patrol], select: sequence, states: {Nap: {duration: 1s}}}
    transitions:
      - {from: Nap, to: Live, on: hit}
  mood:
    kind: chart
    states:
      Glad: {states: {Past: {history: deep}, Grin: , Done: {final: true}}}
    transitions:
      - {from: Grin, to: Done, on: hit}
"""
FIELDS = "all => all.map(each => each.dataset.field)"
FORMATS = ("DECLARATION", "ROUTE", "TASK", "RULE", "TRANSITION", "STATE", "LAYER", "GRAPH")
# These are made by gestures, or by the editor itself.
WITHOUT_A_FORM = {"id", "layers", "layout", "states", "subtrees", "tickwise", "transitions"}


def test_each_form_of_the_editor_is_accessible_and_each_key_has_one(edit, guard):
    guard.write_text(EVERYTHING)
    ui, keys = edit(guard), set()
    ui.tab("Data")
    audited = ("Idle → Stunned", "Live mind", "Glad mood")
    others = ("Stunned → pop", "Stunned → Walk", "Calm.Idle", "Nap → Live", "Past", "Glad.Done")
    for query in (*audited, *others, "Grin → Done"):
        ui.press("/")
        ui.enter(query)
        keys.update(ui.page.locator("[data-field]").evaluate_all(FIELDS))
        if query in audited:
            audit(ui.page)
            ui.tab("Outline")
    for layer in ("mind", "body"):
        ui.tab(layer)
        keys.update(ui.page.locator("[data-field]").evaluate_all(FIELDS))
    shown = {step for key in keys for step in key.split(".")}
    wanted = {key for name in FORMATS for key in getattr(reader, name).keys}
    assert wanted - shown == WITHOUT_A_FORM


def test_the_editor_is_worked_by_keyboard_and_its_overlays_are_accessible(edit, guard):
    ui = edit(guard)
    ui.tab_to(ui.button("Add layer"))
    ui.press("Enter")
    audit(ui.page)
    ui.press("Escape")
    expect(ui.button("Add layer")).to_be_focused()
    ui.press("Enter", "ArrowDown", "Enter")
    ui.enter("door")
    for name in ("Shut", "Open", "Wide"):
        ui.press("n")
        ui.enter(name)
    ui.press("Shift+M")
    audit(ui.page)
    ui.enter("Open")
    ui.tab_to(ui.page.get_by_role("tree", name="States"))
    ui.press("ArrowUp", "ArrowUp", "t")
    ui.enter("Wide")
    ui.tab_to(ui.input("When"))
    ui.page.keyboard.type("dist")
    audit(ui.page)
    ui.press("Tab")
    ui.enter(" < 2")
    saved = Document.loads(ui.save())
    assert [state.path for state in saved.layers[-1].states] == ["Shut", "Open", "Open.Wide"]
    assert saved.get("door/Shut -> Wide", "when") == "distance < 2"
    ui.press("?")
    audit(ui.page)


def test_the_editor_of_a_controller_is_accessible(edit, tmp_path):
    (path := tmp_path / "hero.yaml").write_text(HERO)
    ui = edit(path)
    ui.select("Move")
    audit(ui.page)
