"""`heapreel-fleet simulate`: a sweep of generational settings over many traces."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

from distributed import Client

import heapreel
from heapreel._calls import PathLike, listed
from heapreel.fleet.cluster import Failure, Json, Task, failures_of, identity_of, run
from heapreel.fleet.instances import instances_in

# What one question accepts.
_MOST_SETTINGS = 10_000


def simulate(client: Client, traces: PathLike | Iterable[PathLike], **settings: Any) -> Json:
    """Takes the settings of `Input.simulate`. Each trace's predictions are in the order that it gives."""
    instances = instances_in(traces)
    shares = _shares(settings, math.ceil(len(client.nthreads()) / len(instances)))
    tasks = [Task(instance, partial(_predict, settings=share)) for instance in instances for share in shares]
    results = run(client, tasks)
    answer: Json = {"predictions": [], "instances": []}
    for number, instance in enumerate(instances):
        own = results[number * len(shares) : (number + 1) * len(shares)]
        parts = [result for result in own if not isinstance(result, Failure)]
        if len(parts) < len(own):
            continue
        answer["predictions"] += [
            {"instance": instance.name, **row} for part in parts for row in part["rows"]
        ]
        caveats = {caveat["text"]: caveat for part in parts for caveat in part["caveats"]}
        answer["instances"].append(
            identity_of(instance) | parts[0]["summary"] | {"caveats": [*caveats.values()]}
        )
    return answer | {"failed": failures_of([task.instance for task in tasks], results)}


def _shares(settings: Json, workers: int) -> list[Json]:
    """Splits one trace's sweep by size and by goal. Each task replays the trace, so they are few."""
    lists = {key: listed(settings.get(key)) for key in ("young", "pause_goal", "tenuring", "policy")}
    sizes, goals = lists.pop("young") or [], lists.pop("pause_goal") or []
    rows_each = math.prod(len(values or [None]) for values in lists.values())
    step = max(1, min(math.ceil(len(sizes + goals) / max(workers, 1)), _MOST_SETTINGS // rows_each - 1))
    parts = [
        {key: values[first : first + step]}
        for key, values in (("young", sizes), ("pause_goal", goals))
        for first in range(0, len(values), step)
    ]
    return [settings | lists | {"young": None, "pause_goal": None} | part for part in parts or [{}]]


def _predict(trace: heapreel.Input, settings: Json) -> Json:
    answer = trace.simulate(**settings)
    caveats = [caveat._asdict() for caveat in answer.caveats]
    return {"rows": answer.to_pylist(), "summary": answer.summary, "caveats": caveats}
