"""The diagnostics that can only be found when a graph is added to a world."""

import inspect

import pytest

import tickwise as tw
from tests.compiler import kit


def refusal(graph, engine="python", **options):
    with pytest.raises(tw.CompileError) as caught:
        world = tw.World(engine=engine)
        world.add(graph, **options).spawn()
        world.tick()
    (error,) = caught.value.diagnostics
    return error.code, error.location.file, error.location.line


def test_an_asset_of_subtrees_alone_cannot_run():
    graph = tw.loads(kit.asset("subtrees: {rest: {states: {A: }}}"), file="library.yaml")
    assert refusal(graph) == ("no-layers", "library.yaml", 0)


def test_an_operation_with_no_consumer():
    graph = tw.loads(kit.layer("states: {A: {logic: walk}}"), kit.LOGIC)
    line = inspect.getsourcelines(kit.Move)[1]
    assert refusal(graph) == ("unconsumed-operation", kit.__file__, line)


def test_state_logic_is_not_an_operator():
    graph, line = tw.loads(kit.layer("states: {A: }")), kit.charge.__code__.co_firstlineno
    assert refusal(graph, operators=[kit.charge]) == ("not-operator", kit.__file__, line)


def test_logic_that_numba_cannot_compile():
    @tw.state
    def muse() -> None:
        ascii(1)

    graph = tw.loads(kit.layer("states: {A: {logic: muse}}"), muse)
    assert refusal(graph, "native") == ("not-native", __file__, muse.__code__.co_firstlineno + 2)
