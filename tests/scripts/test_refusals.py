"""What cannot be compiled gets a diagnostic at its line, with the way out."""

import linecache

import pytest

import tickwise as tw
from tests.scripts.kit import MACHINE, module_of

HEAD = """\
import asyncio, time, random
def plain():
    return 1
async def helper(n=0):
    await tw.next_tick()
async def echo():
    await again()
async def again():
    await echo()
@tw.state
async def main(senses: Senses, hits: tw.Inbox[Hit], out: tw.Outbox):
"""
CASES = [
    ("x = plain()\nawait helper()\nprint(x)", "bad-local", "x", "annotate it, as in x: float"),
    ("x = [1]\nawait helper()\nprint(x)", "bad-local", "x", "x: tw.List[int] = tw.up_to(8)"),
    ("x = None\nif senses.distance: x = 1\nawait helper()\nprint(x)", "bad-local", "x", "annotate"),
    ("x: tw.List[int] = tw.up_to(plain())", "bad-local", "x: tw.List", "up_to(8)"),
    ("print(plain(), await helper())", "bad-local", "plain()", "annotated local"),
    ("for x in {1, 2}:\n    await helper()", "bad-local", "{1, 2}", "go over a range"),
    ("for x in hits:\n    await helper()", "bad-local", "hits", "tw.receive"),
    ("await echo()", "bad-await", "await echo()", "write a loop"),
    ("await asyncio.sleep(1)", "bad-await", "await asyncio.sleep(1)", "await tw.wait(seconds)"),
    ("await asyncio.gather(helper())", "bad-await", "await asyncio.gather", "a script awaits"),
    ("await plain()", "bad-await", "await plain()", "without `await`"),
    ("await tw.next_tick", "bad-await", "await tw.next_tick", "tw.next_tick()"),
    ("try: pass\nfinally: await helper()", "bad-await", "await helper()", "after the `try`"),
    ("try: await helper()\nexcept OSError: pass", "bad-await", "await helper()", "outside it"),
    ("with open('x'):\n    await helper()", "bad-await", "open('x')", "try/finally"),
    ("print([await helper() for _ in (1, 2)])", "bad-await", "[await", "line of its own"),
    ("await tw.until(senses.distance < 3)", "bad-await", "senses", "lambda: senses.distance < 3"),
    ("await tw.until(senses.distance)", "bad-await", "senses", "lambda: senses.distance"),
    ("await tw.receive(Hit())", "bad-await", "Hit()", "tw.receive(Hit)"),
    ("await helper(*[1])", "bad-await", "helper(", "list each argument"),
    ("async for x in plain(): pass", "bad-await", "async for", "plain `for`"),
    ("async for n in tw.every(3, 0.5): pass", "bad-call", "0.5", "times=3"),
    ("await tw.every(1)", "bad-await", "await", "async for n in tw.every"),
    ("for n in tw.every(1): pass", "missing-await", "tw.every", "async for n in tw.every"),
    ("await tw.during(1)", "bad-await", "await", "async for dt in tw.during"),
    ("for dt in tw.during(1): pass", "missing-await", "tw.during", "async for dt in tw.during"),
    ("await tw.wait('1s')", "bad-call", "'1s'", "write 0.5 for 500ms"),
    ("with tw.move_on_after('1s'):\n    await helper()", "bad-call", "'1s'", "write 0.5"),
    (
        "x: tw.List[int] = tw.up_to(2)\nx = [1]\nawait helper()\nprint(x)",
        "bad-local",
        "x = [1]",
        "change its items instead",
    ),
    ("await tw.wait()", "bad-call", "tw.wait()", "it is wait(seconds)"),
    ("await helper(m=1)", "bad-call", "helper(m=1)", "it is helper(n)"),
    ("tw.wait(1)", "missing-await", "tw.wait(1)", "write await tw.wait(...)"),
    ("x = helper()", "missing-await", "helper()", "write await helper(...)"),
    ("tw.move_on_after(1)", "missing-await", "tw.move_on_after(1)", "write with tw.move_on"),
    ("yield", "bad-async", "yield", "await tw.next_tick()"),
    ("time.sleep(1)", "bad-async", "time.sleep(1)", "await tw.wait(seconds)"),
    ("try: await helper()\nfinally: return", "bad-async", "return", "after the `try`"),
    ("async def inner(): pass", "bad-async", "async def inner", "move it out"),
    ("with tw.move_on_after(1) as t:\n    print(t)", "bad-async", "t)", "pass that on"),
    ("await helper()\nreturn True", "bad-return", "return True", "tw.FAILED or nothing"),
    ("await helper()\nsenses.distance = 1", "read-only-write", "senses.distance", "only the game"),
    ("await tw.wait(senses.distanse)", "undeclared-field", "senses.distanse", '"distance"'),
    ("await tw.sleep(1)", "bad-await", "await tw.sleep(1)", "a script awaits tw.wait"),
]


def errors_of(logic):
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(MACHINE, logic=logic)
    return [each for each in caught.value.diagnostics if each.severity == "error"]


@pytest.mark.parametrize(("body", "code", "marked", "hint"), CASES)
def test_a_mistake_is_reported_where_it_stands(body, code, marked, hint, tmp_path):
    source = HEAD + "".join(f"    {line}\n" for line in body.splitlines())
    (error,) = errors_of(module_of(source, tmp_path))
    assert error.code == code
    assert error.excerpt[error.location.column - 1 :].startswith(marked)
    assert hint in error.hint


def test_recursion_names_the_chain(tmp_path):
    (error,) = errors_of(module_of(HEAD + "    await echo()", tmp_path))
    assert error.message == "a script cannot use recursion: main -> echo -> again -> echo"


def test_too_many_awaits_or_helpers_are_refused(tmp_path):
    (error,) = errors_of(module_of(HEAD + "    await tw.next_tick()\n" * 1001, tmp_path))
    assert (error.code, error.location.line) == ("too-large", 1019)
    chain = "".join(f"async def h{n}():\n    await h{n + 1}()\n" for n in range(40))
    (error,) = errors_of(module_of(f"{chain}{HEAD}    await h0()", tmp_path))
    assert (error.code, error.excerpt) == ("too-large", "    await h32()")


def test_a_forgotten_async_is_reported(tmp_path):
    (error,) = errors_of(module_of("@tw.state\ndef main():\n    tw.wait(1)", tmp_path))
    assert error.hint == "write await tw.wait(...) in an `async def`"
    (error,) = errors_of(
        module_of(HEAD.replace("async def main", "def main") + "    helper()", tmp_path)
    )
    assert error.hint == "write await helper(...) in an `async def`"


@pytest.mark.parametrize(
    "source",
    [
        "@tw.condition\nasync def main(): pass",
        "@tw.state\ndef main(): yield",
        "@tw.state\nclass main:\n    async def enter(self): pass",
    ],
)
def test_only_an_update_of_a_state_or_a_task_can_wait(source, tmp_path):
    assert [each.code for each in errors_of(module_of(source, tmp_path))] == ["bad-callback"]


def test_what_helpers_reach_is_checked_too(tmp_path):
    source = """
    import random
    async def dither():
        await tw.wait(random.random())
    @tw.state
    async def main():
        await dither()
    """
    (warning,) = tw.loads(MACHINE, logic=module_of(source, tmp_path)).warnings
    assert warning.message.endswith("main -> dither -> random.random")
    assert warning.location.line == 11


SOURCE = "import tickwise as tw\n@tw.state\nasync def main():\n    await tw.wait(1)\n"


def compiled(file, **names):
    exec(compile(SOURCE, file, "exec"), names)
    return names


def test_missing_source_says_how_to_include_it():
    (error,) = errors_of(compiled("game/boss.py", __package__="game"))
    assert (error.code, error.location.line) == ("no-source", 2)
    assert "--add-data game/boss.py:game" in error.hint


def test_a_frozen_game_finds_the_source_beside_its_module(tmp_path):
    (tmp_path / "boss.py").write_text(SOURCE)
    assert tw.loads(MACHINE, logic=compiled("gone/boss.py", __file__=str(tmp_path / "boss.pyc")))


def test_a_notebooks_cell_is_source_enough(monkeypatch):
    cell = SOURCE + "await something()\n"
    entry = len(cell), None, cell.splitlines(True), "<cell 3>"
    monkeypatch.setitem(linecache.cache, "<cell 3>", entry)
    assert tw.loads(MACHINE, logic=compiled("<cell 3>"))


def test_source_that_has_changed_since_the_import_is_never_compiled(tmp_path):
    path = tmp_path / "boss.py"
    path.write_text(SOURCE)
    used, unused = compiled(str(path)), compiled(str(path))
    tw.loads(MACHINE, logic=used)
    path.write_text(SOURCE.replace("wait(1)", "wait(20)"))
    linecache.checkcache()
    assert tw.loads(MACHINE.replace("Boss", "Again"), logic=used)
    (error,) = errors_of(unused)
    assert error.message == "the source of main has changed since it was imported"
