"""A tree as rows: built from the palette, rearranged, and watched while it plays."""

from playwright.sync_api import expect

from tickwise.asset import Document

CAT = """\
tickwise: 1
name: Cat
intents: {hunger: 0.75, is_wet: false}
layers:
  mind:
    kind: tree
    states:
      Live:
        select: utility
        repeat: true
        states:
          Nap: {score: 0.5, duration: 9s}
          Groom: {require: is_wet, score: 2, duration: 9s}
          Eat:
            score: hunger
            select: sequence
            states:
              Walk: {duration: 100ms, cooldown: 600s}
              Chew: {duration: 600s}
"""


def node(ui, path):
    return ui.page.locator(f'.node[data-state="{path}"]')


def test_a_tree_is_built_from_the_palette(edit, tmp_path):
    (path := tmp_path / "burglar.yaml").write_text(
        "tickwise: 1\nlayers:\n  mind:\n    kind: tree\n"
    )
    ui = edit(path)
    for kind, name in (("sequence", "Rob"), ("fallback", "GetIn"), ("task", "Force")):
        ui.click(f"Add {kind} node")
        ui.enter(name)
    ui.click("Add or remove retry")
    expect(ui.input("Retry")).to_be_focused()
    ui.fill("Retry", "5")
    node(ui, "Rob.GetIn.Force").click()
    # From here on, with the keyboard alone.
    ui.press("4")
    ui.enter("Unlock")
    ui.press("Alt+ArrowUp", "ArrowDown", "3")
    ui.enter("Loot")
    ui.press("Alt+ArrowLeft", "4")
    ui.enter("Grab")
    ui.press("7")
    expect(node(ui, "Rob.Loot.Grab")).to_contain_text("cooldown 3s")
    node(ui, "Rob.Loot.Grab").drag_to(node(ui, "Rob.GetIn"))
    expect(node(ui, "Rob.GetIn.Grab")).to_be_visible()
    ui.press("ControlOrMeta+Z")
    node(ui, "Rob").click()
    ui.click("Add or remove repeat")
    saved = Document.loads(ui.save())
    keys = ("select", "repeat", "retry", "cooldown")
    assert [
        (state.path, *filter(None, (saved.get(state.id, key) for key in keys)))
        for state in saved.layers[0].states
    ] == [
        ("Rob", "sequence", 3),
        ("Rob.GetIn", "fallback"),
        ("Rob.GetIn.Unlock",),
        ("Rob.GetIn.Force", 5),
        ("Rob.Loot", "utility"),
        ("Rob.Loot.Grab", "3s"),
    ]
    ui.click("Show as a diagram")
    expect(ui.state("Rob.Loot.Grab")).to_be_visible()


def test_the_rows_show_the_running_branch_with_scores_and_why_leads_with_a_sentence(edit, tmp_path):
    (path := tmp_path / "cat.yaml").write_text(CAT)
    ui = edit(path)
    ui.press("p")
    expect(ui.page.locator(".node.tone-active .name")).to_have_text(["Live", "Eat", "Chew"])
    ui.press("Space")
    expect(node(ui, "Live.Eat").locator(".score")).to_have_text("score hunger= 0.75")
    expect(node(ui, "Live.Groom").locator(".badge")).to_have_text("refused")
    expect(node(ui, "Live.Eat.Walk").locator(".badge")).to_contain_text("cooling")
    lead, rest = ui.page.locator(".answer .lead"), ui.page.locator(".answer details p").first
    expect(lead).to_have_text("mind: stayed in Live.Eat.Chew")
    node(ui, "Live.Groom").click()
    expect(lead).to_have_text("Live.Groom is not active: it was refused: is_wet was false")
    expect(rest).to_be_hidden()
    ui.page.locator("summary").press("Enter")
    expect(rest).to_be_visible()
