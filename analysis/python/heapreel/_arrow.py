"""Wraps the C++ module's columns as Arrow arrays, without a copy."""

from collections.abc import Sequence

import pyarrow as pa

from heapreel._native import Column

_FLAT_TYPES = {
    "null": pa.null(),
    "boolean": pa.bool_(),
    "int32": pa.int32(),
    "int64": pa.int64(),
    "uint32": pa.uint32(),
    "uint64": pa.uint64(),
    "real": pa.float64(),
}


def to_table(columns: Sequence[Column]) -> pa.Table:
    return pa.table([to_array(column) for column in columns], names=[column.name for column in columns])


def to_array(column: Column) -> pa.Array:
    buffers = [None if buffer is None else pa.py_buffer(buffer) for buffer in column.buffers]
    children = [to_array(child) for child in column.children]
    match column.type:
        case "text":
            return _as_text(pa.Array.from_buffers(pa.large_binary(), column.length, buffers))
        case "name":
            indices = pa.Array.from_buffers(pa.int32(), column.length, buffers)
            return pa.DictionaryArray.from_arrays(indices, children[0].cast(pa.string()))
        case "list":
            kind = pa.large_list(children[0].type)
        case "record":
            fields = zip(column.children, children, strict=True)
            kind = pa.struct([(child.name, array.type) for child, array in fields])
        case flat:
            kind = _FLAT_TYPES[flat]
    return pa.Array.from_buffers(kind, column.length, buffers, children=children or None)


def _as_text(array: pa.Array) -> pa.Array:
    """Bytes that are not UTF-8, as a damaged dump may have them, become U+FFFD."""
    try:
        return array.cast(pa.large_string())
    except pa.ArrowInvalid:
        texts = [None if text is None else text.decode(errors="replace") for text in array.to_pylist()]
        return pa.array(texts, pa.large_string())
