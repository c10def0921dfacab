"""Decides which of the catalog's blocks and derived functions belong to a graph."""

from graphlib import CycleError, TopologicalSorter

from tickwise.catalog.specs import Logic, Need
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.terms import Use
from tickwise.compiler.variables import named_blocks, read_fields, written_fields


def admit_the_rest(namespace: Namespace) -> tuple[Use, ...]:
    """Add what belongs although no state uses it. Returns the derived functions in order."""
    catalog = namespace.library.catalog
    # A block that nothing takes can only have been written for an asset's expressions. That
    # cannot be known while some logic is refused.
    taken = {block.cls for logic in catalog for _, block in named_blocks(logic)}
    # Looking for a sheep does not make one a sheep.
    taken |= {w.block.cls for logic in catalog for w in logic.takes(Need.OTHERS) if w.block}
    for block in () if catalog.broken else namespace.library.named_blocks:
        if block.cls not in taken:
            namespace.admit(block)
    for operator in consumers(namespace):
        for wanted, block in named_blocks(operator):
            if wanted.need is Need.CONTEXT:
                namespace.admit(block)
    for name, site in namespace.sites.items():
        namespace.mention(name, site)
    return _in_order(_admit_derived(namespace), namespace)


def consumers(namespace: Namespace) -> list[Logic]:
    """The catalog's operators that read one of the graph's operations."""

    def consumes(operator: Logic) -> bool:
        blocks = (wanted.block for wanted in operator.takes(Need.OPERATION))
        return any(block and block.name in namespace.operations for block in blocks)

    return list(filter(consumes, namespace.library.catalog.of_kind("operator")))


def _admit_derived(namespace: Namespace) -> list[Logic]:
    waiting = list(namespace.library.catalog.of_kind("derived"))
    admitted: list[Logic] = []
    while ready := [logic for logic in waiting if _is_wanted(logic, namespace)]:
        for logic in ready:
            waiting.remove(logic)
            namespace.take(logic)
            for name in written_fields(logic):
                namespace.produce(name, f"derived {logic.name}", namespace.writers.get(name, logic))
        admitted += ready
    return admitted


def _is_wanted(derived: Logic, namespace: Namespace) -> bool:
    """Whether the graph has one of its outputs or inputs, or an operator may bring an input."""
    inputs = [block for wanted, block in named_blocks(derived) if not wanted.writes]
    operators = namespace.library.catalog.of_kind("operator")
    brought = {block for operator in operators for _, block in named_blocks(operator)}
    return (
        not inputs
        or any(name in namespace.variables for name in written_fields(derived))
        or any(namespace.belongs(block) or block in brought for block in inputs)
    )


def _in_order(derived: list[Logic], namespace: Namespace) -> tuple[Use, ...]:
    by_name = {logic.name: logic for logic in sorted(derived, key=lambda logic: logic.name)}
    maker = {field: name for name, logic in by_name.items() for field in written_fields(logic)}
    needs = {
        name: [maker[field] for field in read_fields(logic) if field in maker]
        for name, logic in by_name.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        cycle: list[str] = error.args[1]
        message = "these derived functions need each other's results: " + " -> ".join(cycle)
        hint = "let a state or an operator keep one of the values from the last tick"
        namespace.problems.error_in_code("derived-cycle", message, hint, by_name[cycle[0]])
        return ()
    ordered = (by_name[name] for name in order)
    return tuple(Use(each, tuple((f.name, f.default) for f in each.config)) for each in ordered)
