"""The outline of a script as plain data: enough to find its awaits again after an edit."""

from tickwise.catalog.scripts.outline import Await, Function, Kept, Script, Step
from tickwise.persist.documents import Document, text, whole


def write_script(script: Script) -> list[Document]:
    return [
        {
            "name": function.name,
            "steps": [f"{step.text:x} {step.shape:x} {step.family}" for step in function.steps],
            "awaits": [
                {"step": each.step, "helper": each.helper, "locals": [*map(_write_kept, each.kept)]}
                for each in function.awaits
            ],
        }
        for function in script.functions
    ]


def read_script(documents: list[Document]) -> Script:
    if not documents:
        raise ValueError("a script has no function")
    return Script(tuple(_read_function(each, len(documents)) for each in documents))


def _write_kept(kept: Kept) -> Document:
    pairs = zip(kept.cells, kept.parts, strict=True)
    cells = [{"cell": cell, "part": part, "type": kind} for cell, (part, kind) in pairs]
    return {"name": kept.name, "cells": cells, "flag": kept.flag}


def _read_function(document: Document, functions: int) -> Function:
    words = (str(step).split(" ", 2) for step in document["steps"])
    steps = tuple(Step(int(exact, 16), int(shape, 16), family) for exact, shape, family in words)
    awaits = tuple(
        Await(
            whole(each, "step", 0, len(steps) - 1),
            tuple(map(_read_kept, each["locals"])),
            whole(each, "helper", 0, functions - 1),
        )
        for each in document["awaits"]
    )
    return Function(text(document, "name"), steps, awaits)


def _read_kept(document: Document) -> Kept:
    cells = tuple(text(each, "cell") for each in document["cells"])
    parts = tuple((text(each, "part"), text(each, "type")) for each in document["cells"])
    return Kept(text(document, "name"), cells, parts, text(document, "flag"))
