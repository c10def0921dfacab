"""A hint is right for the mistake at hand, and following it works."""

import sys

import pytest

import tickwise as tw
from tests.compiler.kit import LOGIC, Senses, asset, bright, layer, report, tree, warnings


@tw.condition
def danger(senses: Senses) -> float:
    return 1 / (1 + senses.light)


WITH_DANGER = [LOGIC, sys.modules[__name__]]


def guarded(condition):
    return layer(f'states: {{A: , B: }}\ntransitions: [{{from: A, to: B, when: "{condition}"}}]')


def hint(text, logic=WITH_DANGER):
    (error,) = report(text, logic).errors
    return error.hint


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("(count & 2) > 0", "write count // 2 % 2 * 2"),
        ("0 < (count & 1) < 2", "write count % 2"),
        ("(count | 2) > 0", "work with bits in logic, such as a @tw.condition"),
        ("(count + 1 >> 3) > 0", "write (count + 1) // 8"),
        ("count > 1 & hp > 2", 'write "and"'),
        ("hit | seen", 'write "or"'),
        ("~hit", 'write "not"'),
        ("hp => 3", "write >="),
        ("hp !== 3", "write !="),
        ("1 if hit else 2", "compare it, as in (1 if hit else 2) > 0"),
        ("pos.x > 0", "take an element, as in pos[0]"),
        ("chance(25)", "write 0.25 for 25%"),
        ("clamp(x, 1, 0) > 0", "write clamp(value, low, high)"),
        ("hit()", "that is a field: leave out the brackets"),
        ("bright(tag='!') and", "it is unfinished"),
        ("pos[x] > 0", "write int(x) or round(x)"),
    ],
)
def test_the_hint_for_a_condition(condition, advice):
    assert hint(guarded(condition)) == advice


@pytest.mark.parametrize("bits", ["count & 1", "count & 8", "count << 2", "count - 3 >> 1"])
def test_the_arithmetic_that_is_offered_for_bits_gives_the_same_value(bits):
    offered = hint(guarded(f"({bits}) > 0")).removeprefix("write ")
    world = tw.World()
    actors = world.add(tw.loads(layer(f"states: {{A: {{on_update: hp = {offered}}}}}"), LOGIC))
    counts = range(-20, 20)
    actors.spawn_many(len(counts), count=list(counts))
    world.tick()
    assert actors.context.hp.tolist() == [eval(bits, {"count": count}) for count in counts]


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("seen = 1", "write true or false"),
        ("hp == 1", "write = to assign"),
        ("hit = false", "signal(hit) raises it, and it goes down by itself"),
        ("Body.hp = 1", 'a field needs no prefix: write "hp"'),
        ("signal(Alarm)", 'that is an event: emit(Alarm) sends it, and "on: Alarm" waits for it'),
        ("friend = x", "give another ActorId, or 0 for nobody"),
    ],
)
def test_the_hint_for_a_statement(statement, advice):
    assert hint(layer(f"states: {{A: {{on_enter: {statement}}}}}")) == advice


def test_a_condition_that_returns_a_number_still_runs_with_a_warning():
    assert warnings(guarded("not danger()"), WITH_DANGER) == [("number-condition", "danger()")]


def test_a_field_that_has_the_name_of_a_clock():
    class Quest(tw.Context):
        progress: int = 0

    found = warnings(guarded("seconds > 1 or progress > 0.5"), [Quest])
    assert found == [("shadowed-field", "progress")]


def test_a_hint_does_not_say_that_there_are_none_of_what_is_there():
    linked = tree("states: {A: {link: other}}") + "  other: {kind: tree, states: {B: }}\n"
    assert hint(linked) == 'other is a layer: move it under "subtrees"'
    assert hint(layer("states: {A: {logic: run}}"), [bright]).startswith(
        "the logic has no @tw.state"
    )


FORGOTTEN = """
context: {mode: Mode.Fast}
events: [{event: Damage, intent: hurt, field: amount}]
layers:
  main:
    states: {A: {logic: walk}, B: {on_update: [Move.speed = light, hp += 1]}}
    transitions:
      - {from: A, to: B, on: Alarm, when: bright()}
      - {from: B, to: Nowhere}
"""


def test_forgetting_the_logic_is_one_error_beside_any_other_mistake():
    forgotten, other = report(asset(FORGOTTEN), None).errors
    assert forgotten.message == (
        'no enum "Mode", and 6 more unknown names: hurt, walk, Move, hp, Alarm, ...'
    )
    assert forgotten.hint == "no logic was given: pass its module as logic=, or with --logic"
    assert other.code == "unknown-state"


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("{type: 'int[0]'}", "an array has 1 to 65,536 elements"),
        ("{}", '"a" has no type'),
        ("1", '"a" is int, with no attributes'),
    ],
)
def test_a_mistake_that_no_logic_would_mend_is_not_put_down_to_forgetting_it(field, message):
    text = layer("states: {A: {logic: walk, on_enter: [a = a.x]}}", head=f"context: {{a: {field}}}")
    assert {each.message for each in report(text, None).errors} == {
        message,
        'no state logic "walk"',
    }


def test_forgetting_logic_that_only_declares_fields_is_one_error():
    (error,) = report(guarded(" + ".join("abcdefg") + " > 0"), None).errors
    assert error.message == 'no field or signal "a", and 6 more unknown names: b, c, d, e, f, ...'
    assert error.hint.startswith("no logic was given")


def test_a_few_misspelt_fields_are_each_reported_where_no_logic_is_needed():
    found = report(guarded("distanse + cuont > 0"), None).errors
    assert [each.hint for each in found] == ['did you mean "distance"?', 'did you mean "count"?']


@pytest.mark.parametrize("trigger", ['on: "event Alarm"', "when: event_Alarm"])
def test_an_asset_cannot_name_the_signal_that_stands_for_an_event(trigger):
    rows = f"[{{from: A, to: B, on: Alarm}}, {{from: B, to: A, {trigger}}}]"
    assert "event Alarm" not in hint(layer(f"states: {{A: , B: }}\ntransitions: {rows}"))


def test_the_manifest_lists_an_awaited_event_as_an_event():
    graph = tw.loads(layer("states: {A: , B: }\ntransitions: [{from: A, to: B, on: Alarm}]"), LOGIC)
    assert graph.manifests.intents["Alarm"].role == "event"
    assert "event Alarm" not in graph.manifests.intents


def test_a_machines_transition_that_would_stay_is_pointed_to_a_chart():
    text = "tickwise: 1\ncontext: {hp: 1}\nstates: {A: }\ntransitions: [{from: A, do: hp -= 1}]"
    with pytest.raises(tw.CompileError, match="kind: chart"):
        tw.loads(text)


def test_states_written_as_a_list_are_one_mistake():
    with pytest.raises(tw.CompileError) as raised:
        tw.loads("tickwise: 1\nstates: [A, B]\ntransitions: [{from: A, to: B, after: 1s}]")
    assert [each.code for each in raised.value.diagnostics] == ["wrong-shape"]


def test_a_python_file_is_not_read_as_an_asset():
    (problem,) = tw.check(__file__).diagnostics
    assert "--logic" in problem.hint


def test_a_parameter_called_dt_is_pointed_to_the_tick():
    @tw.state
    def fall(dt: float) -> None: ...

    with pytest.raises(tw.CompileError, match=r"read tick\.dt"):
        tw.load(fall)


class Seat(tw.Lease, slots=1): ...


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("states: {A: walk}", "{logic: walk}"),
        ("states: {A: {logic: walk, speed: 3}}", "config: {speed: ...}"),
        ("states: {A: {logic: walk(speed=3)}}", "its values under config"),
        ("states: {A: }\ntransitions: {from: '*', to: A}", '"any"'),
        ("states: {A: }\ntransitions: {from: A, to: A, on: done}", '"completed"'),
        ("states: {A: }\ntransitions: {from: A, to: A, when: Seat.held}", "@tw.condition"),
        ("states: {A: }\ntransitions: {from: A, to: A, when: 1 is None}", "== 0"),
        ("states: {A: }\ncontext: {bag: []}", "up_to"),
        ("states: {A: }\ncontext: {bag: [sword]}", "type: str, up_to"),
        ("states: {A: }\ncontext: {pos: 'Vec2(1, 2)'}", "type: Vec2"),
        ("states: {A: {on_enter: 'pos += Vec2(1, 2)'}}\ncontext: {pos: [0, 0]}", "type: Vec2"),
        ("states: {A: {on_enter: itms.pop()}}\ncontext: {items: {type: int, up_to: 2}}", '"items"'),
    ],
)
def test_a_first_guess_is_given_our_spelling(text, words):
    @tw.state
    def walk(speed: float = 1.0) -> None: ...

    with pytest.raises(tw.CompileError) as raised:
        tw.loads(f"tickwise: 1\n{text}", [walk, Seat])
    assert words in raised.value.diagnostics[0].hint
