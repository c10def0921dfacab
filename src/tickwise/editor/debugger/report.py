"""One actor's run as a single page that needs no server and no network."""

import base64
import gzip
import hashlib
import html
import json
import re

from tickwise.api.actor import Actor
from tickwise.data.files import FilePath, write_atomically
from tickwise.editor.debugger.census import name_of
from tickwise.editor.debugger.charts import chart_view
from tickwise.editor.debugger.lanes import plottable, timeline_view
from tickwise.editor.debugger.moments import moment_view
from tickwise.editor.debugger.replay import recorded_status
from tickwise.editor.debugger.tracks import WINDOW, Tracker
from tickwise.editor.server import BUNDLE, require_bundle
from tickwise.editor.view import Json
from tickwise.inspect.assembly import past_of

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; \
worker-src blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<div id="root"></div>
<script id="run" type="text/plain">{run}</script>
<script type="module">{script}</script>
<template id="notices">{notices}</template>
</html>
"""


def write_report(actor: Actor, path: FilePath) -> range:
    """Write the actor's latest ticks in history, at most 3,600, and return which they were."""
    require_bundle()
    run = _run(actor)
    packed = gzip.compress(
        json.dumps(run, separators=(",", ":"), allow_nan=False).encode(), mtime=0
    )
    # These would end the element that holds the script, or hide its end.
    script = re.sub(r"<(?=/script|!--)", r"\\x3C", _bundled("page.js"), flags=re.IGNORECASE)
    page = _PAGE.format(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=html.escape(str(actor)),
        style=_bundled("page.css"),
        run=base64.b64encode(packed).decode(),
        script=script,
        notices=html.escape(_bundled("THIRD-PARTY-NOTICES.txt")),
    )
    write_atomically(path, page.encode())
    return range(run["timeline"]["first"], run["timeline"]["last"] + 1)


def _run(actor: Actor) -> Json:
    world, executor = actor.world, actor.population._executor
    if world.ticks == 0:
        world._simulation.restart_history()
    past = past_of(actor)
    tracker = Tracker(past)
    tracker.move(past, world.ticks)
    track = tracker.track(world.ticks, with_events=True, most=WINDOW)
    ticks = range(track.first, track.last + 1)
    return {
        "status": recorded_status("report", float(world.hz), ticks),
        "actor": {"id": actor.id, "name": name_of(actor.id, world._simulation.directory.keys)},
        "chart": chart_view(executor),
        "timeline": timeline_view(track, plottable(executor.layout)),
        "moments": [moment_view(actor.trace(tick), track) for tick in ticks],
        "answers": [actor.why(tick=tick).text for tick in ticks],
    }


def _bundled(name: str) -> str:
    return (BUNDLE / name).read_text(encoding="utf-8")
