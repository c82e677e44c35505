"""`heapreel-fleet export`: one Parquet data set, with each table partitioned by instance."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from urllib.parse import quote

import fsspec
import pyarrow.parquet as pq
from distributed import Client

import heapreel
from heapreel._calls import PathLike
from heapreel._tables import tables_named
from heapreel.fleet.cluster import Failure, Json, Task, failures_of, identity_of, run
from heapreel.fleet.instances import instances_in, locate, scratch_folder
from heapreel.questions import Names


def export(
    client: Client,
    traces: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    tables: Names | None = None,
    at: str | None = None,
    force: bool = False,
) -> Json:
    """Writes `OUTPUT/TABLE/instance=NAME/part-0.parquet`. With `force`, the data set may exist already."""
    names = None if tables is None else tables_named(tables)
    instances = instances_in(traces)
    files, folder = locate(output)
    if files.isfile(folder):
        raise heapreel.UsageError(f"{output} is a file, and a data set is a folder")
    if not force and files.exists(folder) and files.ls(folder):
        raise heapreel.UsageError(f"{output} is not empty: --force adds to it, and replaces these instances")
    write = partial(_write_partitions, files=files, folder=folder, tables=names, at=at)
    results = run(client, [Task(instance, partial(write, name=instance.name)) for instance in instances])
    return {
        "output": str(output),
        "instances": [
            identity_of(instance) | result
            for instance, result in zip(instances, results, strict=True)
            if not isinstance(result, Failure)
        ],
        "failed": failures_of(instances, results),
    }


def _write_partitions(
    trace: heapreel.Input,
    name: str,
    files: fsspec.AbstractFileSystem,
    folder: str,
    tables: Names | None,
    at: str | None,
) -> Json:
    """Nothing reaches the data set until all tables are whole. A second try replaces the same files."""
    rows = {}
    with scratch_folder() as drafts:
        caveats = trace.export_parquet(drafts, tables, at=at)
        for draft in sorted(Path(drafts).iterdir()):
            partition = f"{folder}/{draft.stem}/instance={quote(name, safe='', errors='surrogateescape')}"
            files.makedirs(partition, exist_ok=True)
            files.put_file(str(draft), f"{partition}/part-0.parquet")
            rows[draft.stem] = pq.read_metadata(draft).num_rows
    return {"rows": rows, "caveats": [caveat._asdict() for caveat in caveats]}
