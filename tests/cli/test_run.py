import pytest

from tests.cli.support import GUARD, tickwise, write

TIMELINE = [(31, "Alert.Investigate"), (31, "Swing.Step1"), (61, "Ready"), (91, "Stunned")]
SCRIPTS = {
    "list.yaml": "- {tick: 31, distance: 15.5, attack: true}\n- {time: 1.5s, signals: hit}",
    "groups.yaml": "- {tick: 91, hit: 1}\n- {time: .5, intents: {distance: 15}, signals: attack}",
    "keyed.yaml": "31: {distance: 15.5, signals: [attack]}\n1.5s: {hit: yes}",
    "plain.csv": "tick,distance,attack,hit\n31,15.5,1,\n91,,0,x\n",
    "excel.csv": "\ufeffRun;;\r\n\r\nTime; Distance;Signals\r\n0,5;15,5;attack\r\n1,5;;hit\r\n;;",
    "wide.tsv": "tick\tdistance\tattack\thit\n31.0\t15\tTRUE\t\n91\t\t\tTRUE".encode("utf-16"),
}
CART = """\
tickwise: 1
name: Cart
parameters: {limit: {type: int}}
intents: {load: 0.0}
signals: [bump]
events: [{event: Cargo, intent: load}]
layers:
  main:
    states: {Rolling: {logic: roll}}
    transitions: [{from: Rolling, to: Rolling, on: bump}]
"""
CART_LOGIC = """\
import tickwise as tw
class Cargo(tw.Event):
    weight: float
class Load(tw.Intent):
    load: float
class Roll(tw.Operation):
    by: int
class Fly(tw.Operation):
    by: int
class Trip(tw.Context):
    far: int
    carried: float
@tw.state
def roll(roll: Roll): roll.by = 2
@tw.operator
def wings(fly: Fly, trip: tw.Write[Trip]): trip.far = -1
@tw.operator
def wheels(roll: Roll, load: Load, trip: tw.Write[Trip]):
    print("rolling")
    trip.far += roll.by
    trip.carried += load.load / (10 - trip.far)
@tw.operator
def sprite(roll: Roll, actor: tw.Actor): actor.owner.x += roll.by
"""


@pytest.fixture
def cart():
    return write("cart.yaml", CART), "--logic", write("cart.py", CART_LOGIC), "--set", "limit=3"


def switches(done):
    return [(each["tick"], each["to"]) for each in done.json["timeline"] if each["tick"]]


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_form_of_script_gives_the_same_timeline(name):
    script = write(name, SCRIPTS[name])
    assert (
        switches(tickwise("run", *GUARD, "--script", script, "--ticks", 100, "--json")) == TIMELINE
    )


def test_the_timeline_reads_as_a_table():
    assert tickwise("run", *GUARD, "--ticks", 120).out.splitlines()[:-1] == [
        "Guard: 1 actor at 60 Hz on the python engine, with motor",
        "",
        "tick    time  layer       state",
        "   0  0.000s  locomotion  Calm.Idle",
        "   0  0.000s  weapon      Ready",
        "  60  1.000s  locomotion  Calm.Idle -> Calm.Patrol",
        "",
        "After 120 ticks (2.000s)",
        "  locomotion  Calm.Patrol",
        "  weapon      Ready",
        "  x           1.5",
    ]


def test_both_engines_agree_on_a_crowd_with_one_actor_singled_out():
    script = write("one.yaml", "- {tick: 5, actor: 7, hit: true}")
    arguments = ["--script", script, "--ticks", 9, "--actors", 1500, "--follow", 7, "--json"]
    python, native = (
        tickwise("run", *GUARD, *arguments, "--engine", e) for e in ("python", "native")
    )
    assert switches(python) == [(5, "Stunned")]
    assert python.json["counts"]["locomotion"] == {"Calm.Idle": 1499, "Stunned": 1}
    assert native.json == python.json | {"engine": "native"}


def test_it_uses_the_operators_that_fit_and_delivers_events(cart):
    script = write("s.yaml", "- {tick: 2, events: {Cargo: {weight: 3}}, bump: true}")
    done = tickwise("run", *cart, "--ticks", 3, "--script", script, "--json")
    assert (done.json["operators"], done.json["context"]) == (
        ["wheels"],
        {"carried": 0.5, "far": 6},
    )
    assert switches(done) == [(2, "Rolling")]
    assert "operator sprite is left out: it uses actor.owner" in done.err


def test_a_fault_ends_the_run_at_the_line_of_logic(cart):
    done = tickwise("run", *cart, "--ticks", 50, "--json")
    assert (done.status, done.json["ticks"], done.json["faults"][0]["tick"]) == (1, 5, 5)
    assert "cart.py:21, in wheels" in done.err
    assert "Traceback" not in done.err


@pytest.mark.parametrize(
    ("name", "script", "start", "words"),
    [
        ("s.yaml", "- {tick: 1, distnce: 1}", "1:13", 'did you mean "distance"'),
        ("s.yaml", "- {tick: 0}", "1:10", "the first tick is number 1"),
        ("s.yaml", "- {distance: 1}", "1:3", '"tick" or a "time"'),
        ("s.yaml", "- {time: -1s}", "1:10", "negative"),
        ("s.yaml", "- {tick: 1, actor: 1}", "1:20", "--actors is 1"),
        ("s.yaml", "- {tick: 1, signals: [distance]}", "1:23", 'no signal "distance"'),
        ("s.csv", "tick,distance\n1,near", "2:3", "expected float"),
        ("s.csv", "tick,distance\n1,2,5", "2:5", "in no column"),
        ("s.csv", "tick;distance\n1;1,500", "2:3", "two ways"),
        ("s.csv", "tick,hit,hit\n", "1:10", "two columns"),
        ("s.csv", "frame,hit\n1,1", "1:1", '"tick" or "time"'),
    ],
)
def test_a_mistake_in_a_script_is_pointed_at_before_any_tick(name, script, start, words):
    status, out, err = tickwise("run", *GUARD, "--script", write(name, script))
    assert (status, out) == (1, "")
    assert err.startswith(f"{name}:{start}: error[bad-script]")
    assert words in err


def test_a_spreadsheet_error_is_not_taken_for_a_comment():
    script = write("s.csv", "tick,hit\n# A comment.\n#N/A,1")
    status, _, err = tickwise("run", *GUARD, "--script", script)
    assert status == 1
    assert err.startswith('s.csv:3:1: error[wrong-shape]: "tick" must be a whole number')


def test_an_empty_script_is_refused():
    status, _, err = tickwise("run", *GUARD, "--script", write("s.yaml", ""))
    assert status == 1
    assert "the script is empty" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "--set limit="),
        (["--set", "limt=1"], 'did you mean "limit"'),
        (["--set", "limit=0.5"], "expected int"),
        (["--hz", "nan"], "hz"),
        (["--ticks", "-1"], "--ticks"),
        (["--follow", "1"], "--follow"),
    ],
)
def test_a_wrong_call_exits_with_2(cart, arguments, words):
    status, out, err = tickwise("run", *cart[:3], *arguments)
    assert (status, out) == (2, "")
    assert words in err
