"""What the compiler found, as the page lists it: problems and manifests."""

from pathlib import PurePath

from tickwise.compiler import Graph
from tickwise.compiler.manifests import ContextEntry, IntentEntry
from tickwise.data.diagnostics import Diagnostic
from tickwise.editor.values import to_text
from tickwise.editor.view import Json
from tickwise.editor.wording import for_forms, hint_for_forms


def problem_view(diagnostic: Diagnostic, file: str) -> Json:
    """`file` is the asset that is open. A problem in any other has no element on its canvas."""
    at = diagnostic.location
    is_here = at.file == file
    line = f":{at.line}" if at.line else ""
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": for_forms(diagnostic.message) if is_here else diagnostic.message,
        "hint": hint_for_forms(diagnostic.hint) if is_here else diagnostic.hint,
        "where": f"{PurePath(at.file).name}{line}",
        "layer": at.layer if is_here else None,
        "subject": (at.transition or at.state or at.layer) if is_here else None,
        "field": (at.condition or at.field or "") if is_here else "",
    }


def compiled_view(graph: Graph) -> Json:
    manifests = graph.manifests
    operations = [
        _row(
            f"{operation.name}.{field.name}",
            field.type,
            f"default {to_text(field.default)}",
            f"offset {field.offset}, size {field.size}",
            "discrete" if operation.discrete else "",
        )
        for operation in manifests.operations
        for field in operation.fields
    ]
    operations += [_row(each.name, "no fields") for each in manifests.operations if not each.fields]
    return {
        "fingerprint": graph.fingerprint,
        "manifests": [
            {"title": "Intents", "rows": [_intent(entry) for entry in manifests.intents]},
            {"title": "Operations", "rows": operations},
            {"title": "Context", "rows": [_context(entry) for entry in manifests.context]},
        ],
    }


def _row(name: str, type_name: str, *notes: str) -> Json:
    return {"name": name, "type": type_name, "note": " · ".join(filter(None, notes))}


def _intent(entry: IntentEntry) -> Json:
    events = ", ".join(feed.event for feed in entry.adapters)
    fed = events and f"fed by {events}"
    if entry.role != "intent":
        return _row(entry.name, entry.role, fed)
    return _row(entry.name, entry.type, f"default {to_text(entry.default)}", fed)


def _context(entry: ContextEntry) -> Json:
    writers = ", ".join(entry.producers)
    return _row(
        entry.name,
        entry.type,
        "parameter" if entry.role == "parameter" else "",
        "required" if entry.required else f"default {to_text(entry.default)}",
        writers and f"written by {writers}",
    )
