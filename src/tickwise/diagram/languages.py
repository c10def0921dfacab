"""Charts as Mermaid, DOT and PlantUML. Boxes get names of our own; users' text is only shown."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tickwise.data.diagnostics import printable
from tickwise.diagram.chart import HISTORY_SIGNS, Arrow, Box, Chart, region_keys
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
    # Mermaid hides an arrow from a group to a state inside it, so that starts at a box of its own.
    below = {box.key: {inner.key for inner in box.walk()} - {box.key} for box in chart.walk()}
    inward = {arrow.source for arrow in chart.arrows if arrow.target in below[arrow.source]}

    def start(arrow: Arrow) -> str:
        return names[arrow.source] + "_in" * (arrow.target in below[arrow.source])

    def shown(text: str) -> str:
        return _MERMAID.sub(lambda found: f"#{ord(found[0])};", printable(text)) or "#32;"

    def declare(box: Box) -> Iterator[str]:
        name = names[box.key]
        if box.shape == "fork":
            yield f"state {name} <<fork>>"
            return
        if not box.children:
            yield f'state "{shown(_title(box))}" as {name}'
            if box.notes:
                yield f"{name} : {'<br>'.join(map(shown, box.notes))}"
            return
        # A group may have no description.
        notes = f" ({', '.join(box.notes)})" if box.notes else ""
        yield f'state "{shown(box.label + notes)}" as {name} {{'
        if box.key in inward:
            yield f'    state "{shown(f"in {box.label}")}" as {name}_in'
        for child in box.children:
            if child in box.regions[1:]:
                yield "    --"
            yield from _indented(declare(child))
        yield from _indented(_ends(box, names))
        yield "}"

    # Arrows stand outside every group, since Mermaid moves a state into a group that names it.
    body = [line for box in chart.boxes for line in declare(box)] + _arrows(chart, shown, start)
    return _text("stateDiagram-v2", *_indented(body))


def plantuml(subject: Any) -> str:
    """A PlantUML state diagram of anything that `chart_of` takes."""
    chart = chart_of(subject)
    names, regions = _names(chart), region_keys(chart)

    def shown(text: str) -> str:
        return _PLANTUML.sub(lambda found: f"<U+{ord(found[0]):04X}>", printable(text)) or " "

    def declare(box: Box) -> Iterator[str]:
        name = names[box.key]
        if box.shape == "fork":
            yield f"state {name} <<fork>>"
            return
        # PlantUML lets no arrow cross its own dividers, so a region has a dashed border instead.
        border = " ##[dashed]" if box.key in regions else ""
        yield f'state "{shown(_title(box))}" as {name}{border}' + (" {" if box.children else "")
        if box.children:
            yield from _indented(line for child in box.children for line in declare(child))
            yield from _indented(_ends(box, names))
            yield "}"
        yield from (f"{name} : {shown(note)}" for note in box.notes)

    body = [line for box in chart.boxes for line in declare(box)]
    body += _arrows(chart, shown, lambda arrow: names[arrow.source], "-[#8a55d1,dashed]->")
    return _text(
        "@startuml", f"title {shown(chart.name)}", "hide empty description", *body, "@enduml"
    )


def dot(subject: Any) -> str:
    """A Graphviz digraph of anything that `chart_of` takes."""
    chart = chart_of(subject)
    names, regions = _names(chart), region_keys(chart)
    groups = {box.key: {inner.key for inner in box.walk()} for box in chart.walk() if box.children}

    def quoted(*lines: str) -> str:
        return '"' + "\\n".join(printable(line).translate(_DOT) for line in lines) + '"'

    def edge(arrow: Arrow, *, from_start: bool = False) -> str:
        """A cluster has a point inside it, where its edges end, clipped to its border."""
        source, target, label = arrow.source, arrow.target, arrow.label
        attributes = [f"label={quoted(f' {label} ')}"] if label else []
        if arrow.interrupts:
            attributes.append('style="dashed,bold", color="#8a55d1"')
        if source in groups and target not in groups[source] and not from_start:
            attributes.append(f"ltail=cluster_{names[source]}")
        if target in groups and source not in groups[target]:
            attributes.append(f"lhead=cluster_{names[target]}")
        listed = f" [{', '.join(attributes)}]" if attributes else ""
        return f"{names[source]} -> {names[target]}{listed}"

    def declare(box: Box) -> Iterator[str]:
        name, label = names[box.key], quoted(box.label, *box.notes)
        if box.shape == "fork":
            yield f'{name} [label="", style=filled, fillcolor=black, width=0.6, height=0.06]'
            return
        if sign := HISTORY_SIGNS.get(box.shape):
            yield f'{name} [label="{sign}", xlabel={label}, shape=circle, width=0.4, margin=0]'
            return
        if not box.children:
            dashed = ', style="rounded,dashed"' if box.pseudo or box.key in regions else ""
            yield f"{name} [label={label}{dashed}{', peripheries=2' * (box.shape == 'final')}]"
            return
        yield f"subgraph cluster_{name} {{"
        yield f"    label={label}"
        if regions:
            # A cluster would otherwise take the style of the one around it.
            yield f'    style="rounded{",dashed" * (box.key in regions)}"'
        style = "invis" if box.initial is None else "filled"
        yield f'    {name} [shape=point, width=0.12, label="", fillcolor=black, style={style}]'
        yield from _indented(line for child in box.children for line in declare(child))
        if box.initial is not None:
            yield "    " + edge(Arrow(box.key, box.initial), from_start=True)
        yield "}"

    body = [
        'graph [compound=true, fontname="Helvetica", style=rounded, color="#8a93a3", labeljust=l]',
        'node [shape=box, style="rounded,filled", fillcolor="#eef3fc", fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11]',
        *(line for box in chart.boxes for line in declare(box)),
        *map(edge, chart.arrows),
    ]
    return _text(f"digraph {quoted(chart.name)} {{", *_indented(body), "}")


def _title(box: Box) -> str:
    sign = HISTORY_SIGNS.get(box.shape)
    return f"({sign}) {box.label}" if sign else box.label


def _ends(box: Box, names: dict[str, str]) -> Iterator[str]:
    """The initial dot and the final bullseye, as Mermaid and PlantUML both write them."""
    if box.initial is not None:
        yield f"[*] --> {names[box.initial]}"
    yield from (f"{names[child.key]} --> [*]" for child in box.children if child.shape == "final")


def _names(chart: Chart) -> dict[str, str]:
    return {box.key: f"s{number}" for number, box in enumerate(chart.walk())}


def _arrows(
    chart: Chart,
    shown: Callable[[str], str],
    start: Callable[[Arrow], str],
    interrupting: str = "-->",
) -> list[str]:
    """As Mermaid and PlantUML both write them."""
    names, lines = _names(chart), []
    for arrow in chart.arrows:
        label = f" : {shown(arrow.label)}" if arrow.label else ""
        line = interrupting if arrow.interrupts else "-->"
        lines.append(f"{start(arrow)} {line} {names[arrow.target]}{label}")
    return lines


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return ("    " + line for line in lines)


def _text(*lines: str) -> str:
    return "\n".join(lines) + "\n"
