"""One page that follows several processes, and a debugger behind a forwarded port."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import Client, RefusedError, fields, interrupt, launched, run
from tests.editor.accessibility import audit

WALKER = """
tickwise: 1
name: Walker
intents: {pace: 1.0}
context: {x: 0.0}
layers: {main: {states: {Walk: {on_update: x += pace}}}}
"""


class Game:
    """Worlds of five walkers, each with its own debugger. The first follows the others."""

    def __init__(self, stack, count=2, history=100):
        self.worlds = [tw.World(history=history) for _ in range(count)]
        self.walkers = []
        for world in self.worlds:
            population = world.add(tw.loads(WALKER))
            self.walkers.append({key: population.spawn(key=key) for key in "abcde"})
            world.debug(port=0)
            stack.callback(world.debugger.close)
        first, *others = (world.debugger for world in self.worlds)
        for number, other in enumerate(others, 1):
            first.follow(other.url, f"client {number}")
        every = SimpleNamespace(debugger=self)
        self.page = stack.enter_context(Client(first.url, every))
        self.processes = stack.enter_context(Client(first.url, every, "processes"))

    def serve(self):
        for world in self.worlds:
            if world.debugger:
                world.debugger.serve()

    def run(self, ticks):
        for world in self.worlds:
            run(world, ticks)

    def compare(self):
        while True:
            found = self.processes.ask("survey")["comparison"]
            if found and (found["difference"] or found["through"] >= found["last"]):
                return found


@pytest.fixture
def game(bundle, stack):
    return lambda *arguments, **options: Game(stack, *arguments, **options)


def test_the_first_tick_actor_and_field_are_found_though_the_difference_heals(game):
    three = game(3)
    three.run(20)
    assert (three.compare()["through"], three.compare()["difference"]) == (20, None)
    for pace in (1.5, 0.5, 1.0):
        three.walkers[2]["d"].intents.pace = pace
        three.run(1)
    assert len({world.checksum() for world in three.worlds}) == 1

    found = three.compare()
    difference = found["difference"]
    assert found["names"] == ["this process", "client 1", "client 2"]
    assert (difference["tick"], difference["actor"]["name"]) == (21, "d")
    assert difference["fields"] == [{"name": "x", "values": ["21.0", "21.0", "21.5"]}]
    asked = {"population": "Walker", "actor": difference["actor"]["ref"], "tick": 21}
    seen = three.page.ask("relay", process=2, method="look", params=asked)
    assert fields(seen["moment"])["x"] == "21.5"


def test_guesses_are_left_out_and_a_corrected_past_is_compared_again(game):
    two = game()
    client, walker = two.worlds[1], two.walkers[1]["a"]
    two.run(10)
    walker.intents.pace = 2.0
    two.run(5)
    client.debugger.confirm(10)
    assert (two.compare()["through"], two.compare()["difference"]) == (10, None)
    client.debugger.confirm(15)
    assert two.compare()["difference"]["tick"] == 11

    client.resimulate(after=10, correct=lambda tick: setattr(walker.intents, "pace", 1.0))
    assert (two.compare()["through"], two.compare()["difference"]) == (15, None)
    client.resimulate(after=3, correct=lambda tick: setattr(walker.intents, "pace", 3.0))
    assert two.compare()["difference"]["tick"] == 4


def test_a_rollback_that_changes_only_the_middle_of_the_past_is_noticed(game):
    two = game()
    walker, paces = two.walkers[1]["b"], {3: 2.0, 4: 0.0}
    two.run(9)
    assert (two.compare()["through"], two.compare()["difference"]) == (9, None)
    two.worlds[1].resimulate(2, lambda tick: setattr(walker.intents, "pace", paces.get(tick, 1.0)))
    two.worlds[1].resimulate(8)
    assert two.worlds[0].checksum() == two.worlds[1].checksum()
    assert two.compare()["difference"]["tick"] == 3


def test_a_missing_actor_is_named_and_outlasts_the_history(game):
    two = game(history=10)
    two.run(30)
    two.walkers[1]["e"].despawn()
    two.run(1)
    assert two.compare()["difference"]["fields"] == [{"name": "id", "values": ["5", None]}]
    two.run(30)
    difference = two.compare()["difference"]
    assert (difference["tick"], difference["isInHistory"]) == (31, False)


def test_a_process_that_ends_is_said_to_be_gone(game):
    two = game()
    two.compare()
    url = two.worlds[1].debugger.url
    with pytest.raises(RefusedError, match="no debugger answers"):
        two.processes.ask("add", url=url.replace("/?", "x/?"))
    with pytest.raises(RefusedError, match="not the address of a debugger"):
        two.processes.ask("add", url="the client")
    two.worlds[1].debugger.close()
    assert [each["mode"] for each in two.processes.ask("survey")["processes"]] == ["live", "gone"]


@contextmanager
def forwarded(url):
    """The same address on another loopback port, as `ssh -L` would give it."""
    port = urlsplit(url).port

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def handle(near, *_):
        with socket.create_connection(("127.0.0.1", port)) as far:
            threading.Thread(target=pump, args=(near, far), daemon=True).start()
            pump(far, near)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield url.replace(f":{port}/", f":{server.server_address[1]}/")
        finally:
            server.shutdown()


def test_a_process_is_followed_through_a_forwarded_port(game, stack):
    one, other = game(1), game(1)
    one.worlds += other.worlds
    one.run(3)
    one.processes.ask("add", url=stack.enter_context(forwarded(other.page.url)), name="far")
    assert (one.compare()["names"], one.compare()["through"]) == (["this process", "far"], 3)


def test_the_duel_shows_where_a_held_intent_parts_its_sides_through_a_forwarded_port(show):
    arguments = ("-m", "tickwise", "demo", "duel", "--headless", "--debug", "--networked")
    with launched(*arguments) as (process, url), forwarded(url) as near:
        page = show(near)
        bar = page.page.get_by_role("region", name="Processes")
        expect(bar).to_contain_text("They agree from tick")
        page.tab("Data")
        page.fill("Set move", "3")
        expect(bar).to_contain_text("They first differ in tick")
        page.button("Go there").press("Enter")
        expect(page.button("Resume all")).to_be_visible()
        tick = bar.locator("strong").inner_text().rpartition(" ")[2]
        expect(page.page.locator(".heading")).to_contain_text(f"left · after tick {tick}")
        expect(page.row("move")).to_contain_text("3")

        bar.get_by_role("button", name="guest paused").press("Enter")
        expect(page.row("move")).not_to_contain_text("3")
        expect(page.page.locator(".heading")).to_contain_text(f"left · after tick {tick}")
        bar.locator("summary").press("Enter")
        audit(page.page)
        page.page.context.close()
        interrupt(process)
        assert process.returncode == 0
