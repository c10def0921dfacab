"""The format of a table of other actors: for each, its id, its position and the other fields."""

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import ACTOR_ID
from tickwise.layout.cells import WORD, Cell, Record
from tickwise.layout.row import Layout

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


def searched_around(layout: Layout) -> list[BlockSpec]:
    """The blocks that these actors search, and in whose space they have a position of their own."""
    return [
        block
        for block, is_searched in layout.others.items()
        if is_searched and (cell := layout.cells.get(block.position))
        if any(field.name == block.position and field.type == cell.type for field in block.fields)
    ]
