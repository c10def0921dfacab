"""Holds each number of docs/limits.md to the code."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import tickwise as tw

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
UNITS = {"": 1, "MiB": 2**20, "years": 365 * 24 * 3600}
ROWS = re.findall(r"^\| (.+?) \| (.+?) \|", PAGE, re.MULTILINE)
STATED = {
    what: int(most.partition(" ")[0].replace(",", "")) * UNITS[most.partition(" ")[2]]
    for what, most in ROWS
    if what != "What"
}


class Seat(tw.Lease):
    pass


@tw.state
def sit(seat: Seat) -> None:
    seat.claim()


def sitters(**options):
    text = "{tickwise: 1, layers: {main: {states: {Sit: {logic: sit}}}}}"
    return tw.World(history=0).add(tw.loads(text, logic=sit), **options)


def constant(place):
    return resolve_name(f"tickwise.{place}")


CALLS = {
    "`hz`": lambda n: tw.World(hz=n),
    "`history`": lambda n: tw.World(history=n),
    "`threads`": lambda n: tw.World(threads=n),
    "`inbox`": lambda n: sitters(inbox=n),
    "`outbox`": lambda n: sitters(outbox=n),
    "`dt`": lambda n: tw.World().tick(n),
    "`time_scale`": lambda n: setattr(sitters(), "time_scale", n),
    "`slots` of a lease": lambda n: setattr(sitters().world.leases(Seat), "slots", n),
}
CONSTANTS = {
    "size of a file": "asset.source:MAX_SIZE",
    "nesting of lists and mappings, of which a level of states takes two": "asset.nodes:MAX_DEPTH",
    "keys and values, with YAML aliases expanded": "asset.nodes:MAX_VALUES",
    "characters that YAML aliases repeat": "asset.nodes:MAX_ALIASED_TEXT",
    "nesting of states, links included": "compiler.outline:MAX_STATE_DEPTH",
    "states and transitions that links add to a graph": "compiler.outline:MAX_LINKED_ELEMENTS",
    "sources of a machine's transitions, with wildcards expanded": "compiler.layers:MAX_SOURCES",
    "characters in a name": "asset.names:MAX_NAME_LENGTH",
    "characters in an expression": "compiler.syntax:MAX_LENGTH",
    "nesting of an expression": "compiler.syntax:MAX_DEPTH",
    "elements of an array field": "compiler.declarations:MAX_ARRAY_LENGTH",
    "chained comparisons, such as `a < b < c`, inside one another": (
        "compiler.expressions:MAX_NESTED_CHAINS"
    ),
    "elements of all the arrays and lists that a graph's assets declare": (
        "compiler.declarations:MAX_ARRAY_ELEMENTS"
    ),
    "the capacity of a list": "data.packed:MAX_CAPACITY",
    "characters in a text": "data.texts:MAX_LENGTH",
    "a size in `wrap=`": "catalog.blocks:MAX_WRAP",
    "a duration": "data.time:MAX_SECONDS",
    "a transition's priority, above or below 0": "compiler.transitions:MAX_PRIORITY",
    "the count of `repeat` or `retry`": "compiler.states:MAX_RUNS",
    "steps that follow from one event or signal, or from a tick's timers together": (
        "layout.chart:MAX_STEPS"
    ),
    "events that have been raised and not yet taken": "layout.chart:MAX_RAISED",
    "deferred events, in one chart": "layout.chart:MAX_DEFERRED",
    "events from `send` that are not yet due, in one chart": "layout.chart:MAX_DELAYED",
    "awaits in one `async def`": "catalog.scripts.frames:MOST_AWAITS",
    "nesting of helpers": "catalog.scripts.frames:MOST_DEPTH",
    "turns of the loops of one call, in one tick": "catalog.scripts.runtime:MOST_TURNS",
    "nesting of blend trees": "animation.reading.motions:MAX_TREE_DEPTH",
    "alternatives in a `when`, multiplied out": "animation.reading.conditions:MAX_ALTERNATIVES",
    "frames that the tags of an Aseprite sheet play": "animation.aseprite:MAX_CLIP_FRAMES",
    "seconds in a glTF clip that a `Skeleton` plays": "animation.gltf.curves:MAX_CLIP_SECONDS",
    "keys in one of its curves, or vertices in a primitive": "animation.gltf.document:MAX_KEYS",
    "bound parameters": "animation.blocks:PARAMETER_LANES",
    "bound triggers": "animation.blocks:TRIGGER_LANES",
    "bound states": "animation.blocks:STATE_IDS",
    "bound markers": "animation.blocks:MARKER_IDS",
    "a bridge's `layers`": "animation.bridge:MAX_LAYERS",
    "a bridge's `lanes`": "animation.bridge:MAX_LANES",
    "crossings of a marker in one step": "animation.plays:MAX_CROSSINGS",
    "exit times that a layer takes in one step": "animation.playback:MAX_HOPS",
    "feedback for one actor in a tick": "animation.blocks:MAX_FEEDBACK",
    "a coordinate, above or below 0": "perch.checks:LARGEST",
    "bits in `tags`": "perch.checks:_TAG_BITS",
    "ticks that a trace looks back to date a value or a task": "inspect.lookback:_FURTHEST",
    "ticks in the debugger's timeline, or in an HTML report": "inspect.track:WINDOW",
    "ticks in an HTML report, times the states and transitions of its graph": (
        "editor.debugger.report:MOST_ANSWERS"
    ),
    "breakpoints": "editor.debugger.breakpoints:MOST_BREAKPOINTS",
    "a message from the editor's page": "editor.channel:MAX_MESSAGE_BYTES",
}


@pytest.mark.parametrize("what", CALLS)
def test_a_world_takes_the_stated_limit_and_no_more(what):
    CALLS[what](STATED[what])
    with pytest.raises(ValueError, match=r"at most|from 0 to"):
        CALLS[what](STATED[what] + 1)


def test_every_other_number_is_the_one_in_the_code():
    inbox = inspect.signature(tw.World.add).parameters["inbox"].default
    tree_sources = constant("compiler.layers:MAX_SOURCES") // constant(
        "compiler.layers:TREE_ROW_COST"
    )
    exact_days = 2**53 // constant("data.time:FLICKS_PER_SECOND") // (24 * 3600)
    assert {what: most for what, most in STATED.items() if what not in CALLS} == {
        **{what: constant(place) for what, place in CONSTANTS.items()},
        "sources of a tree's transitions, with wildcards expanded": tree_sources,
        "commands for one creature in a tick": inbox,
        "days for which an animator's clock is exact": exact_days,
    }
    assert f"A size is at least {constant('perch.checks:SMALLEST')}." in PAGE
