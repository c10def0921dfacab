"""The codes of the diagnostics that controllers and imports add to those of any file."""

from types import MappingProxyType

CODES = MappingProxyType(
    {
        "animator-bad-value": "A value in a controller is out of range, or conflicts with another.",
        "animator-bad-name": "A name in a controller is empty, is reserved, or holds a dot.",
        "animator-bad-condition": "A controller's `when` is not a comparison of parameters.",
        "animator-bad-transition": "A transition cannot be taken, or has a key of no use there.",
        "animator-unknown-name": "A controller has no such parameter, clip, state or layer.",
        "animator-wrong-type": "A controller's parameter is of a type that does not fit its use.",
        "animator-uneven-blend": "A blend tree has no children, or two in one place (warning).",
        "unknown-clip-length": "A clip has no length, so it counts as one second (warning).",
        "not-importable": "`tickwise import` could not convert the file.",
        "not-imported": "Something in an imported file could not be carried over (warning).",
    }
)
