"""The native call of an operator that has a precompiled form."""

from dataclasses import replace
from typing import NamedTuple

from tickwise.catalog.specs import Need, Requirement
from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import Assign, Block, Do, If, call
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.lowering.statements import invoke
from tickwise.codegen.names import INDEX
from tickwise.compiler.terms import Use
from tickwise.data.fields import FLOAT, INT


class Keys(NamedTuple):
    """The arrays that the runtime binds.

    `places` has each row's place in `given`, which becomes 0 once the row has used it. A row with
    a negative one is left to CPython.
    """

    handle: str
    results: str
    given: str
    places: str


def keys_of(operator: int) -> Keys:
    return Keys(*(f"operator_{operator}_{name}" for name in Keys._fields))


def call_operator(lowering: Lowering, number: int) -> Block:
    logic, keys, array = (
        lowering.layout.operators[number].logic,
        keys_of(number),
        lowering.workspace.array,
    )
    precompiled, update = logic.precompiled, logic.callback("update")
    assert precompiled
    assert update
    place = array(keys.places, INT)[INDEX]
    own = {
        "handle": array(keys.handle, INT),
        "results": array(keys.results, FLOAT),
        "given": array(keys.given, FLOAT),
        "place": place,
    }
    requirements = (
        *(Requirement(name, Need.VALUE) for name in own),
        *(each for each in update.requirements if each.need is not Need.ACTOR),
    )
    caller = replace(
        update, function=precompiled.caller, requirements=requirements, is_method=False
    )
    use = Use(replace(logic, target=precompiled.caller, callbacks=(caller,), config=()), ())
    given = {(Need.VALUE, name): value for name, value in own.items()}
    leave = Do(call(primitives.fail, ir.Const("the row is left to CPython", "HELD")))
    return [
        If(place < 0, [leave], is_rare=True),
        *invoke(lowering, Scope(), use, "update", "", given),
        If(place.ne(0), [Assign(place, 0)], is_rare=True),
    ]
