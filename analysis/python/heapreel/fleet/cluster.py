"""Runs tasks on traces. Dask schedules them; this tells it what memory each needs, and sorts out failures."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, as_completed
from distributed.system import MEMORY_LIMIT

import heapreel
from heapreel.fleet.instances import Instance

Json = dict[str, Any]

RESOURCE = "MEMORY"
"""The Dask resource that a worker offers and a task asks for, in bytes."""

# docs/python.md says how these were measured.
BYTES_A_TASK = 128 << 20
BYTES_AN_OBJECT = 128

# Dask pauses a worker at 80% of its limit.
_OFFERED_SHARE = 0.75
# With much less, Python and its libraries alone would pass that, and no task would ever start.
_LEAST_MEMORY = 1 << 30


class ClusterWarning(UserWarning):
    """The cluster cannot give tasks the memory that they ask for."""


@dataclass(frozen=True)
class Task:
    instance: Instance
    work: Callable[[heapreel.Input], Json]


@dataclass(frozen=True)
class Failure:
    error: str
    is_usage_error: bool = False


@contextmanager
def local_client(tasks: int | None = None, memory: int | None = None) -> Iterator[Client]:
    """A cluster on loopback that runs up to `tasks` at a time, within `memory` bytes.

    It has one worker process, since tasks release the GIL, and so one large trace can use all of the memory.
    """
    if memory is not None and memory < _LEAST_MEMORY:
        raise heapreel.UsageError("a local cluster needs at least 1 GiB of memory")
    memory = memory or MEMORY_LIMIT
    with Client(
        n_workers=1,
        threads_per_worker=tasks or CPU_COUNT,
        memory_limit=memory,
        resources={RESOURCE: int(memory * _OFFERED_SHARE)},
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs="CRITICAL",
        set_as_default=False,
    ) as client:
        yield client


def memory_for(trace: heapreel.Input) -> int:
    return BYTES_A_TASK + BYTES_AN_OBJECT * trace.peak_heap()["objects"]


def run(client: Client, tasks: Sequence[Task]) -> list[Json | Failure]:
    """The tasks' results, in their order. A first round of small tasks finds what each trace needs."""
    instances = list({task.instance.url: task.instance for task in tasks}.values())
    measured = _gather(client, [(Task(instance, _measure), {}) for instance in instances])
    needs = dict(zip((instance.url for instance in instances), measured, strict=True))
    most = _most_memory_offered(client)

    results: dict[int, Json | Failure] = {}
    ready: dict[int, tuple[Task, dict[str, float]]] = {}
    for index, task in enumerate(tasks):
        need = needs[task.instance.url]
        if isinstance(need, Failure):
            results[index] = need
        else:
            ready[index] = task, _resources(task.instance, need["memory_bytes"], most)
    results.update(zip(ready, _gather(client, list(ready.values())), strict=True))
    return [results[index] for index in range(len(tasks))]


def failures_of(instances: Sequence[Instance], results: Sequence[Json | Failure]) -> list[Json]:
    """For an answer's `failed`. If every task refused its options, the question itself is wrong."""
    failures = {i.url: (i, r) for i, r in zip(instances, results, strict=True) if isinstance(r, Failure)}
    if all(isinstance(result, Failure) and result.is_usage_error for result in results):
        raise heapreel.UsageError(next(iter(failures.values()))[1].error)
    return [{**identity_of(instance), "error": failure.error} for instance, failure in failures.values()]


def identity_of(instance: Instance) -> Json:
    return {"instance": instance.name, "trace": instance.url}


def _measure(trace: heapreel.Input) -> Json:
    return {"memory_bytes": memory_for(trace)}


def _most_memory_offered(client: Client) -> float | None:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    offers = [worker["resources"][RESOURCE] for worker in workers if RESOURCE in worker["resources"]]
    if not offers:
        _warn(
            f"no worker offers {RESOURCE}, so tasks may run out: start each with --resources {RESOURCE}=BYTES"
        )
    return max(offers, default=None)


def _resources(instance: Instance, need: int, most: float | None) -> dict[str, float]:
    """Dask would wait for ever for a worker that offers more than any does."""
    if most is None:
        return {}
    if need > most:
        _warn(f"{instance.name} may need {need >> 20:,} MiB, more than any worker offers: it runs alone")
    return {RESOURCE: min(need, most)}


def _warn(text: str) -> None:
    warnings.warn(text, ClusterWarning, stacklevel=1)


def _gather(client: Client, tasks: Sequence[tuple[Task, dict[str, float]]]) -> list[Json | Failure]:
    def submit(index: int) -> Future[Json | Failure]:
        task, resources = tasks[index]
        future: Future[Json | Failure] = client.submit(
            _perform, task, resources=resources or None, pure=False
        )
        return future

    index_of = {submit(index): index for index in range(len(tasks))}
    results = {index_of[future]: _result_of(future) for future in as_completed(index_of, loop=client.loop)}
    # When a worker dies too often, Dask gives up on every task that it had. Alone, the innocent ones succeed.
    died = Failure("its worker died each time, perhaps for lack of memory")
    return [results[index] or _result_of(submit(index)) or died for index in range(len(tasks))]


def _result_of(future: Future[Json | Failure]) -> Json | Failure | None:
    """None if its workers died."""
    try:
        result: Json | Failure = future.result()
    except KilledWorker:
        return None
    except CancelledError as error:
        raise heapreel.InputError(f"the cluster gave up: {error}") from error
    return result


def _perform(task: Task) -> Json | Failure:
    """Runs on a worker. Whatever goes wrong with one trace is its result."""
    # Caveats travel in the results.
    warnings.filterwarnings("ignore", category=heapreel.CaveatWarning)
    instance = task.instance
    path: Path | None = None
    try:
        with instance.local_path() as path, heapreel.open(path, cache=False) as trace:
            result = task.work(trace)
    except Exception as error:
        text = str(error) if isinstance(error, heapreel.Error) else f"{type(error).__name__}: {error}"
        text = text.replace(str(path), instance.url) if path else text
        return Failure(text, isinstance(error, heapreel.UsageError))
    for caveat in result.get("caveats", []):
        caveat["text"] = caveat["text"].replace(str(path), instance.url)
    return result
