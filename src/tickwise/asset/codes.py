"""The codes of the errors that reading a file can report."""

from types import MappingProxyType

CODES = MappingProxyType(
    {
        "unreadable-file": "The file is missing, is a folder, or may not be read.",
        "bad-encoding": "The file is not text in UTF-8, UTF-16 or UTF-32.",
        "yaml-syntax": "The text is not YAML or JSON, or it uses a tag or a second document.",
        "too-large": "The file is past a limit on size, nesting or the expansion of aliases.",
        "unknown-version": "The key `tickwise` is missing, or is not a version that can be read.",
        "unknown-key": "A key has no meaning at this place.",
        "duplicate-key": "A mapping has the same key twice.",
        "missing-key": "A required key is left out.",
        "wrong-shape": "A value is of the wrong kind, such as a list where a name belongs.",
    }
)
