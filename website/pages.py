"""MkDocs hooks that add the two pages outside `docs/`, and make the README's table the menu."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8").replace("](docs/", "](")
METHOD = (ROOT / "benchmarks/README.md").read_text("utf-8").replace("](../docs/", "](")


def on_config(config: MkDocsConfig) -> None:
    rows = re.findall(r"^\| ([^|]+) \| (\[.*) \|$", README.partition("## Manual")[2], re.MULTILINE)
    config.nav = ["index.md"]
    for aim, links in rows:
        pages = [{title: page} for title, page in re.findall(r"\[(.*?)\]\((.*?)\)", links)]
        config.nav.append({aim.capitalize(): pages})
    config.nav.append("method.md")


def on_files(files: Files, config: MkDocsConfig) -> None:
    files.append(File.generated(config, "index.md", content=README))
    files.append(File.generated(config, "method.md", content=METHOD))


def on_page_markdown(markdown: str, **_: object) -> str:
    """A fence that says `text output` is for the manual's test, and is plain text here."""
    markdown = markdown.replace("```text output", "```text")
    return markdown.replace("](../benchmarks/README.md", "](method.md")
