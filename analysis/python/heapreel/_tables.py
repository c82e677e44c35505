"""The tables of raw data, and how they are written as Parquet. All of it runs on a call's own thread."""

import json
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from heapreel._arrow import to_table
from heapreel._calls import listed
from heapreel._native import Call, Session
from heapreel.answer import Caveat, caveats_from
from heapreel.errors import UsageError

_OF_ANY_INPUT = ("heap", "references", "roots", "classes")
_OF_ANY_TRACE = ("frames", "collections")
_OF_A_FULL_TRACE = ("objects", "samples")
ALL = (*_OF_ANY_TRACE, *_OF_A_FULL_TRACE, *_OF_ANY_INPUT, "retained")

# Neighbouring rows have close values in these, so their differences take a few bits each.
_ASCENDING = {"id", "address", "source", "target"}


def table_named(typed: object) -> str:
    name = str(typed).strip().lower()
    if name not in ALL:
        raise UsageError(f"there is no table '{typed}': choose from {', '.join(ALL)}")
    return name


def tables_named(typed: object) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(table_named(name) for name in listed(typed) or [] if name != ""))
    if not names:
        raise UsageError("the list of tables is empty")
    return names


def usual_tables(session: Session) -> tuple[str, ...]:
    if session.is_dump:
        return _OF_ANY_INPUT
    return (*_OF_ANY_TRACE, *(() if session.is_light else _OF_A_FULL_TRACE), *_OF_ANY_INPUT)


def stream(session: Session, call: Call, name: str, sink: Callable[[pa.Table], object]) -> tuple[Caveat, ...]:
    """Gives `sink` the table in one batch or more."""
    if name != "collections":
        return caveats_from(session.stream(call, name, lambda columns: sink(to_table(columns))))
    reply = session.ask(call, "gcs")
    sink(to_table(reply.columns))
    return caveats_from(reply)


def write_files(session: Session, call: Call, names: Sequence[str], folder: Path) -> tuple[Caveat, ...]:
    """The files get their names only when all are written, so a failure loses nothing."""
    caveats: list[Caveat] = []
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
        for name in names:
            caveats += _write_file(session, call, name, Path(drafts, f"{name}.parquet"))
        for draft in list(Path(drafts).iterdir()):
            draft.replace(folder / draft.name)
    return tuple(dict.fromkeys(caveats))


def _write_file(session: Session, call: Call, name: str, path: Path) -> tuple[Caveat, ...]:
    with ExitStack() as stack:
        writers: list[pq.ParquetWriter] = []

        def write(batch: pa.Table) -> None:
            if not writers:
                writers.append(stack.enter_context(_writer(path, batch.schema)))
            writers[0].write_table(batch)

        caveats = stream(session, call, name, write)
        writers[0].add_key_value_metadata({"heapreel.caveats": json.dumps([c._asdict() for c in caveats])})
    return caveats


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=[name for name in schema.names if name not in _ASCENDING],
        column_encoding={name: "DELTA_BINARY_PACKED" for name in schema.names if name in _ASCENDING},
    )
