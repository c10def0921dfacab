"""The one namespace of a graph: its fields, the blocks that belong to it, and who writes what."""

from collections.abc import Collection
from dataclasses import replace

from tickwise.catalog.specs import BlockSpec, Logic, Need
from tickwise.compiler import variables
from tickwise.compiler.library import Library
from tickwise.compiler.problems import AlreadyReportedError, Names, Problems, Site
from tickwise.compiler.state_names import StateNames
from tickwise.compiler.tables import EVENT_PREFIX, Role, Variable
from tickwise.compiler.variables import describe
from tickwise.data.fields import BOOL

_ENDINGS = ("done", "finished", "complete", "end", "ended")


class Namespace:
    """Grows as the compiler meets declarations, logic and names."""

    def __init__(self, library: Library, problems: Problems) -> None:
        self.library = library
        self.problems = problems
        self.variables: dict[str, Variable] = {}
        self.operations: dict[str, BlockSpec] = {}
        # Where an asset declares each of its fields.
        self.sites: dict[str, Site] = {}
        # Where a layer first writes each context field.
        self.writers: dict[str, Site] = {}
        # Names whose declaration was refused. Using one is no further error.
        self.broken: set[str] = set()
        # Events that have no class, and all those that an `on` or an inbox waits for.
        self.plain_events: dict[str, BlockSpec] = {}
        self.awaited: dict[str, tuple[BlockSpec, Site]] = {}
        # In all the arrays that assets declare.
        self.array_elements = 0
        self.states = StateNames()
        self._blocks: set[type | None] = set()
        self._supplier: dict[str, BlockSpec] = {}
        self._stated_defaults: set[str] = set()
        self._lease_writers: dict[str, str] = {}

    @property
    def names(self) -> Collection[str]:
        """Every field that an expression could name."""
        return Names(self.sites, self._supplier, self.library.blocks_with_field)

    @property
    def signals(self) -> set[str]:
        return {name for name, each in self.variables.items() if each.role is Role.SIGNAL}

    def declare(self, variable: Variable, site: Site, has_default: bool) -> None:
        """Add a field of an asset. Assets declare before any class does."""
        name = variable.name
        old = self.variables.setdefault(name, variable)
        if old is variable:
            self.sites[name] = site
        elif (first := self.sites[name]).origin is site.origin:
            message = f'"{name}" is already {describe(old)}{first.place()}'
            hint = "intents, signals, context and parameters share one namespace: rename one"
            site.error("duplicate-name", message, hint)
            self.broken.add(name)
        elif not variables.agree(old, variable):
            message = (
                f'"{name}" is {describe(variable)} here, '
                f"but {describe(old)} in {first.origin.asset.name}"
            )
            site.error("manifest-conflict", message, variables.CONFLICT_HINT)
            self.broken.add(name)
        elif has_default and name not in self._stated_defaults and not old.required:
            self.variables[name] = replace(old, default=variable.default)
        if old is not variable and variable.aliases:
            aliases = (*variable.aliases, *old.aliases)
            self.variables[name] = replace(self.variables[name], aliases=aliases)
        if has_default:
            self._stated_defaults.add(name)

    def belongs(self, block: BlockSpec) -> bool:
        return block.cls in self._blocks

    def admit(self, block: BlockSpec, site: Site | None = None) -> None:
        """Make a block of intents, signals or context part of the graph."""
        if self.belongs(block):
            return
        self._blocks.add(block.cls)
        for field in block.fields:
            new = variables.variable_of(block, field)
            old = self.variables.setdefault(field.name, new)
            if not variables.agree(old, new):
                self._conflict(old, new, block, site)
            elif old is not new:
                self.variables[field.name] = self._with_default(variables.combine(old, new), new)
            self._supplier.setdefault(field.name, block)

    def mention(self, name: str, site: Site | None = None) -> None:
        """The asset names a field: bring in its classes, unless the graph has one already."""
        if name not in self._supplier:
            for block in self.library.blocks_with_field.get(name, ()):
                self.admit(block, site)

    def find(self, name: str, site: Site) -> Variable | None:
        if name not in self.variables:
            self.mention(name, site)
        if name in self.broken:
            raise site.consequence()
        variable = self.variables.get(name)
        return None if variable is None or variable.is_internal else variable

    def require(self, name: str, role: Role, site: Site) -> Variable:
        """The signal or the intent called `name`."""
        variable = self.find(name, site)
        if variable and variable.role is role:
            return variable
        if variable:
            message = f'"{name}" is {describe(variable)}, not {role.noun}'
            raise site.failure("wrong-role", message, f"name one of the graph's {role}s")
        hint = site.misspelling(name, self.names) or f'declare it under "{role}s"'
        if role is Role.SIGNAL and self.event(name):
            hint = f'that is an event: emit({name}) sends it, and "on: {name}" waits for it'
        if role is Role.SIGNAL:
            raise self.missing(site, "unknown-signal", "signal", name, hint)
        raise self.missing(site, "unknown-name", "intent", name, hint)

    def missing(
        self, site: Site, code: str, what: str, name: str, hint: str
    ) -> AlreadyReportedError:
        """Report an unknown name, unless the catalog or the reader had to leave it out."""
        refused = self.library.catalog.broken
        may_be_refused = name in refused or (refused and not hint.startswith("did you"))
        if may_be_refused or site.origin.may_have_lost(name):
            return site.consequence()
        return site.failure(code, f'no {what} "{name}"', hint)

    def event(self, name: str) -> BlockSpec | None:
        return self.library.events.get(name) or self.plain_events.get(name)

    def event_class(self, name: str, site: Site) -> BlockSpec:
        """The event called `name`, which is to carry a payload."""
        known = self.library.events
        if name not in known:
            hint = self.library.missing_class(name, "tw.Event", known, site)
            raise self.missing(site, "unknown-event", "event class", name, hint)
        return known[name]

    def add_plain_event(self, name: str, site: Site | None = None) -> BlockSpec:
        """The event called `name`, which has no payload if it has no class."""
        may_mean_class = name not in self.library.events and name[:1].isupper()
        if site and may_mean_class and (hint := site.misspelling(name, self.library.events)):
            site.warn("plain-event", f'"{name}" has no class, so it is a plain event', hint)
        return self.event(name) or self.plain_events.setdefault(name, BlockSpec(name, Need.EVENT))

    def trigger(self, name: str, site: Site) -> str:
        """The signal that is up when `name`, a signal or an event, happens."""
        if self.find(name, site) is None:
            if event := self.event(name):
                return self._receive(event, site)
            if hint := site.misspelling(name, Names(self.library.events, self.plain_events)):
                raise self.missing(site, "unknown-signal", "signal or event", name, hint)
            if name in _ENDINGS and not site.misspelling(name, self.names):
                hint = 'write "completed" for the end of the state, or declare it under "signals"'
                raise self.missing(site, "unknown-signal", "signal", name, hint)
        return self.require(name, Role.SIGNAL, site).name

    def take(self, logic: Logic, site: Site | None = None) -> None:
        """Admit the blocks that `logic` takes, and receive the events of its inboxes."""
        for _, block in variables.named_blocks(logic):
            self.admit(block, site)
        for wanted in logic.takes(Need.INBOX):
            assert wanted.block and site
            self._receive(wanted.block, site)

    def run(self, logic: Logic, producer: str, site: Site) -> None:
        """Record all that `logic` may write when `producer`, a layer, runs it."""
        for name in variables.written_fields(logic):
            self.produce(name, producer, site)
        for wanted in logic.takes(Need.OPERATION):
            if wanted.block and wanted.writes:
                self.operations[wanted.block.name] = wanted.block
        for wanted in logic.takes(Need.LEASE):
            if wanted.block and wanted.writes:
                self._claim(wanted.block, producer, site)

    def produce(self, name: str, producer: str, site: Site | Logic) -> None:
        variable = self.variables[name]
        if name in self.broken or producer in variable.producers:
            return
        if variable.role is Role.PARAMETER:
            message = f'{producer} writes "{name}", which is a parameter and never changes'
            hint = 'declare it under "context", or take its block without tw.Write'
            self._error(site, "read-only", message, hint)
            return
        if isinstance(site, Site):
            self.writers.setdefault(name, site)
        if variable.producers:
            message = f'"{name}" has two producers: {variable.producers[0]} and {producer}'
            self._error(site, "two-producers", message, variables.PRODUCER_HINT)
        self.variables[name] = replace(variable, producers=(*variable.producers, producer))

    def _receive(self, event: BlockSpec, site: Site) -> str:
        signal = EVENT_PREFIX + event.name
        self.variables.setdefault(signal, Variable(signal, Role.SIGNAL, BOOL, False))
        self.awaited.setdefault(signal, (event, site))
        return signal

    def _claim(self, lease: BlockSpec, producer: str, site: Site) -> None:
        first = self._lease_writers.setdefault(lease.name, producer)
        if first != producer:
            message = f"the lease {lease.name} is used by two layers: {first} and {producer}"
            hint = "claim it in one layer, and let the other read it through a condition"
            site.error("two-producers", message, hint)

    def _with_default(self, old: Variable, new: Variable) -> Variable:
        """An asset's default beats a class's, and among classes the first that is not zero."""
        if old.required or old.name in self._stated_defaults or old.default != old.type.zero:
            return old
        return replace(old, default=new.default)

    def _conflict(self, old: Variable, new: Variable, block: BlockSpec, site: Site | None) -> None:
        name = old.name
        if name in self.broken:
            return
        self.broken.add(name)
        declared = self.sites.get(name)
        where = "here" if declared else f"in class {self._supplier[name].name}"
        message = f'"{name}" is {describe(old)} {where}, but {describe(new)} in class {block.name}'
        hint = variables.CONFLICT_HINT
        if declared and old.role is new.role and new.type.is_float and isinstance(old.default, int):
            hint = f"write {float(old.default)} to make it a float"
        self._error(declared or site or block, "manifest-conflict", message, hint)

    def _error(self, where: Site | Logic | BlockSpec, code: str, message: str, hint: str) -> None:
        if isinstance(where, Site):
            where.error(code, message, hint)
        else:
            self.problems.error_in_code(code, message, hint, where)
