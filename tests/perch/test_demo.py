import json
import subprocess
import sys

import pytest

from tests.perch.kit import Yard
from tickwise import perch
from tickwise.demos import frame
from tickwise.demos.perch.audit import Audit
from tickwise.demos.perch.camera import project
from tickwise.demos.perch.scene import PerchScene

pygame = frame.import_pygame()


def play(demo, ticks):
    for _ in range(ticks):
        demo.tick()


@pytest.mark.slow
def test_the_command_reaches_every_state_and_books_nothing_twice():
    arguments = ["demo", "perch", "--headless", "--ticks=2400", "--json", "--seed=11", "--actors=8"]
    start = [sys.executable, "-c", "from tickwise.cli import main; main()"]
    report = json.loads(
        subprocess.run([*start, *arguments], capture_output=True, check=True).stdout
    )
    assert (report["engine"], report["visited"]) == ("python", list(perch.STATES))
    assert (report["double_bookings"], report["leaked_leases"]) == (0, 0)
    assert report["landings"] >= 8


def test_the_audit_notices_a_double_booking_and_a_leak():
    yard = Yard()
    audit, other = Audit(yard.flock), yard.flock.spawn((-10, 5, 5), (6, 0, 0))
    yard.flock.land(other, yard.scene.add_slot((0, 3, 5)))
    yard.reach("Approaching")
    audit.check()
    other.context.slot = yard.slot
    audit.check()
    assert (audit.summary()["double_bookings"], audit.summary()["leaked_leases"]) == (1, 1)


@pytest.fixture
def demo():
    demo = PerchScene(frame.Options(engine="native"))
    play(demo, 800)
    return demo


@pytest.mark.native
def test_a_click_scares_the_birds_near_it(demo):
    birds = demo.harbour.flock.population
    perched = [bird for bird in birds if bird.is_in("Perched") and 0 < bird.context.position[0] < 5]
    demo.handle(pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(780, 340)))
    play(demo, 40)
    assert len(perched) >= 5
    assert not any(bird.is_in("Perched") for bird in perched)


@pytest.mark.native
def test_the_balloon_is_dragged_and_is_drawn_where_it_blocks(demo):
    harbour, surface = demo.harbour, pygame.Surface(demo.size, depth=32)
    grip = project(harbour.balloon)[:2]
    demo.handle(pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=grip))
    demo.handle(pygame.event.Event(pygame.MOUSEMOTION, pos=(1000, 130)))
    demo.handle(pygame.event.Event(pygame.MOUSEBUTTONUP, button=1, pos=(1000, 130)))
    demo.handle(pygame.event.Event(pygame.MOUSEMOTION, pos=(200, 600)))
    play(demo, 60)
    assert project(harbour.balloon)[:2] == pytest.approx((1000, 130), abs=1)
    assert harbour.scene.sweep(harbour.balloon, harbour.balloon) == 0
    demo.draw(surface)
    red, _, blue, _ = pygame.transform.average_color(surface, (980, 110, 40, 40))
    assert red > blue + 50
