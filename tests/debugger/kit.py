"""Two ways to work the debugger: its socket, and its page."""

import json
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.editor.driver import Driver


class RefusedError(Exception):
    pass


class Client:
    """While it waits for an answer, this thread serves the debugger, as a game would."""

    def __init__(self, url, world=None, channel="debugger"):
        self.url, self.world = url, world
        parts = urlsplit(url)
        address = f"ws://{parts.netloc}{parts.path}{channel}"
        self._stack = ExitStack()
        self.socket = self._stack.enter_context(
            connect(address, origin=f"http://{parts.netloc}", proxy=None, max_size=None)
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def send(self, method, /, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))

    def ask(self, method, /, **params):
        self.send(method, **params)
        while True:
            if self.world:
                self.world.debugger.serve()
            try:
                answer = json.loads(self.socket.recv(0.001))
            except TimeoutError:
                continue
            if "error" in answer:
                raise RefusedError(answer["error"])
            if "result" in answer:
                return answer["result"]

    def id_of(self, population, name):
        """Of a state by its path, or of a transition by its ends as they were written."""
        for layer in self.ask("chart", population=population)["layers"]:
            for each in layer["states"]:
                if each["path"] == name:
                    return each["id"]
            for each in layer["transitions"]:
                if f"{each['sources'][0]['text']} -> {each['target']['text']}" == name:
                    return each["id"]
        raise KeyError(name)


def run(world, ticks):
    for _ in range(ticks):
        world.tick()


def fields(moment):
    return {each["name"]: each["value"] for each in moment["fields"]}


@contextmanager
def launched(*arguments, **options):
    """Runs Python until it prints the debugger's address. Ctrl+C ends it."""
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process:
        try:
            said = ""
            while not (found := re.search(r"http://\S+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process, found[0]
        finally:
            if process.poll() is None:
                interrupt(process)
            process.kill()


def interrupt(process):
    process.terminate() if sys.platform == "win32" else process.send_signal(signal.SIGINT)
    return process.communicate(timeout=30)


class DebuggerDriver(Driver):
    def __init__(self, page, url):
        super().__init__(page, url, None)

    def _check_request(self, request):
        if not request.url.startswith((self.url.partition("?")[0], "blob:", "data:")):
            self.faults.append(f"requested {request.url}")

    @property
    def condition(self):
        return self.page.get_by_test_id("condition")

    @property
    def why(self):
        return self.page.get_by_test_id("why")

    def section(self, title):
        return self.page.get_by_role("region", name=f"{title} section")

    def row(self, name):
        return self.page.locator(f'.value-row[data-name="{name}"]')

    def count_of(self, state):
        return self.page.get_by_title(f"Actors in {state}", exact=True)

    def expect_tick(self, tick, state):
        expect(self.page.locator(".heading")).to_contain_text(f"after tick {tick:,}{state}")

    def go_to(self, tick):
        self.fill("Tick", str(tick))

    def expect_colour(self, transition, *colours):
        """For the arrow from each source, a variable of the theme that it must be drawn in."""
        labels = self.label(transition)
        expect(labels).to_have_count(len(colours))
        wire = labels.first.locator("..").get_attribute("data-transition")
        lines = self.page.locator(f'[data-transition="{wire}"] .line')
        for place, colour in enumerate(colours):
            code = self.page.evaluate(
                "name => getComputedStyle(document.body).getPropertyValue(name)", f"--{colour}"
            )
            stroke = "rgb({}, {}, {})".format(*bytes.fromhex(code[1:]))
            expect(lines.nth(place)).to_have_css("stroke", stroke)

    def verdicts(self, transition):
        card = self.section("Transitions").locator(f'[data-label="{transition}"]')
        rows = card.locator("[data-verdict]:has(code)")
        return rows.evaluate_all(
            "rows => rows.map(row => [row.querySelector('code').textContent, row.dataset.verdict])"
        )

    def break_on(self, state, item):
        self.page.mouse.click(*self.grip(state), button="right")
        self.page.get_by_role("menuitem", name=item).click()
