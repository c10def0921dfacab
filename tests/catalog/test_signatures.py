import dataclasses
import pickle
from enum import IntEnum
from pathlib import Path

import pytest

import tickwise as tw
from tickwise.catalog import block_spec, logic_spec

POSTPONED = "from __future__ import annotations\n"
both_ways = pytest.mark.parametrize("header", ["", POSTPONED], ids=["plain", "postponed"])


def taken(logic, role="update"):
    return [(each.need.value, each.writes) for each in logic.callback(role).requirements]


@both_ways
def test_parameters_become_requirements(module, header):
    source = """
    @tw.state
    def all_of_it(
        a: Senses, b: Cues, c: tw.Write[Body], d: Move, e: Notes, f: Map, g: Bench,
        h: tw.Tick, i: tw.Progress, j: tw.Random, k: tw.Outbox, m: tw.Me, *, n: float = 2,
    ): ...
    @tw.operator(claims="body", priority=2)
    def motor(move: Move, bench: Bench, cues: tw.Write[Cues], actor: tw.Actor): ...
    """
    catalog = tw.Catalog(module(source, header))
    assert taken(catalog.find("all_of_it")) == [
        ("intent", False), ("signals", False), ("context", True), ("operation", True),
        ("memory", True), ("shared", False), ("lease", True), ("tick", False), ("progress", True),
        ("random", True), ("outbox", True), ("me", False), ("config", False),
    ]  # fmt: skip
    motor = catalog.find("motor")
    assert taken(motor) == [
        ("operation", False),
        ("lease", False),
        ("signals", True),
        ("actor", False),
    ]
    assert (motor.claims, motor.priority, motor.is_fused) == (("body",), 2, False)


@both_ways
def test_fields_have_types_and_defaults(module, header):
    source = """
    class Rank(enum.IntEnum):
        LOW = 3
    class More(Body, save=False):
        LIMIT = 4
        x = 2
        hp: np.uint8 = 200
        foe: tw.ActorId
        rank: Rank
    """
    spec = block_spec(module(source, header).More)
    assert [(each.name, str(each.type), each.default) for each in spec.fields] == [
        ("x", "float", 2.0), ("mode", "Mode", 0), ("pos", "float[3]", (0.0, 0.0, 0.0)),
        ("hp", "uint8", 200), ("foe", "ActorId", 0), ("rank", "Rank", 3),
    ]  # fmt: skip
    assert (spec.save, spec.rewind) == (False, True)


@both_ways
def test_nested_config_is_flattened(module, header):
    source = """
    @dataclasses.dataclass(frozen=True, slots=True)
    class Aim:
        spread: float
        tries: tuple[int, ...] = (1, 2)
    @tw.state
    class Shoot:
        label: str
        first: Aim
        second: Aim = Aim(3)
        mode: Mode = Mode.ANGRY
    """
    made = module(source, header)
    logic = logic_spec(made.Shoot)
    assert [(each.name, each.required, each.default) for each in logic.config] == [
        ("label", True, None), ("first.spread", True, None), ("first.tries", False, (1, 2)),
        ("second.spread", False, 3.0), ("second.tries", False, (1, 2)),
        ("mode", False, made.Mode.ANGRY),
    ]  # fmt: skip
    assert logic.config_groups == (("first", made.Aim), ("second", made.Aim))


def test_local_classes_resolve_after_their_function_has_returned():
    def outer():
        class Gait(IntEnum):
            WALK = 0

        class Legs(tw.Context):
            gait: "Gait"

        def inner():
            @tw.state(name="stride")
            class Stride:
                class Step(tw.Memory):
                    gait: "Gait"

                def update(self, legs: "tw.Write[Legs]", step: "Step"): ...

            return Stride

        return inner()

    assert taken(logic_spec(outer())) == [("context", True), ("memory", True)]


def test_logic_needs_no_file_or_module():
    cell = (
        "import tickwise as tw\n@tw.state\ndef go(m: Move): ...\nclass Move(tw.Operation): v: int"
    )
    namespace = {"__name__": "notebook"}
    exec(compile(POSTPONED + cell, "<cell 1>", "exec"), namespace)
    assert taken(tw.Catalog(namespace).find("go")) == [("operation", True)]


def test_a_decorated_class_is_built_with_its_config():
    @tw.operator
    class Motor:
        gain: float
        drag: float = 0.5

        def update(self, tick: tw.Tick):
            return self.gain * self.drag

    assert Motor(gain=4).update(None) == 2
    assert [each.default for each in logic_spec(Motor(gain=4, drag=1)).config] == [4.0, 1.0]
    with pytest.raises(tw.UnknownNameError, match='did you mean "gain"'):
        Motor(gian=1)
    with pytest.raises(TypeError, match='"gain"'):
        Motor()


def test_only_an_operator_outside_the_step_may_hold_anything():
    @tw.operator
    @dataclasses.dataclass
    class Painter:
        canvas: list
        width: int = 2

        def update(self, actor: tw.Actor): ...

    @tw.operator
    class Fused:
        def __init__(self, held):
            self.held = held

        def update(self): ...

    painter = Painter([])
    assert [each.name for each in logic_spec(painter).config] == ["width"]
    assert len({logic_spec(painter), logic_spec(painter)}) == 1
    assert logic_spec(Fused((1, 2.5))).config[0].default == (1.0, 2.5)
    with pytest.raises(tw.CompileError, match='"held" of Fused cannot be of type list'):
        logic_spec(Fused([]))


def test_a_catalog_is_sorted_frozen_and_picklable(module):
    source = """
    @tw.task(aliases=["rest"])
    def zzz(): return tw.SUCCEEDED
    @tw.task
    def hum(): ...
    @tw.state
    def idle(): ...
    """
    made = module(source)
    catalog = tw.Catalog([made.zzz, None], made, tw.Catalog(made))
    assert (catalog.names(), catalog.diagnostics) == (("hum", "idle", "zzz"), ())
    assert catalog.names("state") == ("hum", "idle")
    assert catalog.names("task") == ("hum", "idle", "zzz")
    assert catalog.find("rest").target is made.zzz
    assert catalog.enums == (made.Mode,)
    assert {catalog, tw.Catalog(made), pickle.loads(pickle.dumps(catalog))} == {catalog}
    with pytest.raises(dataclasses.FrozenInstanceError):
        catalog.logic = ()


MISTAKES = [
    ("@tw.state\ndef f(speed=1.0): ...", "missing-annotation", "speed"),
    ("class B(tw.Context):\n  hp = 3", "missing-annotation", "hp"),
    ("@tw.adapter\ndef f(e: Damage): ...", "missing-annotation", "f"),
    ("@tw.state\ndef f(\n  a: Body,\n  b: 'Bdy'): ...", "unresolved-annotation", "b"),
    ("@tw.state\ndef f(items: list[int]): ...", "unsupported-type", "items"),
    ("@tw.state\ndef f(c: tw.Context): ...", "unsupported-type", "c"),
    ("@tw.state\nclass S:\n  def update(self, v: float): ...", "unsupported-type", "v"),
    ("class B(tw.Context):\n  name: bytes", "unsupported-type", "name"),
    ("class B(tw.Signals):\n  n: int", "unsupported-type", "n"),
    ("class B(tw.Context):\n  n: int = 0.5", "bad-default", "n"),
    ("class B(tw.Context):\n  n: np.int8 = 300", "bad-default", "n"),
    ("class B(tw.Context):\n  n: tw.Array[int]", "bad-default", "n"),
    ("@tw.state\ndef f(n: tuple[int, int] = (1,)): ...", "bad-default", "n"),
    ("class B(tw.Lease):\n  n: int", "bad-block", "n"),
    ("class B(tw.Lease, heartbeat='soon'): ...", "bad-block", "B"),
    ("class B(tw.Event):\n  sender: int", "bad-block", "sender"),
    ("class B(tw.Intent, tw.Memory): ...", "bad-block", "B"),
    ("@tw.state\nclass S(abc.ABC):\n  @abc.abstractmethod\n  def f(s): ...", "abstract-logic", "S"),
    ("@tw.state\nclass S:\n  def tick(self): ...", "bad-callback", "S"),
    ("@tw.task\ndef f(): yield", "bad-callback", "f"),
    ("@tw.state\ndef f(*blocks: Body): ...", "bad-signature", "blocks"),
    ("@tw.state\nclass S:\n  def update(body: Body): ...", "bad-signature", "update"),
    ("@tw.derived\ndef f(body: Body): ...", "bad-signature", "f"),
    ("@tw.reducer\ndef f(a: int, b: float) -> int: ...", "bad-signature", "b"),
    ("@tw.adapter\ndef f(e: Damage, k: float) -> float: ...", "bad-signature", "k"),
    ("@tw.state\ndef f(actor: tw.Actor): ...", "forbidden-parameter", "actor"),
    ("@tw.state\ndef f(why: tw.Exit): ...", "forbidden-parameter", "why"),
    ("@tw.state\ndef f(s: tw.Write[Senses]): ...", "forbidden-parameter", "s"),
    ("@tw.evaluator\ndef f(p: tw.Progress): ...", "forbidden-parameter", "p"),
    ("@tw.operator\ndef f(m: tw.Write[Move]): ...", "forbidden-parameter", "m"),
    ("@tw.operator(batch=True)\ndef f(o: tw.Outbox): ...", "forbidden-parameter", "o"),
    ("@tw.condition\ndef f(r: tw.Random): ...", "impure-condition", "r"),
    ("@tw.condition\ndef f(b: tw.Write[Body]): ...", "impure-condition", "b"),
    ("@tw.state\ndef f(): ...\n@tw.task(aliases='f')\ndef g(): ...", "duplicate-logic", "g"),
    ("Old = Move\nclass Move(tw.Operation): ...", "duplicate-block", "Move"),
]


@pytest.mark.parametrize(("source", "code", "text"), MISTAKES)
def test_a_mistake_is_pointed_at(module, pointed, source, code, text):
    assert pointed(tw.Catalog(module(source)).diagnostics) == [(code, text)]


def test_all_problems_are_collected_and_the_rest_is_kept(module, pointed):
    made = module(
        "@tw.state\ndef bad(a, b: dict): ...\n@tw.state\ndef good(): ...\ndef bare(): ..."
    )
    catalog = tw.Catalog(made, made.bare)
    assert pointed(catalog.diagnostics) == [
        ("missing-annotation", "a"), ("unsupported-type", "b"), ("not-logic", "bare"),
    ]  # fmt: skip
    assert (catalog.names(), catalog.broken) == (("good",), {"bad"})


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: tw.state("walk"), 'name="walk"'),
        (lambda: tw.state(alias="a"), 'did you mean "aliases"'),
        (lambda: tw.operator(priority="high")(lambda: None), "priority"),
        (lambda: tw.task(tw.state(lambda: None)), "already the state"),
    ],
)
def test_a_misused_decorator_says_so(misuse, words):
    with pytest.raises(tw.TickwiseError, match=words):
        misuse()


@pytest.mark.parametrize(
    ("state", "kind"),
    [
        ("{logic: rest}", "state"),
        ("{tasks: [rest]}", "task"),
        ("{require: rest}", "condition"),
        ("{require: rest()}", "condition"),
    ],
)
def test_a_forgotten_decorator_is_named(module, state, kind):
    text = f"tickwise: 1\nlayers: {{main: {{kind: tree, states: {{A: {state}}}}}}}"
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(text, logic=module("def rest(body: Body): ..."))
    (found,) = caught.value.diagnostics
    assert found.hint == f"rest is in the logic, but has no decorator: put @tw.{kind} above it"


@pytest.mark.parametrize("name", ["guard_logic", "game/guard_logic.py", Path("guard_logic.py")])
def test_a_name_given_as_logic_is_the_only_error(name):
    text = "tickwise: 1\nlayers: {main: {states: {A: {logic: rest, on_enter: x = 1}}}}"
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(text, logic=name)
    (found,) = caught.value.diagnostics
    assert (found.code, found.hint) == (
        "not-logic",
        "import guard_logic, and pass the module itself",
    )


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("aim: tuple[float, float]", "tw.array([0.0, 0.0])"),
        ("cards: list", "tw.up_to(16)"),
        ("cards: tw.List[int]", "tw.up_to(16)"),
        ("cards: int = tw.up_to(3)", "tw.List[int]"),
        ("cards: tw.List[tw.List[int]] = tw.up_to(3)", "a list or an array holds numbers"),
        ("map: tw.Array[int] = tw.array([[0, 0]])", "in a tw.Shared block"),
        ("target: tw.ActorId = None", "0 is nobody"),
    ],
)
def test_a_usual_guess_at_a_field_gets_the_way_to_write_it(module, field, words):
    (found,) = tw.Catalog(module(f"class Guess(tw.Context):\n  {field}")).diagnostics
    assert words in found.hint


def test_a_field_of_pygames_vector_gets_the_name_of_ours(module):
    # The newest Python, which also runs these tests, may have no pygame yet.
    pytest.importorskip("pygame")
    text = "import pygame\nclass Guess(tw.Context):\n  pos: pygame.Vector2"
    (found,) = tw.Catalog(module(text)).diagnostics
    assert "use tw.Vec2" in found.hint
