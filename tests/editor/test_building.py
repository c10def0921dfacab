"""Whole graphs, made from nothing in a real browser."""

import re
from itertools import pairwise

from playwright.sync_api import expect

import tickwise as tw
from tickwise.asset import Document

BLANK = b"# My combo.\r\ntickwise: 1\r\nname: Combo\r\n"


def build_locomotion(ui):
    ui.click("Add a layer")
    ui.enter("locomotion")
    ui.add_state("Idle", ui.spot(200, 300))
    ui.connect("Idle", ui.spot(600, 300))
    ui.enter("Walk")
    ui.label("Idle -> Walk").click()
    ui.fill("When", "steer != 0")
    ui.connect("Walk", "Idle")
    ui.fill("When", "steer == 0")


def build_weapon(ui):
    ui.menu("Add layer", "Machine layer")
    ui.enter("weapon")
    ui.add_state("Ready", ui.spot(150, 200))
    steps = [f"Step{number}" for number in (1, 2, 3, 4)]
    for index, step in enumerate(steps):
        ui.add_state(step, ui.spot(560, 200 + 130 * index))
        ui.fill("Duration", f"0.{5 + index}s")
    ui.select(*steps)
    ui.press("ControlOrMeta+G")
    ui.enter("Swing")
    ui.connect("Ready", "Swing.Step1")
    ui.fill("On signal", "attack")
    ui.click("Declare attack")
    for source, target in pairwise(steps):
        ui.select(f"Swing.{source}")
        ui.press("t")
        ui.enter(target)
        ui.fill("On signal", "attack")
        ui.choose("Window", "progress")
        ui.fill("Window start", "0.4")
        ui.fill("Window end", "0.8")
    ui.connect("Swing", "Ready")
    ui.fill("When", "progress >= 1")


def test_the_combo_is_built_saved_run_and_undone(edit, tmp_path):
    path = tmp_path / "combo.yaml"
    path.write_bytes(BLANK)
    ui = edit(path)
    ui.tab("Data")
    ui.fill("Add intent", "steer")
    build_locomotion(ui)
    build_weapon(ui)
    expect(ui.problems).to_contain_text("No problems")
    assert path.read_bytes() == BLANK
    ui.save()
    built = path.read_bytes()

    graph = tw.load(path)
    # The steps keep the ids that they had before they were grouped.
    without_ids = re.sub(r"id: \w{32}, ", "", built.decode())
    assert tw.loads(without_ids).fingerprint == tw.loads(Document.preset("combo").text).fingerprint
    world = tw.World(hz=60)
    actor = world.add(graph).spawn()
    changes = {}
    for tick in range(1, 121):
        before = actor.state("weapon")
        if tick in (1, 5, 20, 40, 60):
            actor.signal("attack")
        world.tick()
        if actor.state("weapon") != before:
            changes[tick] = actor.state("weapon")
    assert changes == {
        1: "Swing.Step1",
        20: "Swing.Step2",
        40: "Swing.Step3",
        60: "Swing.Step4",
        108: "Ready",
    }

    steps = 0
    while ui.button("Undo").is_enabled():
        ui.press("ControlOrMeta+Z")
        steps += 1
    # One for each gesture: the intent, 6 for locomotion and 31 for the weapon.
    assert steps == 38
    ui.save()
    assert path.read_bytes() == BLANK
    ui.press(*["ControlOrMeta+Shift+Z"] * steps)
    ui.save()
    assert path.read_bytes() == built


def test_a_new_file_starts_from_a_preset_and_is_written_only_by_a_save(edit, tmp_path):
    ui = edit(tmp_path / "hero.yaml")
    ui.click("Use the combo preset")
    expect(ui.state("Walk")).to_be_visible()
    assert list(tmp_path.iterdir()) == []
    assert ui.save() == Document.preset("combo", "hero").text


def test_a_tree_gets_requirements_selection_tasks_and_links(edit, guard):
    path = guard.with_name("mind.yaml")
    ui = edit(path)
    ui.choose("Kind", "tree")
    ui.click("Show as a diagram")
    ui.menu("Add layer", "Subtree")
    ui.enter("errand")
    ui.fill("Add subtree parameter", "pause")
    ui.click("Add state")
    ui.enter("Pay")
    ui.choose("Add task", "wait")
    ui.fill("seconds", "$pause")
    ui.press("t")
    ui.enter("succeeded")
    ui.fill("On signal", "succeeded")

    ui.tab("main")
    ui.press("n")
    ui.enter("Live")
    ui.choose("Select", "utility")
    ui.press("Shift+N")
    ui.enter("Roam")
    ui.fill("Require", "x < 5")
    ui.fill("Score", "2")
    ui.choose("Add task", "wait")
    ui.fill("seconds", "2s")
    ui.choose("Add task", "walk")
    ui.fill("speed", "3.0")
    ui.page.get_by_role("group", name="task 2").get_by_label("In the background").click()
    ui.page.get_by_role("group", name="task 2").get_by_label("Move task up").click()
    ui.choose("Complete", "all")
    ui.select("Live")
    ui.press("Shift+N")
    ui.enter("Shop")
    ui.fill("Score", "1")
    ui.fill("Link", "errand")
    ui.fill("pause", "0.5")
    ui.save()

    document = Document.load(path)
    assert document.get("main/Live") == {"select": "utility"}
    assert document.get("main/Roam") == {
        "require": "x < 5",
        "score": 2,
        "complete": "all",
        "tasks": [
            {"logic": "walk", "config": {"speed": 3.0}, "background": True},
            {"logic": "wait", "config": {"seconds": "2s"}},
        ],
    }
    assert document.get("main/Shop") == {"score": 1, "link": "errand", "config": {"pause": 0.5}}
    assert document.get("errand/Pay -> succeeded", "on") == "succeeded"
    expect(ui.problems).not_to_contain_text("error")
