"""What the canvas draws, and the gestures on it."""

import itertools
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.editor.driver import middle
from tickwise.asset import Document
from tickwise.bench.editor import layer_text


def overlap(a, b):
    return all(
        a[start] < b[start] + b[size] and b[start] < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def holds(outer, inner):
    return all(
        outer[start] < inner[start] and inner[start] + inner[size] < outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def paths(ui, layer=0):
    ui.save()
    return [state.path for state in Document.load(ui.path).layers[layer].states]


def test_the_automatic_layout_nests_states_and_keeps_labels_clear(edit, guard):
    ui = edit(guard)
    boxes = {path: ui.state(path).bounding_box() for path in ui.states()}
    assert len(boxes) == 10
    canvas = ui.page.locator(".canvas").bounding_box()
    for path, box in boxes.items():
        assert holds(boxes.get(path.rpartition(".")[0], canvas), box)
    # One for each transition in the file, though the wildcards stand for ten.
    labels = [label.bounding_box() for label in ui.page.locator(".pill").all()]
    assert len(labels) == 11
    leaves = [box for path, box in boxes.items() if "." in path or path == "Stunned"]
    assert not any(overlap(a, b) for a, b in itertools.combinations(labels + leaves, 2))


def test_initial_unreachable_and_dead_end_states_are_marked(edit, tmp_path):
    path = tmp_path / "marks.yaml"
    path.write_text(
        "tickwise: 1\nlayers:\n  main:\n    states: {A: , B: , C: }\n"
        "    transitions: [{from: A, to: B}, {from: C, to: A}]\n"
    )
    ui = edit(path)
    marked = {
        mark: [name for name in "ABC" if ui.state(name).locator(mark).count()]
        for mark in (".initial", ".dead-end", ".badge:has-text('unreachable')")
    }
    assert list(marked.values()) == [["A"], ["B"], ["C"]]


def test_a_move_keeps_the_picture_and_the_fingerprint_and_then_changes_one_line(edit, guard):
    original = guard.read_text()
    ui = edit(guard)
    fingerprint = ui.page.get_by_test_id("fingerprint").inner_text()
    before = {path: ui.state(path).bounding_box() for path in ui.states()}
    ui.nudge("Stunned", 0, 60)
    first = ui.save()
    assert first.startswith(original)
    ui.page.reload()
    ui.settle()
    assert [path for path in before if ui.state(path).bounding_box() != before[path]] == ["Stunned"]

    ui.nudge("Calm", 0, -40)
    changed = set(ui.save().splitlines()) - set(first.splitlines())
    assert [line.split(":")[0].strip() for line in changed] == ["Calm"]
    assert ui.state("Calm.Idle").bounding_box()["y"] < before["Calm.Idle"]["y"]
    expect(ui.page.get_by_test_id("fingerprint")).to_have_text(fingerprint)


def test_a_drag_puts_a_state_into_a_group_and_takes_it_out(edit, guard):
    original = guard.read_text()
    ui = edit(guard)
    x, y = middle(ui.state("Calm").locator(".header"))
    ui.drag(ui.grip("Stunned"), (x, y))
    assert "Calm.Stunned" in paths(ui)
    assert holds(ui.state("Calm").bounding_box(), ui.state("Calm.Stunned").bounding_box())
    ui.press("f")
    ui.drag(ui.grip("Calm.Stunned"), ui.spot(800, 90))
    assert "Stunned" in paths(ui)
    ui.press("ControlOrMeta+Z", "ControlOrMeta+Z")
    assert ui.save() == original


def test_a_rename_in_place_follows_through_to_transitions(edit, guard):
    ui = edit(guard)
    ui.page.mouse.dblclick(*ui.grip("Combat.Attack"))
    ui.enter("Strike")
    text = ui.save()
    assert "Strike: {id: Attack}" in text
    assert "{from: Chase, to: Strike, when: distance < 2}" in text


def test_the_end_of_a_transition_is_dragged_to_another_state(edit, guard):
    ui = edit(guard)
    ui.label("Stunned -> Search").click()
    ui.drag(middle(ui.page.locator(".grip[data-end=to]")), ui.grip("Calm.Idle"))
    expect(ui.heading).to_have_text("Stunned → Idle")
    assert "from: Stunned, to: Idle, after: 500ms" in ui.save()


def test_a_rubber_band_selects_states_that_move_and_copy_together(edit, guard):
    ui = edit(guard)
    first, last = (ui.state(f"Combat.{name}").bounding_box() for name in ("Chase", "Attack"))
    ui.page.keyboard.down("Shift")
    ui.drag(
        (first["x"] - 14, first["y"] - 14),
        (last["x"] + last["width"] + 10, last["y"] + last["height"] + 10),
    )
    ui.page.keyboard.up("Shift")
    expect(ui.heading).to_have_text("2 selected")
    ui.nudge("Combat.Chase", 0, 30)
    assert ui.state("Combat.Attack").bounding_box()["y"] > last["y"]

    ui.press("ControlOrMeta+C")
    expect(ui.page.get_by_role("status")).to_contain_text("Copied 2 states")
    ui.tab("weapon")
    ui.press("ControlOrMeta+V")
    assert paths(ui, 1)[-2:] == ["Chase", "Attack"]
    pasted = Document.load(guard).layers[1].transitions[5:]
    assert [(each.sources[0].text, each.target.text) for each in pasted] == [
        ("Chase", "Attack"),
        ("Attack", "Chase"),
    ]


def test_a_duplicate_lies_clear_of_its_source_and_is_deleted_from_the_menu(edit, guard):
    ui = edit(guard)
    original = ui.states()
    ui.select("Stunned")
    ui.press("ControlOrMeta+D")
    (copy,) = set(ui.states()) - set(original)
    assert not overlap(ui.state(copy).bounding_box(), ui.state("Stunned").bounding_box())
    ui.press("f")
    ui.page.mouse.click(*ui.grip(copy), button="right")
    ui.page.get_by_role("menuitem", name="Delete").click()
    ui.settle()
    assert ui.states() == original


def test_layers_are_duplicated_renamed_reordered_and_deleted(edit, guard):
    ui = edit(guard)
    ui.menu("Layer menu", "Duplicate")
    ui.menu("Layer menu", "Rename")
    ui.enter("legs")
    ui.menu("Layer menu", "Move right")
    tabs = ui.page.get_by_role("navigation", name="Layers").get_by_role("tab")
    expect(tabs).to_have_text(["locomotion", "weapon", "legs"])
    tabs.nth(2).drag_to(tabs.nth(0))
    expect(tabs).to_have_text(["legs", "locomotion", "weapon"])
    ui.tab("locomotion")
    ui.menu("Layer menu", "Delete")
    ui.save()
    assert [layer.name for layer in Document.load(guard).layers] == ["legs", "weapon"]


def test_selection_folds_viewport_and_theme_live_in_the_browser(edit, guard):
    stamp = guard.stat().st_mtime_ns
    ui = edit(guard, color_scheme="dark")
    expect(ui.page.locator("html")).to_have_attribute("data-theme", "dark")
    ui.click("Use the light theme")
    ui.click("Fold Calm")
    ui.select("Stunned")
    fitted = ui.state("Stunned").bounding_box()
    ui.press("-")
    ui.drag(ui.spot(30, 100), ui.spot(90, 130))
    moved = ui.state("Stunned").bounding_box()
    assert moved["width"] < fitted["width"]
    # React Flow reports the end of a pan from a timer.
    ui.page.wait_for_timeout(300)
    ui.page.reload()
    ui.settle()
    assert ui.state("Stunned").bounding_box() == pytest.approx(moved, abs=0.1)
    assert "Calm.Idle" not in ui.states()
    expect(ui.heading).to_have_text("Stunned")
    expect(ui.page.locator("html")).to_have_attribute("data-theme", "light")
    expect(ui.button("Undo")).to_be_disabled()
    assert guard.stat().st_mtime_ns == stamp


def test_search_and_the_outline_lead_to_a_state(edit, guard):
    ui = edit(guard)
    ui.tab("weapon")
    ui.click("Fold Swing")
    ui.tab("locomotion")
    ui.press("ControlOrMeta+K")
    ui.enter("step3")
    expect(ui.heading).to_have_text("Swing.Step3")
    expect(ui.state("Swing.Step3")).to_be_in_viewport()
    ui.page.get_by_role("treeitem", name="Swing.Step1").click()
    ui.press("ArrowDown")
    expect(ui.heading).to_have_text("Swing.Step2")


def test_pictures_are_exported(edit, guard):
    ui = edit(guard)
    files = {}
    for kind in ("SVG", "PNG"):
        with ui.page.expect_download() as started:
            ui.menu("Export", f"Export {kind}")
        files[started.value.suggested_filename] = started.value.path().read_bytes()
    svg = ElementTree.fromstring(files["Guard-locomotion.svg"])
    texts = {"".join(text.itertext()) for text in svg.iterfind(".//{*}text")}
    assert {"Calm", "Investigate", "distance < 20", "Any state"} <= texts
    assert b"var(" not in files["Guard-locomotion.svg"]
    png = files["Guard-locomotion.png"]
    assert png.startswith(b"\x89PNG")
    assert int.from_bytes(png[16:20]) == 2 * int(float(svg.get("width")))


def test_keys_make_a_state_initial_wire_it_from_anywhere_and_cut_it(edit, guard):
    ui = edit(guard)
    ui.select("Alert.Search")
    ui.press("i", "Shift+T")
    ui.fill("On signal", "attack")
    ui.select("Stunned")
    ui.press("ControlOrMeta+X")
    expect(ui.state("Stunned")).to_have_count(0)
    text = ui.save()
    assert "initial: Search" in text
    assert "{from: any, to: Search, on: attack}" in text
    assert "Stunned" not in text


def test_arrange_brings_back_the_automatic_layout(edit, guard):
    ui = edit(guard)
    home = ui.state("Calm.Idle").bounding_box()
    ui.select("Calm.Idle")
    ui.press("ArrowUp", "ArrowUp")
    assert ui.state("Calm.Idle").bounding_box()["y"] < home["y"]
    ui.press("l")
    expect(ui.page.get_by_test_id("save-state")).to_have_text("Edited")
    ui.page.wait_for_timeout(500)
    ui.settle()
    assert ui.state("Calm.Idle").bounding_box() == pytest.approx(home, abs=1)


def test_a_layer_of_500_states_opens_and_a_state_in_it_is_dragged(edit, tmp_path):
    path = tmp_path / "large.yaml"
    path.write_text(layer_text(500))
    ui = edit(path)
    expect(ui.page.locator(".zoom-level")).to_have_text("80%")
    expect(ui.state("Zone0.S0_0")).to_be_in_viewport(ratio=0.99)
    ui.press("f")
    expect(ui.page.locator(".state-node")).to_have_count(500)
    ui.press("/")
    ui.enter("S31_8")
    expect(ui.page.locator(".zoom-level")).to_have_text("100%")
    ui.settle()
    before = ui.grip("Zone31.S31_8")
    ui.nudge("Zone31.S31_8", 0, 40)
    assert ui.grip("Zone31.S31_8") == pytest.approx((before[0], before[1] + 36), abs=1)
    assert len(ui.states()) < 100
    expect(ui.page.locator(".react-flow__minimap-node.selected")).to_have_count(1)
    ui.press("f", "Shift+F")
    expect(ui.page.locator(".zoom-level")).to_have_text("100%")
    expect(ui.state("Zone31.S31_8")).to_be_in_viewport(ratio=0.99)


def test_the_wheel_zooms_and_a_click_on_the_minimap_goes_there(edit, guard):
    ui = edit(guard)
    level = ui.page.locator(".zoom-level")
    before = level.inner_text()
    ui.page.mouse.move(*ui.spot(20, 200))
    ui.page.mouse.wheel(0, 200)
    expect(level).not_to_have_text(before)
    ui.page.mouse.click(*middle(ui.page.locator(".react-flow__minimap-node.leaf").first))
    ui.settle()
    centre = pytest.approx(middle(ui.page.locator(".canvas")), abs=20)
    assert [path for path in ui.states() if middle(ui.state(path)) == centre] == ["Calm.Idle"]
