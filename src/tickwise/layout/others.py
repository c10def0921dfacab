"""The format of a table of other actors: for each, its id, its position and the other fields."""

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import ACTOR_ID
from tickwise.layout.cells import WORD, Cell, Record

# No field can have this name.
ID = "_id"


def other_record(block: BlockSpec) -> Record:
    """The id is the first word, and a position follows it."""
    record = Record(start=WORD)
    record.cells[ID] = Cell(ID, ACTOR_ID, 0, 0)
    for field in sorted(block.fields, key=lambda field: field.name != block.position):
        record.add(field.name, field.type, field.default)
        if field.name == block.position:
            record.pack()
    record.pack()
    return record


def dimensions(block: BlockSpec) -> int:
    """Of its position, or 0 if it has none."""
    return sum(field.type.size // WORD for field in block.fields if field.name == block.position)
