"""Fuzzes one reader: `python -m fuzz READER FOLDER [libFuzzer options]`."""

import os
import sys
import traceback
import warnings
import zlib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

import atheris

# The packages whose coverage guides each reader. Tracing the engine too would halve the pace.
READERS = {
    "asset": ("asset", "compiler"),
    "expression": ("compiler",),
    "save": ("persist",),
    "recording": ("persist", "sim"),
    "controller": ("animation",),
    "importer": ("animation",),
    "scxml": ("interchange",),
    "xstate": ("interchange",),
    "ecmascript": ("interchange",),
    "explore": ("cli", "exploration"),
}
CAPS = ("-timeout=20", "-rss_limit_mb=1500", "-max_len=200000", "-len_control=0")


def main(name: str, folder: Path, options: list[str]) -> None:
    packages = {
        each.name for each in iter_modules(find_spec("tickwise").submodule_search_locations)
    }
    others = [f"tickwise.{each}" for each in packages.difference(READERS[name])]
    with atheris.instrument_imports(include=["tickwise"], exclude=others):
        reader = import_module(f"fuzz.{name}")
    files = [Path(option).absolute() for option in options if not option.startswith("-")]
    corpus, findings, scratch = (folder / name / part for part in ("corpus", "findings", "scratch"))
    for each in (corpus, findings, scratch):
        each.mkdir(parents=True, exist_ok=True)
    os.chdir(scratch)
    warnings.simplefilter("error", RuntimeWarning)
    for file in files:
        reader.read(file.read_bytes())
    if files:
        return
    for number, seed in enumerate(reader.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def read(data: bytes) -> None:
        try:
            reader.read(data)
        except Exception as error:
            keep(findings, data, error)

    arguments = [sys.argv[0], *CAPS, f"-artifact_prefix={findings}/", *options, str(corpus)]
    atheris.Setup(arguments, read, custom_mutator=reader.mutate)
    atheris.Fuzz()


def keep(findings: Path, data: bytes, error: Exception) -> None:
    """Writes down the first input that fails in each place, so that the run can go on."""
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [(f.filename, f.lineno) for f in frames if "site-packages" not in f.filename]
    file = findings / f"{type(error).__name__}-{zlib.crc32(repr(own[-2:]).encode()):08x}"
    if not file.exists():
        file.write_bytes(data)
        file.with_suffix(".txt").write_text(
            "".join(traceback.format_exception(error)), errors="backslashreplace"
        )
        print(f"finding: {file}", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in READERS:
        sys.exit(f"{__doc__}\nThe readers are {', '.join(READERS)}.")
    main(sys.argv[1], Path(sys.argv[2]).absolute(), sys.argv[3:])
