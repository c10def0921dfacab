"""A script is compiled from its source only if that is the code that was imported."""

import pytest

import tickwise as tw
from tests.scripts.kit import MACHINE


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("assert a\n    await tw.wait(1)", "assert a\n    await tw.wait(2)"),
        ("await tw.wait(a)", "await tw.wait(b)"),
        ("if a: await tw.wait(1)", "if not a: await tw.wait(1)"),
        ("await tw.wait(a or b)", "await tw.wait(a and b)"),
        ("if a:\n        b = 2\n        a = 3", "if a:\n        b = 2\n    a = 3"),
    ],
)
def test_a_small_change_to_the_source_is_noticed(before, after, tmp_path):
    path = tmp_path / "boss.py"
    text = "import tickwise as tw\n@tw.state\nasync def main():\n    a, b = 1, 2\n    {}\n"
    path.write_text(text.format(after))
    exec(compile(text.format(before), str(path), "exec"), names := {})
    with pytest.raises(tw.CompileError, match="source of main has changed since it was imported"):
        tw.loads(MACHINE, logic=names)


def test_a_script_may_have_an_assert_that_pytest_has_rewritten():
    @tw.state
    async def main():
        for n in range(3):
            await tw.next_tick()
            assert n < 3 and all(each >= 0 for each in (n, 1)), "out of range"
        assert n == 2

    assert tw.loads(MACHINE, logic=[main])
