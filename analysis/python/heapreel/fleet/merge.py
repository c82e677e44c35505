"""Merges the verdicts on single instances into one on the fleet. The order of the tasks plays no part."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from heapreel.fleet.cluster import Json

Holders = tuple[str, ...]

RATE_FACTOR = 3
"""An instance differs from the rest if it leaks this many times as fast as the median, or as slowly."""


def merge(instances: list[Json], failed: list[Json]) -> Json:
    """An inconclusive instance is evidence of nothing, so only the others are compared."""
    decided = [instance for instance in instances if instance["verdict"] != "inconclusive"]
    findings = [_finding(group, decided) for group in _groups(decided)]
    findings.sort(key=lambda each: (-len(each["instances"]), -each["total_bytes_per_s"], each["holders"]))
    reasons: dict[str, list[Json]] = {}
    for finding in findings:
        for name, reason in _differences(finding, decided):
            reasons.setdefault(name, []).append({"holder": finding["holders"][0], **reason})
    verdicts = Counter(instance["verdict"] for instance in instances)
    is_clean = verdicts["clean"] == len(instances) + len(failed)
    return {
        "verdict": "leak" if findings else "clean" if is_clean else "inconclusive",
        "counts": {
            **{key: verdicts[key] for key in ("leak", "clean", "inconclusive")},
            "failed": len(failed),
        },
        "findings": findings,
        "differing": [{"instance": name, "reasons": reasons[name]} for name in sorted(reasons)],
        "instances": instances,
        "failed": failed,
    }


def _groups(instances: list[Json]) -> list[set[Holders]]:
    """Two findings are one leak if either lists the other's first holder, since instances may order a leak's
    holders differently. Sharing a later one, such as `running threads`, is not enough.
    """
    groups: list[set[Holders]] = []
    for holders in {tuple(finding["holders"]) for instance in instances for finding in instance["findings"]}:
        joined = [
            group for group in groups if any(holders[0] in each or each[0] in holders for each in group)
        ]
        groups = [*(group for group in groups if group not in joined), {holders}.union(*joined)]
    return groups


def _finding(group: set[Holders], decided: list[Json]) -> Json:
    leaking, others, rows, parts = [], [], [], []
    for instance in decided:
        own = [finding for finding in instance["findings"] if tuple(finding["holders"]) in group]
        if own:
            leaking.append(instance)
            rows.append(_row(instance["instance"], own))
            parts += own
        else:
            others.append(instance)
    rows.sort(key=lambda row: (-row["growth_bytes_per_s"], row["instance"]))
    firsts = Counter(part["holders"][0] for part in parts)
    classes = Counter(part["class"] for part in parts)
    rates = [row["growth_bytes_per_s"] for row in rows]
    shared = set.intersection(*map(_settings, leaking)).difference(*map(_settings, others))
    return {
        "holders": sorted(set().union(*group), key=lambda holder: (-firsts[holder], holder)),
        "class": min(classes, key=lambda name: (-classes[name], name)),
        "median_bytes_per_s": median(rates),
        "total_bytes_per_s": sum(rates),
        "settings_only_there": sorted(shared) if others else [],
        "instances": rows,
    }


def _row(name: str, findings: list[Json]) -> Json:
    times = [finding["seconds_to_full"] for finding in findings if finding["seconds_to_full"] is not None]
    return {
        "instance": name,
        **{
            key: sum(finding[key] for finding in findings)
            for key in ("growth_bytes_per_s", "objects", "bytes")
        },
        "seconds_to_full": min(times, default=None),
    }


def _settings(instance: Json) -> set[str]:
    return {instance["jvm"], instance["collector"], instance["main_class"], *instance["flags"]} - {None}


def _differences(finding: Json, decided: list[Json]) -> Iterator[tuple[str, Json]]:
    """The instances on the smaller side of a leak, and those whose rate is far from the median."""
    rates = {row["instance"]: row["growth_bytes_per_s"] for row in finding["instances"]}
    others = [instance["instance"] for instance in decided if instance["instance"] not in rates]
    if len(rates) < len(others):
        yield from ((name, {"kind": "leaks", "times_median": None}) for name in rates)
    elif len(others) < len(rates):
        yield from ((name, {"kind": "does_not_leak", "times_median": None}) for name in others)
    # Of two instances, neither is the odd one.
    if len(rates) < 3 or finding["median_bytes_per_s"] <= 0:
        return
    for name, rate in rates.items():
        times = rate / finding["median_bytes_per_s"]
        if not 1 / RATE_FACTOR < times < RATE_FACTOR:
            yield name, {"kind": "faster" if times > 1 else "slower", "times_median": round(times, 3)}
