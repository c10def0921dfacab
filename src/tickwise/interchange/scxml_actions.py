"""SCXML's executable content as a chart's statements."""

import re
from collections.abc import Callable
from decimal import Decimal

from tickwise.interchange.datamodel import Datamodel, literal
from tickwise.interchange.ecmascript import ExpressionError, Literal, Operation, parse
from tickwise.interchange.naming import spelt, unused
from tickwise.interchange.problems import Problems, quoted
from tickwise.interchange.xml_tree import Element

_TIME = re.compile(r"\+?([0-9]{1,308}(?:\.[0-9]*)?|\.[0-9]+)\s*(ms|s)", re.IGNORECASE)
_OWN_PROCESSOR = ("", "scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor")


def source_of(element: Element) -> str | None:
    """The expression of a <data> or an <assign>. Content that is not JSON is text."""
    if element.get("expr") or not (text := " ".join(element.text.split())):
        return element.get("expr") or None
    is_json = literal(text) is not None or text[0] in "[{" or text == "null"
    return element.text.strip() if is_json else repr(text)


def indented(statements: list[str]) -> list[str]:
    return [f"  {line}" for each in statements or ["pass"] for line in each.split("\n")]


class Actions:
    """`event` gives the chart's name for an event's."""

    def __init__(
        self, root: Element, data: Datamodel, event: Callable[[str], str], problems: Problems
    ) -> None:
        self._data, self._event, self._problems = data, event, problems
        cancels = (element for element in root.walk() if element.tag == "cancel")
        self._cancelled = {self._constant(element, "sendid") for element in cancels}

    def of(self, *holders: Element) -> list[str]:
        return [it for holder in holders for each in holder.children for it in self._one(each)]

    def _one(self, element: Element) -> list[str]:
        match element.tag:
            case "raise":
                return [f"raise {spelt(self._event(self._needed(element, 'event')))}"]
            case "tw:emit":
                return [f"emit({spelt(self._needed(element, 'event'))})"]
            case "send":
                return [self._send(element)]
            case "cancel":
                return [f"cancel({spelt(self._needed(element, 'sendid'))})"]
            case "log":
                return self._data.log(element.get("label"), element.get("expr"), element.at)
            case "assign":
                source = source_of(element) or "undefined"
                return self._data.assignment(element.get("location"), source, element.at)
        return ["\n".join(self._branches(element))]

    def _branches(self, element: Element) -> list[str]:
        branches: list[tuple[Element, list[str]]] = [(element, [])]
        for child in element.children:
            if child.tag not in ("elseif", "else"):
                branches[-1][1].extend(self._one(child))
            elif branches[-1][0].tag == "else":
                self._problems.refuse(child.at, f"<{child.tag}> cannot follow <else>")
            else:
                branches.append((child, []))
        lines = []
        for head, body in branches:
            word = head.tag.replace("elseif", "elif")
            test = "" if word == "else" else f" {self._data.condition(head.get('cond'), head.at)}"
            lines += [f"{word}{test}:", *indented(body)]
        return lines

    def _send(self, element: Element) -> str:
        event = self._event(self._needed(element, "event"))
        target, after = self._constant(element, "target"), self._delay(element)
        if (
            target not in ("", "#_internal")
            or self._constant(element, "type") not in _OWN_PROCESSOR
        ):
            hint = 'remove "target" and "type"; to tell the game, write emit(name) afterwards'
            self._problems.refuse(element.at, "a chart can only send to itself", hint)
        elif target and after:
            self._problems.refuse(element.at, "a send to #_internal cannot have a delay")
        if target:
            return f"raise {spelt(event)}"
        # With no id of its own, it has its event's name, which a <cancel> must not reach.
        identity = element.get("id") or unused(event, self._cancelled)
        keywords = f", after={after}" * bool(after) + f", id={spelt(identity)}" * (
            identity != event
        )
        return f"send({spelt(event)}{keywords})"

    def _delay(self, element: Element) -> str:
        """An expression in seconds, or nothing."""
        source = element.get("delayexpr")
        if source and literal(source) is None:
            with self._problems.translating(source, element.at):
                match parse(source):
                    case Operation("+", (amount, Literal("s"))):
                        return self._data.translator.number(amount).text
                    case Operation("+", (amount, Literal("ms"))):
                        seconds = Operation("/", (amount, Literal(1000)))
                        return self._data.translator.number(seconds).text
                raise ExpressionError("a delay is a constant, or a number + 's' or + 'ms'")
            return ""
        written = self._constant(element, "delay")
        if found := _TIME.fullmatch(written):
            return repr(float(Decimal(found[1]) / (1000 if found[2].lower() == "ms" else 1)))
        if written not in ("", "0"):
            hint = 'give it a unit, as in "2s" or "500ms"'
            self._problems.refuse(element.at, f"{quoted(written)} is not a delay", hint)
        return ""

    def _needed(self, element: Element, name: str) -> str:
        if not element.get(name) and not element.get(f"{name}expr"):
            self._problems.refuse(element.at, f'<{element.tag}> has no "{name}"')
        return self._constant(element, name)

    def _constant(self, element: Element, name: str) -> str:
        """An attribute, or its twin such as "eventexpr" if that is a constant."""
        if not (source := element.get(f"{name}expr")):
            return element.get(name)
        if element.get(name):
            self._problems.refuse(element.at, f'it has both "{name}" and "{name}expr"')
        if (value := literal(source)) is None:
            hint = f'write an <if> with a "{name}" for each case'
            self._problems.refuse(element.at, f'"{name}expr" must be a constant', hint)
        return "" if value is None else str(value)
