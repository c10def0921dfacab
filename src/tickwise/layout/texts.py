"""Whether a graph has any text in its data. One that has none is spared all that text costs."""

from itertools import chain

from tickwise.data.packed import has_text
from tickwise.layout.row import Layout


def holds_text(layout: Layout) -> bool:
    blocks = chain(layout.operations, layout.shared, layout.messages.events)
    fields = [field for block in blocks for field in block.fields]
    fields += (field for form in layout.messages.spawns for field in form.fields)
    kinds = chain((cell.type for cell in layout.record.cells.values()), (f.type for f in fields))
    return any(kind.is_packed and has_text(kind) for kind in kinds)
