"""What the compiler says of timing keys, tags and the functions that name states."""

import pytest

import tickwise as tw
from tests.compiler.kit import asset, errors, layer, pointed_at, report, table, tree, warnings

STATES = "states: {A: {tags: fast}, G: {states: {B: , C: }}}\n"


def with_transitions(*transitions, states=STATES, kind="machine"):
    return layer(states + "transitions:\n" + "".join(f"  - {{{t}}}\n" for t in transitions), kind)


@pytest.mark.parametrize(
    ("keys", "code", "text", "hint"),
    [
        ("for: 1s", "bad-transition", "for", 'add "when"'),
        ("buffer: 1s", "bad-transition", "buffer", 'add "on"'),
        ("carry: true", "bad-transition", "carry", 'add "after"'),
        ("when: seen, for: soon", "bad-duration", "soon", "$soon"),
        ("after: $reech", "unknown-name", "$reech", '"reach"'),
        ("after: $reach * 2", "bad-duration", "$reach", "context field"),
        ("when: seconds > 2min", "bad-syntax", "2min", "no unit"),
        ("when: in_state(Wall run)", "bad-syntax", "in_state", "in quotes"),
        ("when: C", "unknown-name", "C", "in_state(C)"),
        ("after: $seen", "bad-binding", "$seen", ""),
        ("when: has_tag(fats)", "unknown-tag", "fats", '"fast"'),
        ("when: in_state(mian.B)", "unknown-state", "mian.B", '"main.B"'),
        ("when: in_state(1)", "bad-type", "in_state(1)", "in_state(layer.State)"),
        ("when: seconds(G) > 1", "no-clock", "{", "a state above"),
        ("on: Damage, buffer: 1s, do: hp -= Damage.amount", "no-event", "buffer", "context field"),
        ("on: Damage, when: Damage.amount > 1, for: 1s", "no-event", "for", "context field"),
        ("timeout: 1s", "unknown-key", "timeout", '"after"'),
        ("guard: seen", "unknown-key", "guard", '"when"'),
        ("cond: seen", "unknown-key", "cond", '"when"'),
        ("target: C", "unknown-key", "target", '"to"'),
    ],
)
def test_a_mistake_in_a_transition(keys, code, text, hint):
    (error,) = report(with_transitions(f"from: A, to: B, {keys}")).errors
    assert (error.code, pointed_at(error)[: len(text)]) == (code, text)
    assert hint in error.hint


@pytest.mark.parametrize(
    ("keys", "code", "hint"),
    [
        ("timeout: 1s", "unknown-key", "{from: A, to: B, after: 2s}"),
        ("guard: seen", "unknown-key", '"require"'),
        ("cooldown: -1", "bad-duration", ""),
        ("tags: [a/b]", "bad-name", "rename"),
        ("enabled: false", "bad-initial", "enable one"),
    ],
)
def test_a_mistake_in_a_state(keys, code, hint):
    (error,) = report(layer(f"states: {{A: {{{keys}}}}}")).errors
    assert error.code == code
    assert hint in error.hint


@pytest.mark.parametrize("word", ["previous", "back", "history"])
def test_going_back_is_a_pop(word):
    (error,) = report(with_transitions(f"from: A, to: {word}")).errors
    assert '"pop: true"' in error.hint


def test_a_state_cannot_time_itself_before_it_is_entered_nor_another_layer():
    assert errors(tree("states: {A: {require: seconds(A) > 1}}")) == [("no-clock", "A")]
    other = "layers: {one: {states: {A: }}, two: {states: {B: {on_update: x = seconds(A)}}}}"
    assert errors(asset(other)) == [("no-clock", "A")]


def test_a_condition_of_the_same_name_wins():
    @tw.condition
    def has_tag(name: str = "") -> bool:
        return True

    compiled = table(with_transitions("from: A, to: B, when: has_tag(name='x')"), [has_tag])
    assert compiled.transitions[0].condition.use.logic.name == "has_tag"


def test_a_subtree_names_its_own_states_and_takes_durations_from_its_link():
    text = asset("""
        subtrees:
          rest:
            parameters: {time: 1.0}
            states: {Sit: {cooldown: $time, on_update: x = 1 if in_state(Sit) else 0}}
        layers:
          main:
            kind: tree
            states: {A: {link: rest}, B: {link: rest, config: {time: 2}}}
    """)
    sits = [state for state in table(text).states if state.name == "Sit"]
    assert [state.cooldown / 705_600_000 for state in sits] == [1, 2]
    tests = [next(iter(state.on_update[0].value.arguments)).test for state in sits]
    assert [test.spans for test in tests] == [((0, 1, 2),), ((0, 3, 4),)]


LOOP = ("from: A, to: B, on: hit", "from: B, to: C, when: seen")


@pytest.mark.parametrize("kind", ["machine", "tree"])
@pytest.mark.parametrize(
    ("back", "timeout", "warns"),
    [
        ("after: 1s", "after: 10s", True),
        ("on: hit", "when: seconds > 10", True),
        ("after: 1min", "after: $reach", True),
        ("after: 11s", "after: 10s", False),
        ("after: 1s, enabled: false", "after: 10s", False),
        ("after: 1s", "when: seconds(G) >= 10", False),
        ("after: 1s", "when: count > 0, for: 10s", False),
    ],
)
def test_a_timeout_that_the_group_keeps_resetting(kind, back, timeout, warns):
    text = with_transitions(
        *LOOP, f"from: C, to: B, {back}", f"from: G.*, to: A, {timeout}", kind=kind
    )
    found = tw.loads(text).warnings
    assert [each.code for each in found] == ["timeout-resets"] * warns
    assert all('"when: seconds(G) >= ' in each.hint for each in found)


@pytest.mark.parametrize(
    ("first", "second", "target"),
    [
        ("on: hit", "on: hit", "{cooldown: 1s}"),
        ("when: seen, for: 1s", "when: seen", ""),
        ("on: hit", "on: hit, buffer: 1s", ""),
        ("after: $reach", "after: 1s", ""),
    ],
)
@pytest.mark.parametrize("kind", ["machine", "tree"])
def test_a_transition_that_can_be_held_back_does_not_always_win(kind, first, second, target):
    ways = f"from: A, to: B, {first}", f"from: A, to: C, {second}"
    states = f"states: {{A: , B: {target}, C: , Off: {{enabled: false}}}}\n"
    assert warnings(with_transitions(*ways, states=states, kind=kind)) == []


def test_words_for_people_change_no_fingerprint():
    plain = tw.loads(layer("states: {A: }")).fingerprint
    assert tw.loads(layer("states: {A: {description: Hi, tags: [x]}}")).fingerprint == plain
    assert tw.loads(layer("states: {A: {cooldown: 1s}}")).fingerprint != plain


@pytest.mark.parametrize(
    ("keys", "hint"),
    [
        ("from: A, target: B", 'did you mean "to"?'),
        ("source: A, to: B", 'did you mean "from"?'),
        ("form: A, to: B", 'did you mean "from"?'),
        ("from: A, to: B, cooldown: 1s", "put it on the state that this transition enters"),
    ],
)
def test_a_wrong_key_is_one_error(keys, hint):
    layer = f"{{states: {{A: , B: }}, transitions: [{{{keys}}}]}}"
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(f"{{tickwise: 1, layers: {{main: {layer}}}}}")
    assert [(each.code, each.hint) for each in caught.value.diagnostics] == [("unknown-key", hint)]
