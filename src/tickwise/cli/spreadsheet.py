"""Turns a script that a spreadsheet exported into the entries that its YAML would have."""

import csv
import io
import re
from collections.abc import Iterator

from tickwise.asset.model import Mark
from tickwise.asset.nodes import Mapping, Node, Scalar
from tickwise.asset.source import Source

# The keys that say when an entry applies. The header is found by them.
TIMES = ("tick", "time")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?\s*(?:m?s)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def csv_entries(source: Source, known: list[str]) -> Iterator[Node]:
    """Each row below the header as an entry, without its empty cells."""
    by_folded = {name.casefold(): name for name in known}
    try:
        found = [(each, *_split(source.text, each)) for each in ",;\t|"]
    except csv.Error as error:
        source.error("bad-script", f"this is not CSV: {error}")
        return
    delimiter, header, rows = max(found, key=lambda each: len(each[1]))
    if not header:
        source.error("bad-script", 'no row has a column called "tick" or "time"', Mark(1, 1))
    for key in header:
        key.text = key.text if key.text in known else by_folded.get(key.text.casefold(), key.text)
    names = [key.text for key in header]
    for index, key in enumerate(header):
        if key.text and key.text in names[:index]:
            source.error("bad-script", f'two columns are called "{key.text}"', key.mark)
    for row in rows:
        entry = Mapping(row[0].mark)
        for index, cell in enumerate(row):
            if cell.text and (index >= len(header) or not names[index]):
                hint = f"name its column, or quote a value that has a {delimiter!r} in it"
                source.error("bad-script", "this value is in no column", cell.mark, hint)
            elif cell.text:
                entry.entries[names[index]] = (header[index], _with_decimal_point(cell, source))
        yield entry


def _split(text: str, delimiter: str) -> tuple[list[Scalar], list[list[Scalar]]]:
    """The header, which is the first row that has a tick or a time, and the rows below it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    header: list[Scalar] = []
    rows = []
    for texts in reader:
        row, column = [], 1
        for cell in texts:
            row.append(Scalar(cell.strip(), True, Mark(reader.line_num, column, len(cell) or 1)))
            column += len(cell) + 1
        if not any(cell.text for cell in row) or row[0].text.partition(" ")[0] == "#":
            continue
        if header:
            rows.append(row)
        elif any(cell.text.casefold() in TIMES for cell in row):
            header = row
    return header, rows


def _with_decimal_point(cell: Scalar, source: Source) -> Scalar:
    if _GROUPED.fullmatch(cell.text):
        hint = f"write {cell.text.replace(',', '')} or {cell.text.replace(',', '.')}"
        source.error("bad-script", f"{cell.text} can be read in two ways", cell.mark, hint)
    if _DECIMAL_COMMA.fullmatch(cell.text):
        cell.text = cell.text.replace(",", ".")
    return cell
