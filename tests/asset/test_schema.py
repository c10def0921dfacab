import pytest
from jsonschema import Draft7Validator

from tests.asset.support import GUARD, LIVED_IN
from tickwise.asset import PRESETS, Document, json_schema, reader
from tickwise.asset.nodes import parse, to_data
from tickwise.asset.source import Source

SCHEMA = json_schema()


def is_valid(text):
    return Draft7Validator(SCHEMA).is_valid(to_data(parse(Source(text))))


def test_real_assets_are_valid():
    Draft7Validator.check_schema(SCHEMA)
    for text in (GUARD, LIVED_IN, *(Document.preset(name).text for name in PRESETS)):
        assert is_valid(text)


def test_the_schema_has_exactly_the_keys_of_the_reader():
    of_one_layer = [key for key in reader.LAYER.keys if key != "id"]
    *others, layout = reader.GRAPH.keys
    assert list(SCHEMA["properties"]) == [*others, *of_one_layer, layout]
    for name in ("layer", "subtree", "state", "transition", "task", "rule", "route", "field"):
        form = reader.DECLARATION if name == "field" else getattr(reader, name.upper())
        definition = SCHEMA["definitions"][name]
        assert list(definition["properties"]) == list(form.keys)
        assert definition.get("required", []) == list(form.required)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tickwise: 1", "tickwise: 2"),
        ("logic: slow", "logc: slow"),
        ("to: Stunned, ", ""),
        ("after: 1s", "after: soon"),
        ("[0.4, 0.8]", "[0.4, 1.8]"),
        ("when: distance < 2}", "when: {either: [a]}}"),
        ("  weapon:", "  weapon:\n    kind: bush"),
    ],
)
def test_mistakes_are_invalid(old, new):
    assert not is_valid(GUARD.replace(old, new))
