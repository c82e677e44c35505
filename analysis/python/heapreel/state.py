"""One state of the heap, as columns over the memory that the C++ library holds it in."""

import json
from dataclasses import dataclass

import pyarrow as pa

from heapreel._arrow import to_array
from heapreel._native import Reply
from heapreel.answer import Caveat, caveats_from


@dataclass(frozen=True, repr=False)
class State:
    """Its arrays keep that memory alive, so they stay good after their input is closed."""

    name: str | None
    """Such as `after:7`. None for a heap dump."""
    objects: pa.Table
    """`id`, `address`, `class_id` and `length`, with a row for each object, in order of address."""
    references: pa.ListArray
    """For each row of `objects`, the rows that its slots refer to; null for an empty slot.

    `references.offsets` and `references.values` are the graph in compressed rows.
    """
    caveats: tuple[Caveat, ...]

    def __repr__(self) -> str:
        slots = len(self.references.values)
        return f"<State {self.name or 'of a dump'}: {self.objects.num_rows:,} objects, {slots:,} slots>"


def state_from(reply: Reply) -> State:
    columns = {column.name: to_array(column) for column in reply.columns}
    offsets, slots = columns.pop("first_slot"), columns.pop("slots")
    # Arrow's offsets are signed, so those of a state with 2^31 slots must be widened.
    references = (
        pa.ListArray.from_arrays(offsets.view(pa.int32()), slots)
        if len(slots) < 2**31
        else pa.LargeListArray.from_arrays(offsets.cast(pa.int64()), slots)
    )
    name = json.loads(reply.json)["summary"]["state"]
    return State(name, pa.table(columns), references, caveats_from(reply))
