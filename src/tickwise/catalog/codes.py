"""The codes of the diagnostics that concern Python logic rather than the asset."""

from types import MappingProxyType

ERRORS = MappingProxyType(
    {
        "import-failed": "The command line could not import a module of logic.",
        "not-logic": "An object given as logic is not a module, a block or decorated logic.",
        "duplicate-logic": "Two pieces of logic have the same name or alias.",
        "duplicate-block": "Two operations, events, leases or shared blocks have the same name.",
        "abstract-logic": "A decorated class has abstract methods or is a protocol.",
        "bad-callback": "A callback is missing, or is not a plain function or method.",
        "missing-annotation": "A parameter, field or result has no type annotation.",
        "unresolved-annotation": "An annotation names something that is not defined.",
        "unsupported-type": "A parameter, field or config value has a type that cannot be stored.",
        "bad-default": "A default does not fit the type of its field or config value.",
        "bad-block": "A block has a wrong base class, option or field name.",
        "bad-signature": "A callback lacks a parameter that its kind needs, or has *args.",
        "forbidden-parameter": "A callback takes something that its kind of logic cannot have.",
        "impure-condition": "A condition takes something that it could change.",
        "read-only-write": "A callback writes to something that it may only read.",
        "undeclared-field": "A callback uses a field that its block does not declare.",
        "operation-read": "Logic in a layer reads an operation, which only operators may do.",
        "config-write": "A callback assigns to `self` or to its config, which is frozen.",
        "unknown-attribute": "A callback names something that Tickwise or an enum does not have.",
        "bad-call": "A callback gives an event, or a parameter's method, the wrong arguments.",
        "bad-return": "A callback does not return what its kind of logic must.",
    }
)

WARNINGS = MappingProxyType(
    {
        "reaches-engine": "Pure logic reaches a game engine.",
        "reaches-io": "Pure logic reaches files, the network or the operating system.",
        "reaches-clock": "Pure logic reaches the wall clock.",
        "reaches-random": "Pure logic reaches random numbers that do not come from `tw.Random`.",
        "mutable-global": "Pure logic reaches a global or a closure's variable that can change.",
        "enum-identity": "An enum field is compared with `is`, which is never true.",
        "engines-differ": "Logic uses arithmetic whose result is not the same on both engines.",
        "misspelt-callback": "A method that nothing calls is named almost like a callback.",
        "ignored-return": "A callback returns a value that nothing uses.",
    }
)

CODES = MappingProxyType(ERRORS | WARNINGS)
