"""Runs the manual. Each page gets a folder, and one process.

| Block | Is |
|---|---|
| `python` | run; a comment after a `print(...)` must be what it prints |
| with `title="name"` | written to that file, at the point where it stands |
| `text output` | looked for in what the page printed |
| `sh` | run, for the `tickwise` commands that end by themselves |
| `yaml`, `toml` | parsed |
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.animation.models import write_arm
from tests.editor.conftest import bundle  # noqa: F401
from tickwise.demos.guards import ASSET

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TITLED = re.compile(r'\w+ title="([^"]+)"')
PARSERS = {"yaml": yaml.safe_load, "toml": tomllib.loads}
COMMAND = re.compile(
    r"^tickwise (?:check|run|why|diagram|replay|synctest|import \S+\.scxml) .*", re.MULTILINE
)
PRELUDE = """
import importlib, pathlib

def _run(arguments):
    try:
        importlib.import_module("tickwise.cli").main(arguments)
    except SystemExit as stop:
        assert not stop.code, arguments
"""


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, kind):
    return [text for info, text in BLOCK.findall(read(page)) if info == kind]


def script_of(page):
    steps = [PRELUDE]
    for info, text in BLOCK.findall(read(page)):
        if title := TITLED.fullmatch(info):
            steps.append(f"pathlib.Path({title[1]!r}).write_text({text!r}, encoding='utf-8')")
            steps.append("importlib.invalidate_caches()")
        elif info == "python":
            steps.append(text)
        elif info == "sh":
            lines = [shlex.split(line, comments=True) for line in COMMAND.findall(text)]
            steps += [f"_run({words[1:]})" for words in lines]
    return "\n".join(steps)


def copy_the_guard(folder):
    shutil.copy(ASSET, folder)
    shutil.copy(ASSET.with_name("guard_logic.py"), folder)


def draw_the_hero(folder):
    """A sheet and a model with the clips that the page's controller names."""
    import pygame

    clips = ["idle", "run", "slash"]
    pygame.image.save(pygame.Surface((8, 8)), folder / "hero.png")
    frame = {"frame": {"x": 0, "y": 0, "w": 8, "h": 8}, "duration": 100}
    tags = [{"name": name, "from": 0, "to": 0} for name in clips]
    sheet = {"frames": [frame], "meta": {"image": "hero.png", "frameTags": tags}}
    (folder / "hero.json").write_text(json.dumps(sheet))
    model = json.loads(write_arm(folder / "hero.gltf").read_text())
    for animation, name in zip(model["animations"], clips, strict=False):
        animation["name"] = name
    (folder / "hero.gltf").write_text(json.dumps(model))


# The files that a page takes for granted.
PROPS = {"cli.md": copy_the_guard, "diagrams.md": copy_the_guard, "animation.md": draw_the_hero}
RUNNABLE = [page for page in PAGES if blocks(page, "python") or COMMAND.search(read(page))]


@pytest.mark.slow
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_its_code_runs(page, tmp_path, monkeypatch, request):
    if page.name == "debugger.md":
        request.getfixturevalue("bundle")
    monkeypatch.chdir(tmp_path)
    if page.name in PROPS:
        PROPS[page.name](tmp_path)
    script = script_of(page)
    Path("page.py").write_text(script, encoding="utf-8")
    drivers = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    command = [sys.executable, "-B", "page.py"]
    done = subprocess.run(command, env=drivers, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr

    for line in re.findall(r"^print\(.*\)  # (.*)", script, re.MULTILINE):
        assert line in done.stdout.splitlines()
    for output in blocks(page, "text output"):
        assert output in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_goes_unchecked(page):
    text = read(page)
    assert not re.findall(r"^(?:[ >]+```|~~~).*", text, re.MULTILINE)
    for block in BLOCK.finditer(text):
        info, body = block.groups()
        if title := TITLED.fullmatch(info):
            # Markdown viewers do not show a title, so the text must.
            assert text[: block.start()].rstrip().endswith(f"`{title[1]}`:"), title[1]
            name = re.escape(title[1].removesuffix(".py"))
            uses = [each for kind, each in BLOCK.findall(text) if kind.startswith(("python", "sh"))]
            assert page in RUNNABLE and re.search(rf"\b{name}\b", "".join(uses)), title[1]
        elif info in PARSERS:
            PARSERS[info](body)
        else:
            assert info in ("python", "sh", "text", "text output")
            assert info != "text output" or page in RUNNABLE


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", read(page)))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path})" not in read(PAGES[0])] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [text for text in blocks(PAGES[0], "sh") if "pytest" in text]
    assert command in read(ROOT / ".ci" / "run")
