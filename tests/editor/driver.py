"""Works the editor's page with mouse and keyboard, as a person does."""

import sys

from playwright.sync_api import expect

expect.set_options(timeout=20_000)

COMMAND = [sys.executable, "-c", "from tickwise.cli import main; main()", "edit"]


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Driver:
    def __init__(self, page, url, path, process=None):
        self.process = process
        self.page = page
        self.url = url
        self.path = path
        # Script errors, breaches of the content policy, and requests to anywhere else.
        self.faults = []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("request", self._check_request)
        page.goto(url)
        self.settle()

    def _check_request(self, request):
        if not request.url.startswith((self.url, "blob:", "data:")):
            self.faults.append(f"requested {request.url}")

    def settle(self):
        """Waits until the server has answered and the answer has been drawn."""
        self.page.wait_for_selector(".page[aria-busy=false] .canvas:not([aria-busy=true])")
        self.page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def state(self, path):
        return self.page.locator(f'.state-node[data-state="{path}"]')

    def states(self):
        nodes = self.page.locator(".state-node")
        return sorted(nodes.evaluate_all("nodes => nodes.map(node => node.dataset.state)"))

    def label(self, title):
        """The label of the transition "From -> To"."""
        named = self.page.locator("title", has_text=title.replace("->", "→"))
        return self.page.locator(".label", has=named)

    def input(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    @property
    def alert(self):
        return self.page.get_by_role("alert")

    @property
    def notice(self):
        return self.page.locator(".toast")

    @property
    def problems(self):
        return self.page.get_by_role("region", name="Problems")

    @property
    def heading(self):
        return self.page.locator(".heading h2")

    def grip(self, path):
        """A point on a state's name, where a leaf and a group can both be picked up."""
        return middle(self.state(path).locator(".name"))

    def spot(self, x, y):
        """A point counted from the canvas's corner."""
        box = self.page.locator(".canvas").bounding_box()
        return box["x"] + x, box["y"] + y

    def click(self, name):
        self.button(name).click()
        self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def menu(self, button, item):
        self.button(button).click()
        self.page.get_by_role("menuitem", name=item).click()
        self.settle()

    def select(self, *paths):
        self.page.mouse.click(*self.grip(paths[0]))
        self.page.keyboard.down("Shift")
        for path in paths[1:]:
            self.page.mouse.click(*self.grip(path))
        self.page.keyboard.up("Shift")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def tab_to(self, control, key="Tab"):
        for _ in range(100):
            self.page.keyboard.press(key)
            if control.evaluate("control => control === document.activeElement"):
                return
        raise AssertionError(f"{key} does not reach {control}")

    def enter(self, text):
        self.page.keyboard.type(text)
        self.press("Enter")

    def fill(self, label, text):
        self.input(label).click()
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.press("Delete")
        self.enter(text)

    def choose(self, label, option):
        self.input(label).select_option(option)
        self.settle()

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + 3, start[1] + 3, steps=2)
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()
        self.settle()

    def nudge(self, path, right, down):
        x, y = self.grip(path)
        self.drag((x, y), (x + right, y + down))

    def connect(self, source, target):
        """Drags from a state's handle to another state, or to a point."""
        self.page.mouse.move(*self.grip(source))
        end = self.grip(target) if isinstance(target, str) else target
        self.drag(middle(self.state(source).locator(".port")), end)

    def add_state(self, name, point):
        self.page.mouse.dblclick(*point)
        self.enter(name)

    def save(self):
        """Saves, and gives the file's text."""
        self.press("ControlOrMeta+S")
        expect(self.page.get_by_test_id("save-state")).to_have_text("Saved")
        return self.path.read_text(encoding="utf-8")
