"""The JSON of XState machines."""

import json

from fuzz import mutations, scxml
from tests.interchange.machines import Machines
from tests.interchange.test_xstate import DOOR

mutate = mutations.of_json()


def seeds() -> list[bytes]:
    small = [made.machine for made in map(Machines, range(40)) if len(made.states) < 9]
    return [json.dumps(each).encode() for each in (DOOR, *small)]


def read(data: bytes) -> None:
    scxml.read(data, "input.json")
