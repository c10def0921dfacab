"""Gives the parameters of a linked tree their values: constants, or fields of the host."""

from contextlib import suppress

from tickwise.asset.model import Declaration
from tickwise.compiler import config, declarations
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.outline import Mount, Node, Outline
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.state_names import StateRef
from tickwise.compiler.tables import Role, Variable
from tickwise.compiler.terms import Read

Arguments = dict[str, Operand | None]


def scopes_of(outline: Outline, namespace: Namespace) -> dict[Mount, Scope]:
    """The scope of the layer's own tree and of each that is mounted in it."""
    tree, own = outline.tree, outline.mounts[-1]
    producer, home = f"layer {tree.layer.name}", StateRef(namespace.states.numbers[tree.id])
    # A subtree that nothing links to is still checked, with parameters of unknown value.
    unknown: Arguments = {
        name: Operand(Read(name, text=name), variable.type) if variable else None
        for name, variable in _parameters(tree.layer.parameters, tree.site, namespace).items()
    }
    scopes = {own: Scope(namespace, producer, unknown, home=home)}
    # The values that links gave to the parameters of a whole asset, which all its trees see.
    asset_wide: dict[Mount, Arguments] = {own: {}}
    for node in outline.nodes:
        if inner := node.mounted:
            of_asset, of_tree = _arguments(node, inner, scopes[node.mount])
            asset_wide[inner] = of_asset if inner.enters_another_asset else asset_wide[node.mount]
            given, inside = asset_wide[inner] | of_tree, StateRef(home.layer, inner.link)
            scopes[inner] = Scope(namespace, producer, given, home=inside)
    return scopes


def _arguments(link: Node, inner: Mount, host: Scope) -> tuple[Arguments, Arguments]:
    """What `link` gives to the parameters of the linked asset, and to those of the tree."""
    tree, namespace = inner.tree, host.namespace
    given = config.flatten(link.state.config, link.site.at("config"))
    own = _parameters(tree.layer.parameters, tree.site, namespace)
    offered = tree.origin.asset.parameters if inner.enters_another_asset else []
    known = [*own, *(written.name for written in offered)]
    required = [name for name, variable in own.items() if variable and variable.required]
    config.check_keys(tree.title, given, known, required, link.site.at("link"))
    supplied = [written for written in offered if written.name in given.keys() - own.keys()]
    of_asset = _parameters(supplied, tree.origin.site(), namespace)
    return (
        {name: _value(variable, given[name], host) for name, variable in of_asset.items()},
        {name: _value(variable, given.get(name), host) for name, variable in own.items()},
    )


def _parameters(
    written: list[Declaration], holder: Site, namespace: Namespace
) -> dict[str, Variable | None]:
    found: dict[str, Variable | None] = {}
    for declaration in written:
        name = declaration.name
        found[name] = None
        with suppress(AlreadyReportedError):
            site = holder.within(declaration, "parameters", name)
            found[name] = declarations.variable(declaration, Role.PARAMETER, site, namespace)
    return found


def _value(parameter: Variable | None, given: config.Given | None, host: Scope) -> Operand | None:
    if parameter is None or (given is None and parameter.required):
        return None
    kind, what = parameter.type, f'"{parameter.name}"'
    if given is None:
        return Operand.constant(parameter.default, kind)
    with suppress(AlreadyReportedError):
        if config.is_binding(given.value):
            return config.binding(given.value, kind, what, given.site, host)
        return Operand.constant(config.constant(given.value, kind, what, given.site, host), kind)
    return None
