"""What `tickwise run` does alike for graphs and controllers."""

from collections.abc import Iterable, Sequence
from typing import Any

from tickwise.cli.output import print_stderr, table
from tickwise.data.diagnostics import counted, printable

_IDLE_SECONDS = 5


def length_of_run(ticks: int | None, last_cue: int, hz: float) -> int:
    """The ticks that were asked for, or else enough to see what follows from the script."""
    if ticks is None:
        return last_cue + round(_IDLE_SECONDS * hz)
    if last_cue > ticks:
        print_stderr(f"note: the script goes on to tick {last_cue:,}, after this run ends")
    return ticks


def timeline_text(
    heading: str, result: dict[str, Any], ending: Iterable[Sequence[str]], column: str = "state"
) -> str:
    """The timeline of `result`, which is what `--json` prints, and then the rows of `ending`."""
    rows = [("tick", "time", "layer", column)]
    for each in result["timeline"]:
        rows.append((each["tick"], f"{each['seconds']:.3f}s", each["layer"], _happening(each)))
    after = f"After {counted(result['ticks'], 'tick')} ({result['ticks'] / result['hz']:.3f}s)"
    return f"{printable(heading)}\n\n{table(rows, '>>')}\n\n{after}\n{table(ending, indent='  ')}"


def _happening(entry: dict[str, Any]) -> str:
    if "marker" in entry:
        return f"{entry['state']}: marker {entry['marker']}"
    source = f"{entry['from']} -> " if entry["from"] else ""
    return f"{source}{entry['to'] or '(none)'}"
