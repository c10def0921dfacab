"""Small documents, each for one rule of SCXML 1.0, with the states that the rule demands."""

import pytest

from tests.interchange.support import Run, document

N = '<datamodel><data id="n" expr="0"/></datamodel>'


def state(name, *inside, tag="state", **attributes):
    given = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'<{tag} id="{name}"{given}>{"".join(inside)}</{tag}>'


def parallel(name, *inside):
    return state(name, *inside, tag="parallel")


def history(name, default, kind="shallow", content=""):
    return state(name, go(None, default, content), tag="history", type=kind)


def go(event, target=None, content="", **attributes):
    attributes |= {"event": event, "target": target}
    given = "".join(f' {key}="{value}"' for key, value in attributes.items() if value)
    return f"<transition{given}>{content}</transition>"


def pair(name, *first):
    """A state with two children. The first has `first` inside it."""
    return state(name, state(f"{name}1", *first), state(f"{name}2"))


def digit(number):
    return f'<assign location="n" expr="n * 10 + {number}"/>'


def on(tag, content):
    return f"<on{tag}>{content}</on{tag}>"


def raises(event):
    return f'<raise event="{event}"/>'


A, B, C = state("a"), state("b"), state("c")
# Each has the document, and then its first leaves followed by "step: leaves" for each step.
CASES = {
    "an initial transition's content runs before the child is entered": (
        state(
            "s",
            f"<initial>{go(None, 'x', raises('one'))}</initial>",
            state("x", on("entry", raises("two")), go("one", "a"), go("two", "b")),
        )
        + A
        + B,
        "a",
    ),
    "initial names a state in each region": (
        state("s", A, parallel("p", pair("x"), pair("y"), pair("z")), initial="z2 x2"),
        "x2 y1 z2",
    ),
    "events raised on exit, by the transition and on entry keep that order": (
        state("s", on("exit", raises("e1")), go("t", "u", raises("e2")))
        + state("u", on("entry", raises("e3")), go("e1", "v"), go("*", "a"))
        + state("v", go("e2", "w"), go("*", "a"))
        + state("w", go("e3", "b"))
        + A
        + B,
        "s, t: b",
    ),
    "a transition with no event goes before a raised event": (
        state("s", on("entry", raises("e")), go("e", "a"), go(None, "u"))
        + state("u", go("e", "b"))
        + A
        + B,
        "b",
    ),
    "a raised event goes before one that was sent earlier": (
        state(
            "s",
            on("entry", '<send event="far"/>' + raises("near")),
            go("far", "a"),
            go("near", "u"),
        )
        + state("u", go("far", "b"))
        + A
        + B,
        "b",
    ),
    "delayed events come in the order of their times, and outlive their state": (
        state(
            "s", go("t", "u", '<send event="late" delay=".2s"/><send event="soon" delay="100ms"/>')
        )
        + state("u", go("late", "a"), go("soon", "v"))
        + state("v", go("late", "b"))
        + A
        + B,
        "s, t: u, 0.099: u, 0.5: b",
    ),
    "the first transition whose condition holds wins, and then an ancestor's": (
        state(
            "s",
            go("t", "c"),
            state("x", go("t", "a", cond="false"), go("t", "y", cond="true"), go("t", "b")),
            state("y", go("t", "a", cond="0")),
        )
        + A
        + B
        + C,
        "x, t: y, t: c",
    ),
    "a descriptor matches whole parts, with or without a wildcard": (
        state("a", go("x.* y", "b")) + state("b", go("x.y.", "c")) + state("c", go("*", "a")),
        "a, xy: a, x: b, x.yz: b, x.y.z: c, anything.at.all: a, y.1: b",
    ),
    "all conditions of a step see the data from before it": (
        N
        + parallel(
            "p", pair("x", go("t", "x2", digit(1))), pair("y", go("t", "y2", cond="n === 0"))
        ),
        "x1 y1, t: x2 y2",
    ),
    "a step's exits, contents and entries each come together": (
        N
        + parallel(
            "p",
            go("check", "a", cond="n === 123456"),
            state(
                "x",
                state("x1", on("exit", digit(2)), go("t", "x2", digit(3))),
                state("x2", on("entry", digit(5))),
            ),
            state(
                "y",
                state("y1", on("exit", digit(1)), go("t", "y2", digit(4))),
                state("y2", on("entry", digit(6))),
            ),
        )
        + A,
        "x1 y1, t: x2 y2, check: a",
    ),
    "In sees another region, and follows it in the same event": (
        parallel(
            "p",
            pair("x", go(None, "x2", cond="In('y2') &amp;&amp; !In('y1')")),
            pair("y", go("t", "y2")),
        ),
        "x1 y1, t: x2 y2",
    ),
    "an earlier region's transition pre-empts one that leaves": (
        parallel("p", pair("x", go("t", "x2")), pair("y", go("t", "a"))) + A,
        "x1 y1, t: x2 y1, t: a",
    ),
    "one that leaves pre-empts those of later regions": (
        parallel(
            "p",
            pair("x", go("t", "a")),
            parallel("q", pair("y", go("t", "y2")), pair("z", go("t", "b"))),
        )
        + A
        + B,
        "x1 y1 z1, t: a",
    ),
    "a descendant in a later region pre-empts its ancestor": (
        parallel("p", go("t", "a"), pair("x"), pair("y", go("t", "y2"))) + A,
        "x1 y1, t: x1 y2, t: a",
    ),
    "a transition to another region starts its own again": (
        parallel(
            "p", state("x", state("x1", go("u", "x2")), state("x2", go("t", "y2"))), pair("y")
        ),
        "x1 y1, u: x2 y1, t: x1 y2",
    ),
    "one with no target conflicts with nothing, and runs once for all regions": (
        N
        + parallel("p", go("t", None, digit(1)), pair("x"), pair("y"), pair("z", go("t", "s")))
        + state("s", go(None, "a", cond="n === 1"))
        + A,
        "x1 y1 z1, t: a",
    ),
    "an internal transition of a region leaves the others alone": (
        parallel(
            "p",
            state("x", go("in", "x2", type="internal"), go("out", "x2"), state("x1"), state("x2")),
            pair("y", go("t", "y2")),
        ),
        "x1 y1, t: x1 y2, in: x2 y2, out: x2 y1",
    ),
    "shallow and deep histories of one state": (
        state("a", go("h", "h"), go("d", "d"))
        + state(
            "s",
            go("out", "a"),
            history("h", "y"),
            history("d", "b", "deep"),
            B,
            pair("y", go("t", "y2")),
        ),
        "a, h: y1, t: y2, out: a, d: y2, out: a, h: y1",
    ),
    "a history in each region, as the targets of one transition": (
        state("a", go("t", "hx hy"))
        + parallel(
            "p",
            go("out", "a"),
            state("x", history("hx", "x2"), state("x1"), state("x2", go("u", "x1"))),
            state(
                "y",
                history("hy", "w2", "deep"),
                state("y1"),
                state("w", state("w1"), state("w2", go("u", "w3")), state("w3")),
            ),
        ),
        "a, t: x2 w2, u: x1 w3, out: a, t: x1 w3",
    ),
    "a history's default content runs only the first time, after its parent's entry": (
        N
        + state("a", go("t", "c", cond="n === 12313"), go("t", "h"))
        + state(
            "s",
            on("entry", digit(1)),
            history("h", "x", content=digit(2)),
            B,
            state("x", on("entry", digit(3)), go("t", "a")),
        )
        + C,
        "a, t: x, t: a, t: x, t: a, t: c",
    ),
    "a state that goes to its own history comes back to where it was": (
        state("s", go("again", "h"), history("h", "a"), state("a", go("t", "b")), B),
        "a, t: b, again: b",
    ),
    "a parallel state is done after the last of its regions": (
        parallel(
            "p",
            go("done.state.p", "a"),
            state("x", state("x1", go("t", "x2")), state("x2", tag="final")),
            state("y", state("y1", go("u", "y2")), state("y2", tag="final")),
        )
        + A,
        "x1 y1, t: x2 y1, u: a",
    ),
    "only the first branch of an if runs, even if it makes a later test hold": (
        N
        + state(
            "s",
            on(
                "entry",
                f'<if cond="n">{digit(9)}<elseif cond="n == 0"/>{digit(1)}'
                f'<elseif cond="n == 1"/>{digit(2)}<else/>{digit(3)}</if>',
            ),
            go(None, "a", cond="n === 1"),
        )
        + A,
        "a",
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_of_the_specification(rule):
    body, expected = CASES[rule]
    first, *later = expected.split(", ")
    steps, leaves = zip(("0", first), *(each.split(": ") for each in later), strict=True)
    run = Run(document(body))
    assert run(*(float(step) if step[0] == "0" else step for step in steps)) == [*leaves]
