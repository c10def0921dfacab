"""Importing SCXML."""

from pathlib import Path

import pytest

import tickwise as tw
from tests.cli.support import tickwise, write
from tests.interchange.support import HEAD, Run, document, errors
from tickwise.interchange import import_chart


def digit(number):
    return f'<assign location="n" expr="n * 10 + {number}"/>'


N = '<datamodel><data id="n" expr="0"/></datamodel>'


def test_ids_keep_their_letters_and_digits_and_legal_ones_their_names():
    ids = ["b1.1", "b1_1", "next", "a:b", "wall-run", "été"]
    states = "".join(
        f"""<state id="{one}">
        <transition event="go" cond="In('{one}')" target="{other}"/></state>"""
        for one, other in zip(ids, [*ids[1:], ids[0]], strict=True)
    )
    assert Run(document(states))(*["go"] * 6) == [
        "b1_1",
        "next_",
        "a_b",
        "wall-run",
        "été",
        "b1_1_",
    ]


def test_descriptors_match_by_whole_parts():
    run = Run(
        document(f"""{N}<state>
        <transition event="door.* bell.">{digit(1)}</transition>
        <transition event="completed n">{digit(2)}</transition>
        <transition event="*">{digit(3)}</transition></state>""")
    )
    run("door", "door.open", "bell", "completed", "n", "doorbell")
    assert run.context.n == 111223


def test_content_runs_in_the_order_of_the_specification():
    run = Run(
        document(f"""{N}
        <state id="p.1">
          <onentry>{digit(1)}</onentry><onentry>{digit(2)}</onentry>
          <initial><transition target="h">{digit(3)}</transition></initial>
          <history id="h"><transition target="f">{digit(4)}</transition></history>
          <state id="a"/>
          <final id="f"><onentry>{digit(5)}</onentry></final>
          <transition event="done.state.p.1" target="end">{digit(6)}</transition>
        </state>
        <final id="end"><onexit>{digit(8)}</onexit><onentry>{digit(7)}</onentry></final>""")
    )
    assert (run(0), run.context.n) == (["end"], 12345678)


def test_sends_wait_and_only_an_id_cancels_one():
    run = Run(
        document(f"""{N}<state id="a"><onentry>
          <send event="one" delay="1s"/><send event="two" id="x" delay="1500ms"/>
          <send eventexpr="'three'" delayexpr="(n + 2000) + 'ms'"/>
          <cancel sendid="one"/><cancel sendidexpr="'x'"/>
          <send event="four"/><send event="five" target="#_internal"/></onentry>
          <transition event="one">{digit(1)}</transition>
          <transition event="two">{digit(2)}</transition>
          <transition event="three">{digit(3)}</transition>
          <transition event="four">{digit(4)}</transition>
          <transition event="five">{digit(5)}</transition></state>""")
    )
    seen = [run(step) and run.context.n for step in (0, 1, 0.75, 0.25)]
    assert seen == [54, 541, 541, 5413]


@pytest.mark.parametrize(("tag", "order"), [("state", 1), ("parallel", 121)])
def test_internal_spares_only_a_compound_source(tag, order):
    run = Run(
        document(f"""{N}<{tag} id="p"><onentry>{digit(1)}</onentry><onexit>{digit(2)}</onexit>
        <transition event="go" type="internal" target="a"/><state id="a"/></{tag}>""")
    )
    assert (run("go"), run.context.n) == (["a"], order)


@pytest.mark.parametrize(("binding", "values"), [("early", [1, 2, 3]), ("late", [0, 7, 8])])
def test_data_are_bound_at_the_start_or_on_first_entry(binding, values):
    body = """<datamodel><data id="n">0</data></datamodel>
        <state id="a"><onexit><assign location="n" expr="5"/></onexit>
          <transition event="go" target="b"/></state>
        <state id="b"><datamodel><data id="m" expr="n + 1"/></datamodel>
          <onentry><assign location="m" expr="m + 1"/></onentry>
          <transition event="go" target="b"/></state>"""
    run = Run(document(body, f'binding="{binding}"'))
    assert [run(step) and run.context.m for step in (0, "go", "go")] == values


def test_a_field_has_the_widest_type_that_it_is_given():
    chart = import_chart(
        document("""<datamodel><data id="a" expr="1"/><data id="b" expr="1"/><data id="c"/>
        <data id="dt"> some  words </data><data id="e" expr="2"/></datamodel><state><onentry>
        <assign location="a" expr="b"/><assign location="b" expr="b / 2"/>
        <assign location="c" expr="dt == 'x'"/></onentry></state>""")
    )
    context = tw.World().add(tw.loads(chart.text)).spawn().context
    values = [getattr(context, name) for name in ("a", "b", "c", "dt_", "e")]
    assert [*map(repr, values)] == ["1.0", "1.0", "False", "'some words'", "2"]
    assert [each.message for each in chart.diagnostics] == [
        '"c" has no value, so it begins as false',
        '"dt" cannot name a field, so it is "dt_"',
    ]


def test_a_log_that_cannot_be_translated_and_an_editors_marks_are_warnings():
    chart = import_chart(
        document(f"""{N}<state id="a" xmlns:q="urn:q"><q:place x="1"/><onentry>
        <log label="n" expr="'is ' + (n + 1)"/>
        <log expr="_sessionid"/></onentry></state>""")
    )
    assert "log('n', 'is ', n + 1)" in chart.text
    assert [(it.severity, it.location.line) for it in chart.diagnostics] == [
        ("warning", 2),
        ("warning", 4),
    ]


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ("<onentry><script>n = 1</script></onentry>", "<script> cannot be carried over"),
        ('<invoke src="other.scxml"/>', "<invoke> cannot be carried over"),
        ('<onentry><foreach array="n" item="n"/></onentry>', "<foreach> cannot"),
        ('<final id="f"><donedata/></final>', "<donedata> cannot"),
        ('<datamodel><data id="d" src="d.json"/></datamodel>', '"src" cannot'),
        ('<datamodel><data id="d">{"a": 1}</data></datamodel>', "an object"),
        ('<datamodel><data id="n" expr="1"/></datamodel>', 'two data have the id "n"'),
        ('<onexit><send event="e"><param name="p" expr="1"/></send></onexit>', "<param> cannot"),
        ('<onexit><send event="e" target="#_parent"/></onexit>', "only send to itself"),
        ('<onexit><send event="e" delay="5"/></onexit>', '"5" is not a delay'),
        ('<onexit><send eventexpr="n"/></onexit>', '"eventexpr" must be a constant'),
        ("<onexit><raise/></onexit>", '<raise> has no "event"'),
        ('<onexit><assign location="m" expr="1"/></onexit>', '"m" is not among the data'),
        ("""<onexit><assign location="n" expr="'a'"/></onexit>""", "holds a number elsewhere"),
        ('<onexit><if cond="n"><else/><else/></if></onexit>', "cannot follow <else>"),
        ('<onexit><q:beep xmlns:q="urn:q"/></onexit>', "beep> cannot be carried over"),
        ('<transition condition="n" target="a"/>', 'no attribute "condition"'),
        ('<transition event="e" target="gone"/>', 'no state has the id "gone"'),
        ('<transition event="e" target="a b"/>', "cannot be entered together"),
        ('<transition event="e*" target="b"/>', "cannot name an event"),
        ('<state id="b"/>', None),
        ('<transition cond="n < 1"/>', "not well-formed"),
    ],
)
def test_what_cannot_be_carried_over_is_an_error_at_its_line(inside, message):
    ((line, found),) = errors(document(f'{N}<state id="b"/><state id="a">\n{inside}\n</state>'))
    assert line == 3
    assert (message or 'two states have the id "b"') in found


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]',
        '[<!ENTITY b SYSTEM "beside.txt">]',
        'SYSTEM "beside.txt"',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_refused(doctype, encoding):
    write("beside.txt", '<!ENTITY b "b">')
    text = f'<!DOCTYPE scxml {doctype}>\n{HEAD}><state id="&b;"/></scxml>'
    ((line, message),) = errors(write("chart.scxml", text.encode(encoding)))
    assert (line, message[:39]) == (1, "entities and document types are refused")


@pytest.mark.parametrize("depth", [101, 150, 5000])
def test_deep_nesting_is_refused(depth):
    assert "nest" in errors(document("<state>" * depth + "</state>" * depth))[0][1]


def test_the_command_writes_an_asset_or_nothing():
    outcome = tickwise("import", document('<state id="a"/><state id="b"/>'), "-o", "chart.yaml")
    assert outcome == (0, "Wrote chart.yaml: 2 states, 0 transitions; 0 warnings.\n", "")
    assert tickwise("check", "chart.yaml").status == 0
    bad = document('<state id="a">\n<invoke/></state>')
    outcome = tickwise("import", bad, "-o", "bad.yaml", "--json")
    assert (outcome.status, Path("bad.yaml").exists()) == (1, False)
    assert [each["location"]["line"] for each in outcome.json["diagnostics"]] == [3]
    assert outcome.err.startswith("chart.scxml:3:1: error[not-importable]: <invoke> cannot")
