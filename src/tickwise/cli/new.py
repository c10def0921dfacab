"""`tickwise new`: a small game to start from."""

import re
import unicodedata
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

import typer

from tickwise.data.diagnostics import printable
from tickwise.data.errors import TickwiseError
from tickwise.data.files import write_atomically

Preset = Literal["simple", "combo"]

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_SCHEMA = "tickwise.schema.json"
_WALK: dict[str, dict[str, Any]] = {
    "locomotion/Walk": {"logic": "walk", "config": {"speed": 200.0}}
}
# A preset has no logic of its own. These keys join it to the starter's.
_LOGIC: dict[Preset, dict[str, dict[str, Any]]] = {
    "simple": {**_WALK, "locomotion/Jump": {"logic": "leap", "duration": None}},
    "combo": {
        **_WALK,
        "weapon/Swing": {"logic": "slow"},
        **{
            f"weapon/Step{step}": {"logic": "strike", "config": {"reach": 20.0 + 20.0 * step}}
            for step in (1, 2, 3, 4)
        },
    },
}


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

    document = Document.preset(preset, name.title().replace("_", ""))
    for state, keys in _LOGIC[preset].items():
        document.update(state, keys)
    values = {
        "name": name,
        "operators": ", operators=[logic.motor]" if preset == "combo" else "",
        "signal": document.get(None, "signals.0"),
        "layers": str([layer.name for layer in document.layers]).replace("'", '"'),
        "tests": _template(f"{preset}_tests").template.rstrip(),
        "drawing": _template(f"{preset}_drawing").template.rstrip(),
    }
    return {
        f"{name}.yaml": f"# yaml-language-server: $schema={_SCHEMA}\n{document.text}",
        f"{name}_logic.py": _template(f"{preset}_logic").substitute(values),
        f"test_{name}.py": _template("test").substitute(values),
        "main.py": _template("main").substitute(values),
        "pyproject.toml": f'[tool.tickwise]\nlogic = ["{name}_logic.py"]\n',
        _SCHEMA: (files("tickwise.asset") / _SCHEMA).read_text(encoding="utf-8"),
    }


def _template(name: str) -> Template:
    file = files("tickwise.cli") / "starter" / f"{name}.py.txt"
    return Template(file.read_text(encoding="utf-8"))
