import pytest

import tickwise as tw
from tickwise.catalog import purity_diagnostics

HELPERS = """
LOG = []
TABLE = np.zeros(3)
COUNT = 0
class Tally:
    total = 0
def push(target, amount=1): target.x += amount
def relay(*, thing): push(thing)
def clear(values): values[0] = 0
def stamp(): return time.time()
def outer(): return stamp()
def norm(values): return math.sqrt(sum(each * each for each in values))
"""
TAKES = "body: Body, move: Move, senses: Senses, notes: Notes, stops: Map, tick: tw.Tick"
TAKES += ", out: tw.Outbox, dice: tw.Random, bench: Bench"


@pytest.fixture
def check(module):
    def diagnose(source):
        catalog = tw.Catalog(module(HELPERS + source))
        assert not catalog.diagnostics
        return [each for logic in catalog for each in purity_diagnostics(logic)]

    return diagnose


def state(body):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    return f"@tw.state\nclass S:\n  gain: float = 1\n  def update(self, {TAKES}):{lines}"


@pytest.mark.parametrize(
    ("body", "code", "text"),
    [
        ("body.x = 1", "read-only-write", "body.x"),
        ("notes.at.x = 1", "immutable-value", "notes.at.x"),
        ("notes.path[0].y += 1", "immutable-value", "notes.path[0].y"),
        ("notes.word = notes.word + '!'", "immutable-value", "notes.word"),
        ("notes.word += '!'", "immutable-value", "notes.word += '!'"),
        ("notes.at = notes.at.normalize()", "unknown-attribute", "notes.at.normalize"),
        ("notes.path.sort()", "unknown-attribute", "notes.path.sort"),
        ("stops.open.append(1)", "read-only-write", "stops.open.append"),
        ("é = 'é'; senses.distance -= 1", "read-only-write", "senses.distance"),
        ("body.pos[1] += 2", "read-only-write", "body.pos[1]"),
        ("p = stops.stops\nfor i in range(3):\n  p[i] = 0", "read-only-write", "p[i]"),
        ("notes.count, body.x = 1, 2", "read-only-write", "body.x"),
        ("relay(thing=body)", "read-only-write", "target.x"),
        ("push(body, 1 if tick.dt else 2)", "read-only-write", "target.x"),
        ("clear(body.pos)", "read-only-write", "values[0]"),
        ("def inner(): body.x = 1\ninner()", "read-only-write", "body.x"),
        ("try: 1 / tick.dt\nexcept Exception: body.x = 0", "read-only-write", "body.x"),
        ("tick.dt = 0", "read-only-write", "tick.dt"),
        ("notes.cuont = 1", "undeclared-field", "notes.cuont"),
        ("move.speed = tick.delta", "undeclared-field", "tick.delta"),
        ("move.speed = self.gian", "undeclared-field", "self.gian"),
        ("move.speed = sum([body.y for _ in range(2)])", "undeclared-field", "body.y"),
        ("move.speed *= 2", "operation-read", "move.speed"),
        ("notes.count = int(move.aim[0])", "operation-read", "move.aim[0]"),
        ("notes.count = int(move.aim[1:][0])", "operation-read", "move.aim[1:]"),
        ("body.pos[:2] = 0, -1", "read-only-write", "body.pos[:2]"),
        ("push(body, -1 if tick.dt and tick.number else 2)", "read-only-write", "target.x"),
        ("notes.count = dice.randint(True)", "bad-call", "dice.randint(True)"),
        ("out.emit('')", "bad-call", "out.emit('')"),
        ("lost = not bench.claim()", "constant-test", "not bench.claim()"),
        ("self.gain = 2", "config-write", "self.gain"),
        ("if body.mode is Mode.CALM: return", "enum-identity", "body.mode is Mode.CALM"),
        (
            "move.speed = np.exp(math.hypot(body.x, 1))",
            "engines-differ",
            "np.exp(math.hypot(body.x, 1))",
        ),
        ("move.speed = np.linalg.norm(np.ones(2))", "engines-differ", "np.linalg.norm(np.ones(2))"),
        ("move.speed = outer()", "reaches-clock", "time"),
        ("move.speed = datetime.datetime.now().second", "reaches-clock", "datetime"),
        ("move.speed = random.random()", "reaches-random", "random"),
        ("move.speed = np.random.rand()", "reaches-random", "np"),
        ("open('log')", "reaches-io", "open"),
        ("os.path.exists('log')", "reaches-io", "os"),
        ("import pygame", "reaches-engine", "import pygame"),
        ("LOG.append(1)", "mutable-global", "LOG"),
        ("global COUNT\nCOUNT += 1", "mutable-global", "COUNT"),
        ("TABLE[0] = 1", "mutable-global", "TABLE[0]"),
        ("Tally.total += 1", "mutable-global", "Tally.total"),
        ("return 1 + tick.dt", "ignored-return", "return 1 + tick.dt"),
        ("return tw.SUCCESS", "unknown-attribute", "tw.SUCCESS"),
        ("if body.mode == Mode.ANGY: return", "unknown-attribute", "Mode.ANGY"),
        ("print(tw.Exit.DONE)", "unknown-attribute", "tw.Exit.DONE"),
        ("out.emit(Damage(amuont=1))", "undeclared-field", "Damage(amuont=1)"),
        ("out.emit(Damage(1, 2))", "bad-call", "Damage(1, 2)"),
        ("out.send(Damage(1))", "bad-call", "out.send(Damage(1))"),
        ("out.emit(Damage)", "bad-call", "out.emit(Damage)"),
        ("out.broadcast('alarm')", "bad-call", "out.broadcast('alarm')"),
        ("notes.count = dice.randint(6)", "bad-call", "dice.randint(6)"),
        ("bench.claim(place=1)", "bad-call", "bench.claim(place=1)"),
    ],
)
def test_an_impurity_is_pointed_at(check, pointed, body, code, text):
    assert pointed(check(state(body))) == [(code, text)]


@pytest.mark.parametrize(
    "body",
    [
        "move.speed = norm(body.pos) * self.gain + TABLE[1] + math.pi + len(os.sep)",
        "print(body.x, tick.seconds)",
        "return tw.Result.RUNNING if tw.Exit.STOPPED in tw.Exit.__members__ else tw.FAILED",
        "out.send(to=1, event=Damage(amount=dice.uniform()))\nbench.claim(priority=2)",
        "out.emit(Damage(*[1]))\nout.emit([Damage(k) for k in (1, 2)][0])",
        "out.emit([Damage(1), *[]][0])\nnotes.count = dice.randint([1, 2, 3][0], len({}))",
        "out.emit((lambda: Damage(body.x))())",
        "for i in range(len(move.aim)):\n  move.aim[i] = body.pos[i]",
        "body = notes\nbody.count += 1",
        "chosen = body if tick.dt else notes\nif not tick.dt: chosen.count = 1",
        "for body in (notes,):\n  body.count = 1",
        "move.speed = sum([body.count for body in (notes,)]) + body.x",
        "move.speed = (lambda body: body.count)(notes)",
        "def swap():\n  nonlocal body\n  body = notes\nswap()\nbody.count = 1",
        "x = body.x\nx += 1\nmove.speed = x.real",
        "copy = list(body.pos)\nclear(copy)",
        "body, notes = notes, body\nbody.count = int(notes.x)",
        "if body.mode == Mode.CALM and 0 < body.x < 2: notes.count += 1",
        "match body.mode:\n  case Mode.CALM: move.speed = 1\n  case _: notes.count = 2",
        "while notes.count < 3:\n  notes.count += 1\nelse:\n  print(f'{body.x:.1f}')",
    ],
)
def test_valid_code_is_left_alone(check, body):
    assert check(state(body)) == []


@pytest.mark.parametrize(
    "loop",
    ["sum(x for x in move.aim)", "any(x > body.x for x in move.aim)", "[x for x in move.aim]"],
)
def test_a_comprehension_over_an_operation_reads_it(check, loop):
    assert [each.code for each in check(state(f"print({loop})"))] == ["operation-read"]


def test_a_message_shows_the_chain(check):
    written, reached = check(state("relay(thing=body)\nouter()"))
    assert written.message.endswith("(through S.update -> relay -> push)")
    assert written.hint == "declare it as body: tw.Write[Body]"
    assert reached.message.endswith("S.update -> outer -> stamp -> time.time")
    assert (written.severity, reached.severity) == ("error", "warning")


def test_operators_outside_the_step_may_touch_the_world_but_not_read_only_blocks(check, pointed):
    source = """
@tw.operator
class Each:
    def update(self, actor: tw.Actor, move: Move):
        self.last = stamp() + move.speed
        LOG.append(actor.owner)
@tw.operator(batch=True)
def columns(body: Body):
    body.x[1:] = random.random()
@tw.evaluator
def grab(bench: Bench):
    if bench.is_free(0): bench.claim(0)
"""
    assert pointed(check(source)) == [
        ("read-only-write", "body.x[1:]"),
        ("read-only-write", "bench.claim"),
    ]


def test_a_helper_in_another_module_is_followed(module, check, pointed):
    other = module("def nudge(thing): thing.x += 1").__name__
    source = f"import {other}\n" + state(f"{other}.nudge(body)")
    assert pointed(check(source)) == [("read-only-write", "thing.x")]


def test_recursion_is_a_warning(check, pointed):
    source = "def count(n): return n and 1 + count(n - 1)\n" + state("move.speed = count(3)")
    assert pointed(check(source)) == [("engines-differ", "count(n - 1)")]


def test_a_world_refuses_an_operator_that_writes_what_it_may_only_read(module):
    made = module("@tw.operator\ndef drift(body: Body): body.x += 1")
    graph = tw.loads("tickwise: 1\nname: Rock\nlayers: {main: {states: {Still: }}}")
    with pytest.raises(tw.CompileError, match="read-only-write"):
        tw.World().add(graph, operators=[made.drift])


def test_methods_are_followed_and_a_misspelt_one_is_noticed(check, pointed):
    source = """
@tw.state
class S:
    def enter(self, body: Body): self.extra(body)
    def extra(self, given): given.x = 1
    def udpate(self): ...
"""
    assert pointed(check(source)) == [
        ("read-only-write", "given.x"),
        ("misspelt-callback", "udpate"),
    ]


@pytest.mark.parametrize(
    ("kind", "body", "code"),
    [
        ("task", "return True", "bad-return"),
        ("task", "return 1", "bad-return"),
        ("task", "return -1", "bad-return"),
        ("task", "if body.x: return 'success'", "bad-return"),
        ("task", "return body.x > 1", "bad-return"),
        ("task", "return not body.x", "bad-return"),
        ("task", "return tw.Exit.COMPLETED", "bad-return"),
        ("derived", "return body.x * 2", "bad-return"),
        ("derived", "return body.x", "bad-return"),
        ("state", "return 'Chase'", "ignored-return"),
        ("evaluator", "return tw.SUCCEEDED", "ignored-return"),
        ("operator", "return body.x + 1", "ignored-return"),
    ],
)
def test_a_wrong_return_is_pointed_at(check, kind, body, code):
    (found,) = check(f"@tw.{kind}\ndef f(body: tw.Write[Body]):\n  print()\n  {body}")
    assert (found.code, found.excerpt.strip()) == (code, body)


def test_a_condition_that_forgets_to_return_is_an_error(check, pointed):
    source = "@tw.condition\ndef far(body: Body): body.x > 1"
    assert pointed(check(source)) == [("bad-return", "far")]


def test_only_an_exit_may_not_return_a_result(check):
    methods = "".join(f"\n  def {role}(self): return tw.FAILED" for role in ("enter", "exit"))
    (found,) = check(f"@tw.task\nclass T:{methods}")
    assert (found.code, found.severity) == ("ignored-return", "warning")
    assert "`exit`" in found.message


def test_right_returns_are_left_alone(check):
    source = """
def verdict(is_done): return tw.SUCCEEDED if is_done else None
def as_result(function):
    @functools.wraps(function)
    def wrapper(body): return verdict(function(body))
    return wrapper
@tw.task
def helped(body: Body): return verdict(body.x > 1)
@tw.task
def chosen(body: Body): return (tw.FAILED, tw.Result.SUCCEEDED)[body.x > 1]
@tw.task
def nested(body: Body):
    def is_far(): return body.x > 1
    if is_far(): return tw.SUCCEEDED
@tw.task
@as_result
def wrapped(body: Body): return body.x > 1
@tw.condition
def unwritten(body: Body): raise NotImplementedError
@tw.condition
def sometimes(body: Body):
    if body.x: return True
@tw.operator
class Motor:
    def wants(self, body: Body): return body.x > 1
    def update(self): return
    def check(self): return "no"
"""
    assert check(source) == []


@pytest.mark.parametrize(
    ("name", "hint"),
    [("SUCCESS", 'did you mean "SUCCEEDED"?'), ("RUNNING", "a task returns nothing while it runs")],
)
def test_a_result_from_another_library_gets_a_hint(check, name, hint):
    assert [each.hint for each in check(f"@tw.task\ndef f(): return tw.{name}")] == [hint]


def test_a_random_choice_gets_the_way_to_write_it(check):
    (found,) = check(state("notes.count = dice.choice((1, 2))"))
    assert found.hint == "write options[dice.randint(0, len(options) - 1)]"
