"""One actor's run as a single page that needs no server and no network."""

import base64
import gzip
import hashlib
import html
import json
import re

from tickwise.api.actor import Actor
from tickwise.api.tools import Probe
from tickwise.data.files import FilePath, write_atomically
from tickwise.editor.debugger.animation import reader_of
from tickwise.editor.debugger.charts import chart_view, plottable
from tickwise.editor.debugger.replay import recorded_status
from tickwise.editor.debugger.viewer import questions
from tickwise.editor.debugger.views import actor_view, moment_view, timeline_view
from tickwise.editor.server import BUNDLE, require_bundle
from tickwise.editor.view import Json
from tickwise.inspect.questions import Explainer
from tickwise.inspect.references import ActorRef
from tickwise.inspect.track import WINDOW, Tracker

# A report holds `why` for every state and transition in every tick, so a large graph gets fewer.
MOST_ANSWERS = 400_000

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


def write_report(actor: Actor, path: FilePath, note: str = "") -> range:
    """Write the actor's latest ticks in history, at most 3,600, and return which they were.

    The page shows `note` at its top.
    """
    require_bundle()
    run = _run(actor, note)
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


def _run(actor: Actor, note: str) -> Json:
    world, population = actor.world, actor.population
    if world.ticks == 0:
        Probe(world).simulation.restart_history()
    past = Probe(world).past(actor.population.name, actor.id)
    tracker, explainer = Tracker(past, str(actor)), Explainer(past, str(actor))
    asked = questions(past.layout.tables)
    tracker.move(past, world.ticks, min(WINDOW, max(MOST_ANSWERS // len(asked), 2)))
    track = tracker.track(world.ticks, with_events=True, most=WINDOW)
    ticks, animator = range(track.first, track.last + 1), reader_of(past.executor)
    # Each answer is kept once, with the first tick for which it holds.
    answers: dict[str, list[tuple[int, str]]] = {subject: [] for subject in asked}
    for tick in ticks:
        for subject, (question, layer) in asked.items():
            text = explainer.why(question, tick, layer).text
            if not answers[subject] or answers[subject][-1][1] != text:
                answers[subject].append((tick, text))
    return {
        "status": recorded_status("report", float(world.hz), ticks) | {"note": note},
        "actor": actor_view(ActorRef.of(actor.id, actor.key)),
        "chart": chart_view(population.name, population.graph, past.layout),
        "timeline": timeline_view(track, plottable(past.layout), animator),
        "moments": [moment_view(explainer.trace(tick), track, animator) for tick in ticks],
        "answers": answers,
    }


def _bundled(name: str) -> str:
    return (BUNDLE / name).read_text(encoding="utf-8")
