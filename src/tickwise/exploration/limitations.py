"""What a search of one actor cannot cover, and what it takes for granted."""

from collections.abc import Iterable, Iterator

from tickwise.catalog import purity_diagnostics
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Logic, Need
from tickwise.compiler.builtin_tasks import is_builtin
from tickwise.compiler.tables import Role
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
from tickwise.data.diagnostics import counted
from tickwise.data.errors import RuleError
from tickwise.data.packed import VEC2, VEC3
from tickwise.exploration.letters import ACTOR
from tickwise.exploration.question import Question, input_types
from tickwise.exploration.reads import Reads
from tickwise.exploration.report import Gaps
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault

_IMPURE = ("reaches-", "mutable-global", "checks-off")
# What a situation leaves out, by the parameter through which logic gets at it.
_COUNTERS = (
    (Need.TICK, "number", "tick.number"),
    (Need.OPERATION, "sequence", "an operation's sequence"),
    *((need, "sender", "an event's sender") for need in (Need.INBOX, Need.EVENT)),
    *((need, "sequence", "an event's sequence") for need in (Need.INBOX, Need.EVENT)),
)
_MOST_NAMED = 8


def note_limitations(question: Question, reads: Reads, layout: Layout, gaps: Gaps) -> None:
    """Those that can be told before the search."""
    for logic in dict.fromkeys(use.logic for use in reads.uses if not is_builtin(use.logic)):
        _note_logic(logic, gaps)
    for key in reads.of:
        if isinstance(key, str) and key.endswith((".sender", ".sequence")):
            block, _, name = key.rpartition(".")
            events = (each for each in layout.messages.received if each.name == block)
            if any(name not in [field.name for field in each.fields] for each in events):
                gaps.sampled(f"{key} was not varied", "put what matters in a field of the event")
    if layout.others:
        gaps.sampled(
            "the graph looks at other actors, and there were none",
            "let the game tell it what matters of them through intents",
        )
    if layout.leases:
        gaps.sampled(
            f"no other actor competed for {_listed(lease.name for lease in layout.leases)}",
            "test leases with several actors, as tickwise.testing.sweep does",
        )
    known = {each.name for each in (question.graph, *question.spawned)}
    if missing := {name or "?" for name, _ in layout.usage.spawns} - known:
        what = "a population by a name that varies" if "?" in missing else _listed(sorted(missing))
        gaps.sampled(
            f"the logic spawns {what}, and no tick that spawns an unknown one was followed",
            "write the name out, and give its asset with --spawned",
        )
    for logic in question.left_out:
        names = Usage().add_uses([Use(logic)]).produced & reads.of.keys()
        if logic.takes(Need.ACTOR) and "context" in Reach.of(logic).names:
            names |= layout.named(Role.CONTEXT).keys() & reads.of.keys()
        if names := names - question.ranges.keys():
            gaps.sampled(
                f"the operator {logic.name} cannot run in a search, and may set {_listed(names)}",
                f"state the values of each, as in --range {min(names)}=...",
            )
        if names := Usage().add_uses([Use(logic)]).raised & reads.of.keys() & question.never:
            gaps.sampled(
                f"the operator {logic.name} cannot run in a search, and may raise {_listed(names)}",
                f"leave out --never {min(names)}",
            )


def is_missing_population(fault: Fault) -> bool:
    return isinstance(fault.error, RuleError) and ': no population "' in fault.message


def assumptions(question: Question, reads: Reads, layout: Layout) -> Iterator[str]:
    rate = f"{question.rate.hz:g} ticks a second"
    yield f"one actor at {rate}; other actors count only as the input that they give it"
    context = layout.named(Role.CONTEXT).keys() & reads.of.keys()
    if fixed := [name for name in context if reads.is_fixed(name)]:
        yield f"the game leaves these as they began, unless --range varies them: {_listed(fixed)}"
    if own := context - question.ranges.keys() - set(fixed):
        yield f"only the graph writes these, unless --range varies them: {_listed(own)}"
    if layout.id:
        yield f"the actor's id is {ACTOR}"
    types = input_types(layout)
    given = (types.keys() & reads.of.keys()) - context - question.ranges.keys()
    if any(types[name].is_float or types[name] in (VEC2, VEC3) for name in given):
        yield "no input is NaN or infinite"
    if parameters := layout.named(Role.PARAMETER).keys() & reads.of.keys():
        yield f"these parameters have their defaults, or what --set gave: {_listed(parameters)}"
    operators = (use.logic for use in question.layout.operators)
    if unused := [each.name for each in operators if each not in reads.operators]:
        yield f"these operators, which were not run, do not fault: {_listed(unused)}"
    if question.ranges:
        yield f"these stay in their stated ranges: {_listed(question.ranges)}"
    if question.never:
        yield f"the game never gives {_listed(question.never)}"
    if question.events_per_tick is not None:
        yield f"the game sends at most {counted(question.events_per_tick, 'event')} in a tick"
    elif layout.messages.received:
        yield "the game never sends more events in a tick than the actor has room for"
    yield from (f"`{rule.text}` holds before every tick" for rule in question.assume)


def _note_logic(logic: Logic, gaps: Gaps) -> None:
    for each in purity_diagnostics(logic):
        if each.code.startswith(_IMPURE):
            gaps.sampled(each.message, "keep all that it depends on in blocks")
    names = Reach.of(logic).names
    for need, name, what in _COUNTERS:
        taken = [wanted.block for wanted in logic.takes(need)]
        if need is Need.OPERATION:
            taken = [each for each in taken if each and each.discrete and logic.kind == "operator"]
        if taken and (name in names or "getattr" in names):
            gaps.sampled(
                f"the logic {logic.name} may read {what}, which is no part of a situation",
                "keep what it needs in a field",
            )


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:_MOST_NAMED]) + ", ..." * (len(ordered) > _MOST_NAMED)
