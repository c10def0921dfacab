"""`tickwise new`: a small game to start from."""

import re
import unicodedata
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated, Literal

import typer

from tickwise.data.diagnostics import printable
from tickwise.data.errors import TickwiseError
from tickwise.data.files import write_atomically

Preset = Literal["simple", "combo"]

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_SCHEMA = "tickwise.schema.json"


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where to put it. The graph is named after it.")
    ],
    preset: Annotated[
        Preset, typer.Option(help="simple walks and jumps; combo chains four attacks.")
    ] = "simple",
) -> None:
    """Make a working starter: an asset, its logic, a test and a pygame loop."""
    name = _module_name(folder)
    contents = _starter(name, preset)
    if taken := [file for file in contents if (folder / file).exists()]:
        raise TickwiseError(f"{folder} already has {', '.join(taken)}: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for file, text in contents.items():
            write_atomically(folder / file, text)
    except BaseException:
        # Half a starter would stand in the way of the next try.
        for file in contents:
            (folder / file).unlink(missing_ok=True)
        raise
    typer.echo(
        f"Made {', '.join(contents)} in {printable(str(folder))}. There, try:\n"
        f"  python main.py{_needing('pygame', 'pygame-ce')}\n"
        f"  pytest{_needing('pytest', 'pytest')}\n"
        f"  tickwise edit {name}.yaml"
    )


def _needing(module: str, package: str) -> str:
    return "" if find_spec(module) else f"    (after pip install {package})"


def _module_name(folder: Path) -> str:
    """The folder's name, as Python can import it and every system can name a file."""
    words = unicodedata.normalize("NFKC", folder.resolve().name).lower()
    name = re.sub(r"\W+", "_", words).strip("_")
    if name.isidentifier() and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    return f"game_{name}" if name and f"_{name}".isidentifier() else "game"


def _starter(name: str, preset: Preset) -> dict[str, str]:
    from tickwise.asset import Document

    graph = name.title().replace("_", "")
    document = Document.loads(_template(f"{preset}_asset.yaml").substitute(graph=graph))
    values = {
        "name": name,
        "operators": ", operators=[logic.motor]" if preset == "combo" else "",
        "signal": document.get(None, "signals.0"),
        "layers": str([layer.name for layer in document.layers]).replace("'", '"'),
        "tests": _template(f"{preset}_tests.py").template.rstrip(),
        "drawing": _template(f"{preset}_drawing.py").template.rstrip(),
    }
    return {
        f"{name}.yaml": f"# yaml-language-server: $schema={_SCHEMA}\n{document.text}",
        f"{name}_logic.py": _template(f"{preset}_logic.py").substitute(values),
        f"test_{name}.py": _template("test.py").substitute(values),
        "main.py": _template("main.py").substitute(values),
        "pyproject.toml": f'[tool.tickwise]\nlogic = ["{name}_logic.py"]\n',
        _SCHEMA: (files("tickwise.asset") / _SCHEMA).read_text(encoding="utf-8"),
    }


def _template(name: str) -> Template:
    file = files("tickwise.cli") / "starter" / f"{name}.txt"
    return Template(file.read_text(encoding="utf-8"))
