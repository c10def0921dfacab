"""Charts as Mermaid, DOT and PlantUML. Boxes get names of our own; users' text is only shown."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tickwise.data.diagnostics import printable
from tickwise.diagram.chart import Box, Chart
from tickwise.diagram.subjects import chart_of

# Markup that each language would act on. Mermaid obeys "direction" anywhere in a line, and both
# read an underscore at the edge of a word as emphasis.
_MERMAID = re.compile(
    r"[^\w .,()=+/!'-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^[^\w]|(?<=\d)[.)](?= )|(?<=www)\.",
    re.IGNORECASE,
)
_PLANTUML = re.compile(r"[^\w .,()=+/<>\[\]-]|<(?![ =])|([-_=/\[\]])(?=\1)|^[ =.-]")
_DOT = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def mermaid(subject: Any) -> str:
    """A Mermaid state diagram of anything that `chart_of` takes."""
    chart = chart_of(subject)
    names = _names(chart)

    def shown(text: str) -> str:
        return _MERMAID.sub(lambda found: f"#{ord(found[0])};", printable(text)) or "#32;"

    def declare(box: Box) -> Iterator[str]:
        name = names[box.key]
        if not box.children:
            yield f'state "{shown(box.label)}" as {name}'
            if box.notes:
                yield f"{name} : {'<br>'.join(map(shown, box.notes))}"
            return
        # A group may have no description.
        notes = f" ({', '.join(box.notes)})" if box.notes else ""
        yield f'state "{shown(box.label + notes)}" as {name} {{'
        yield from _indented(line for child in box.children for line in declare(child))
        if box.initial is not None:
            yield f"    [*] --> {names[box.initial]}"
        yield "}"

    # Arrows stand outside every group, since Mermaid moves a state into a group that names it.
    body = [line for box in chart.boxes for line in declare(box)] + _arrows(chart, shown)
    return _text("stateDiagram-v2", *_indented(body))


def plantuml(subject: Any) -> str:
    """A PlantUML state diagram of anything that `chart_of` takes."""
    chart = chart_of(subject)
    names = _names(chart)

    def shown(text: str) -> str:
        return _PLANTUML.sub(lambda found: f"<U+{ord(found[0]):04X}>", printable(text)) or " "

    def declare(box: Box) -> Iterator[str]:
        name = names[box.key]
        yield f'state "{shown(box.label)}" as {name}' + (" {" if box.children else "")
        if box.children:
            yield from _indented(line for child in box.children for line in declare(child))
            if box.initial is not None:
                yield f"    [*] --> {names[box.initial]}"
            yield "}"
        yield from (f"{name} : {shown(note)}" for note in box.notes)

    body = [line for box in chart.boxes for line in declare(box)] + _arrows(chart, shown)
    return _text(
        "@startuml", f"title {shown(chart.name)}", "hide empty description", *body, "@enduml"
    )


def dot(subject: Any) -> str:
    """A Graphviz digraph of anything that `chart_of` takes."""
    chart = chart_of(subject)
    names = _names(chart)
    groups = {box.key: {inner.key for inner in box.walk()} for box in chart.walk() if box.children}

    def quoted(*lines: str) -> str:
        return '"' + "\\n".join(printable(line).translate(_DOT) for line in lines) + '"'

    def edge(source: str, target: str, label: str, *, from_start: bool = False) -> str:
        """A cluster has a point inside it, where its edges end, clipped to its border."""
        attributes = [f"label={quoted(f' {label} ')}"] if label else []
        if source in groups and target not in groups[source] and not from_start:
            attributes.append(f"ltail=cluster_{names[source]}")
        if target in groups and source not in groups[target]:
            attributes.append(f"lhead=cluster_{names[target]}")
        listed = f" [{', '.join(attributes)}]" if attributes else ""
        return f"{names[source]} -> {names[target]}{listed}"

    def declare(box: Box) -> Iterator[str]:
        name, label = names[box.key], quoted(box.label, *box.notes)
        if not box.children:
            yield f"{name} [label={label}" + (', style="rounded,dashed"]' if box.pseudo else "]")
            return
        yield f"subgraph cluster_{name} {{"
        yield f"    label={label}"
        style = "invis" if box.initial is None else "filled"
        yield f'    {name} [shape=point, width=0.12, label="", fillcolor=black, style={style}]'
        yield from _indented(line for child in box.children for line in declare(child))
        if box.initial is not None:
            yield "    " + edge(box.key, box.initial, "", from_start=True)
        yield "}"

    body = [
        'graph [compound=true, fontname="Helvetica", style=rounded, color="#8a93a3", labeljust=l]',
        'node [shape=box, style="rounded,filled", fillcolor="#eef3fc", fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11]',
        *(line for box in chart.boxes for line in declare(box)),
        *(edge(arrow.source, arrow.target, arrow.label) for arrow in chart.arrows),
    ]
    return _text(f"digraph {quoted(chart.name)} {{", *_indented(body), "}")


def _names(chart: Chart) -> dict[str, str]:
    return {box.key: f"s{number}" for number, box in enumerate(chart.walk())}


def _arrows(chart: Chart, shown: Callable[[str], str]) -> list[str]:
    """As Mermaid and PlantUML both write them."""
    names, lines = _names(chart), []
    for arrow in chart.arrows:
        label = f" : {shown(arrow.label)}" if arrow.label else ""
        lines.append(f"{names[arrow.source]} --> {names[arrow.target]}{label}")
    return lines


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return ("    " + line for line in lines)


def _text(*lines: str) -> str:
    return "\n".join(lines) + "\n"
