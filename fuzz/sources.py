"""The project's own YAML: its files, and the blocks of its manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def yaml_texts(*, controllers: bool) -> list[bytes]:
    files = [
        file for part in ("src", "tests", "examples") for file in ROOT.glob(f"{part}/**/*.yaml")
    ]
    texts = [file.read_text("utf-8") for file in sorted(files)]
    for page in sorted(ROOT.glob("docs/**/*.md")):
        texts += re.findall(r"^```yaml.*?\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    assets = (text for text in texts if "tickwise: 1" in text)
    return [text.encode() for text in assets if ("\nanimator:" in text) == controllers]
