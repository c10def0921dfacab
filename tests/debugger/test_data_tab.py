"""The Data tab, in the page of a report."""

from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import run
from tests.values.courier import couriers
from tickwise.editor.debugger.report import write_report

MARKUP = "<img src=x onerror=alert(1)></script>"


class Seat(tw.Lease):
    pass


class Count(tw.Memory):
    ticks: int = 0


class Damage(tw.Event):
    amount: float = 0.0


@tw.state
def sit(seat: Seat, count: Count) -> None:
    if not seat.held:
        seat.claim(3)
    count.ticks += 1
    if count.ticks > 5:
        raise ValueError(MARKUP)


SITTER = """
tickwise: 1
intents: {damage: 0.0}
events: [{event: Damage, intent: damage, field: amount}]
layers: {main: {states: {Sit: {logic: sit}}}}
"""


def test_a_fault_memory_leases_and_events_can_be_read(show, tmp_path):
    world = tw.World(engine="python", history=20)
    sitters = world.add(tw.loads(SITTER, [sit, Damage]))
    sitters.on_fault(lambda actor, fault: None)
    actor = sitters.spawn(key=MARKUP)
    run(world, 2)
    actor.send(Damage(amount=2.5))
    run(world, 5)
    write_report(actor, tmp_path / "bug.html")
    ui = show((tmp_path / "bug.html").as_uri())
    ui.tab("Data")
    traceback = ui.page.locator(".traceback")
    expect(traceback).to_contain_text(f"ValueError: {MARKUP}")
    assert traceback.evaluate("box => box.scrollWidth <= box.clientWidth")
    assert ui.page.locator("img").count() == 0

    ui.go_to(3)
    expect(ui.row("Count.ticks").locator("code")).to_have_text("3")
    expect(ui.row("Seat")).to_contain_text("slot 3")
    expect(ui.row("Damage")).to_contain_text("damage = 2.5")
    ui.click("Plot damage")
    expect(ui.page.locator('[data-lane="damage"] .high')).to_have_text("2.5")


def test_vectors_records_lists_and_text_are_shown_and_plotted(show, tmp_path):
    world, people = couriers(history=40)
    actor, _ = people.spawn(name=MARKUP, codes=[4]), people.spawn(name="Bob")
    run(world, 3)
    write_report(actor, tmp_path / "bug.html")
    ui = show((tmp_path / "bug.html").as_uri())
    ui.tab("Data")
    for name, value in {
        "pos": "[2.0, 1.0]",
        "route": "[[2.0, 2.0], [0.0, 1.0]]",
        "name": f'"{MARKUP}"',
        "last": '{label: "Bob", to: [1.0, 1.0], weight: 2, grade: PLAIN, sender: 2}',
        "Trail.steps": "[2, 7]",
        "Show.sparks": "[4]",
    }.items():
        expect(ui.row(name).locator("code")).to_have_text(value)
    ui.click("Plot pos")
    ui.click("Plot route")
    expect(ui.page.locator('[data-lane="pos.x"] .high')).to_have_text("2")
    expect(ui.page.locator('[data-lane="len(route)"] .high')).to_have_text("3")
    assert ui.page.locator("img").count() == 0


def test_an_intent_of_any_type_can_be_held_by_hand(attach):
    world, people = couriers()
    actor, client = people.spawn(), attach(world)
    for name, text in {"heading": "[0, 0.5]", "word": "12: [no]", "codes": "[1, 2]"}.items():
        client.ask("hold", actor=actor.id, name=name, value=text)
    world.tick()
    context = actor.context
    assert (context.pos, context.name, context.sparked) == ((1, 0.5), "12: [no]", [1, 2])
    assert actor.intents.codes == []
