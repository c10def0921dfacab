"""The editor on a layer of 500 states, beside one of 10. The page needs Playwright and Chromium."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tickwise.bench.frame import Contender, Row, Table, Trial, UnavailableError, expect, race
from tickwise.data.errors import TickwiseError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_SIZES = (10, 500)
_GROUP = 10
_QUIET = (
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
)  # fmt: skip
_SETTLE = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const deadline = performance.now() + 60000;
    while (!document.querySelector(".page[aria-busy=false] .state-node")) {
        if ((await frame()) > deadline) throw new Error("the page did not settle");
    }
    await frame();
}"""
_DRAGGED = '.state-node[data-state="Zone0.S0_4"]'


def run(quick: bool) -> Iterator[Table]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            browser = stack.enter_context(chromium())
            stages = [_Stage(browser, folder, size, stack) for size in _SIZES]
        except (ImportError, UnavailableError, TickwiseError) as error:
            yield Table("The editor", [Row("in Chromium", note=f"skipped: {error}")])
            return
        races: dict[str, Callable[[_Stage], Trial]] = {
            "Opening the page, with automatic layout": _Stage.opening,
            "One step of a drag, with no GPU (a frame at 60 Hz is 16.7 ms)": _Stage.dragging,
            "A move, until it has been checked and drawn": _Stage.moving,
        }
        for title, start in races.items():
            rivals = [Contender(f"{each.size} states", partial(start, each)) for each in stages]
            yield race(title, rivals, 1 if quick else 3)


@contextmanager
def chromium() -> Iterator["Browser"]:
    """The Chromium on the PATH, headless and kept off the network."""
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    executable = next(found, None)
    if executable is None:
        raise UnavailableError("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_QUIET)


def layer_text(size: int) -> str:
    """Groups of branching states in a ring, with nearly one transition for each state."""
    zones, last = size // _GROUP, _GROUP - 2
    states, transitions = [], []
    for zone in range(zones):
        names = [f"S{zone}_{index}" for index in range(last + 1)]
        states += [f"Zone{zone}:", "  states:", *(f"    {name}:" for name in names)]
        for index in range(1, last + 1):
            source = names[index - 1 - (index % 3 == 0)]
            transitions.append(f"from: {source}, to: {names[index]}, when: heat == {index}")
        transitions.append(f"from: {names[last]}, to: S{(zone + 1) % zones}_0, after: 2s")
    lines = ["tickwise: 1", "intents: {heat: 0}", "layers:", "  main:", "    states:"]
    lines += [f"      {line}" for line in states]
    lines += ["    transitions:", *(f"      - {{{line}}}" for line in transitions)]
    return "\n".join(lines) + "\n"


class _Stage:
    """An editor on a layer of `size` states, and a window for it."""

    def __init__(self, browser: "Browser", folder: Path, size: int, stack: ExitStack) -> None:
        from tickwise.editor import Editor

        path = folder / f"layer{size}.yaml"
        path.write_text(layer_text(size), encoding="utf-8")
        self.size = size
        self.url = stack.enter_context(Editor(path, port=0)).url
        self.page: Page = browser.new_page(viewport={"width": 1440, "height": 900})
        stack.callback(self.page.close)

    def opening(self) -> Trial:
        def open_page(_: int) -> None:
            self.page.goto(self.url)
            self._settle()

        self.page.goto("about:blank")
        states = self.page.get_by_role("treeitem")
        return Trial(open_page, verify=lambda: expect(states.count(), self.size, "the count"))

    def dragging(self) -> Trial:
        x, y = self._go_to_state()
        self.page.mouse.move(x, y)
        self.page.mouse.down()

        def drag(step: int) -> None:
            # There and back, over and over, by more than a cell of the grid each time.
            self.page.mouse.move(x, y + 14 * (1 + abs(step % 8 - 4)))

        def drop() -> None:
            has_moved = self._middle() != (x, y)
            self.page.mouse.move(x, y + 70)
            self.page.mouse.up()
            self._settle()
            self.page.keyboard.press("ControlOrMeta+Z")
            self._settle()
            expect(has_moved, True, "whether the state followed the mouse")

        return Trial(drag, steps=60, verify=drop)

    def moving(self) -> Trial:
        before = self._go_to_state()

        def move(_: int) -> None:
            self.page.keyboard.press("ArrowDown")
            self._settle()

        return Trial(move, 5, verify=lambda: expect(self._middle() != before, True, "the move"))

    def _settle(self) -> None:
        self.page.evaluate(_SETTLE)

    def _go_to_state(self) -> tuple[float, float]:
        self.page.keyboard.press("/")
        self.page.keyboard.type("S0_4")
        self.page.keyboard.press("Enter")
        self.page.wait_for_timeout(800)
        return self._middle()

    def _middle(self) -> tuple[float, float]:
        box = self.page.locator(_DRAGGED).bounding_box()
        assert box
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
