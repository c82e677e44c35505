"""`heapreel-fleet leaks`: a verdict on each instance, merged by holder."""

import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from distributed import Client

import heapreel
from heapreel._calls import PathLike
from heapreel._native import lasting_name
from heapreel.fleet.cluster import Failure, Json, Task, failures_of, identity_of, run
from heapreel.fleet.instances import instances_in, locate
from heapreel.fleet.merge import merge


def leaks(
    client: Client,
    traces: PathLike | Iterable[PathLike],
    *,
    horizon: str | None = None,
    structures: PathLike | None = None,
) -> Json:
    """Which holders leak, on which instances and how fast, and which instances differ from the rest."""
    instances = instances_in(traces)
    descriptions = None
    if structures is not None:
        files, path = locate(structures)
        descriptions = str(structures), files.cat_file(path)
    work = partial(judge, horizon=horizon, descriptions=descriptions)
    results = run(client, [Task(instance, work) for instance in instances])
    judged = [
        identity_of(instance) | result
        for instance, result in zip(instances, results, strict=True)
        if not isinstance(result, Failure)
    ]
    return merge(judged, failures_of(instances, results))


def judge(
    trace: heapreel.Input, horizon: str | None = None, descriptions: tuple[str, bytes] | None = None
) -> Json:
    """`descriptions` is the name and content of a file of structures, which a worker may not have."""
    if descriptions is None:
        answer = trace.leaks(horizon=horizon, values=False)
    else:
        with tempfile.NamedTemporaryFile() as copy:
            Path(copy.name).write_bytes(descriptions[1])
            try:
                answer = trace.leaks(horizon=horizon, values=False, structures=copy.name)
            except heapreel.InputError as error:
                if copy.name not in str(error):
                    raise
                raise heapreel.UsageError(str(error).replace(copy.name, descriptions[0])) from error
    info = trace.info().summary
    return {
        **{key: answer.summary[key] for key in ("verdict", "doubt")},
        **{key: info[key] for key in ("jvm", "collector", "flags", "main_class")},
        "findings": [_comparable(finding) for finding in answer.to_pylist()],
        "caveats": [caveat._asdict() for caveat in answer.caveats],
    }


def _comparable(finding: Json) -> Json:
    """Each JVM numbers its generated classes in its own way."""
    return {
        "holders": [lasting_name(holder) for holder in finding["holders"]],
        "class": lasting_name(finding["class"]),
        **{key: finding[key] for key in ("objects", "bytes", "growth_bytes_per_s", "seconds_to_full")},
    }
