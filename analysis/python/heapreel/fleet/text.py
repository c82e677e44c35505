"""The fleet's answers for people and for spreadsheets. Names from a traced program stay text in both."""

import csv
import json
import os
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

from heapreel import _native
from heapreel.fleet.cluster import Json

_MOST_LISTED = 20


def printable(line: str) -> str:
    return _native.printable(os.fsencode(line))


def write_csv(rows: list[Json], out: TextIO) -> None:
    def cell(value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value)
        if isinstance(value, str | list | dict):
            return _native.inert_cell(os.fsencode(text))
        return "" if value is None else text

    keys = list(dict.fromkeys(key for row in rows for key in row))
    if keys:
        csv.writer(out, lineterminator="\n").writerows(
            [keys, *([cell(r.get(k)) for k in keys] for r in rows)]
        )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def leak_rows(answer: Json) -> list[Json]:
    """A row for each leak of each instance."""
    return [
        {"holder": finding["holders"][0], "class": finding["class"], **row}
        for finding in answer["findings"]
        for row in finding["instances"]
    ]


def leak_headline(answer: Json) -> str:
    counts = answer["counts"]
    words = {"leak": "leaking", "clean": "clean", "inconclusive": "inconclusive", "failed": "not read"}
    parts = ", ".join(f"{counts[key]:,} {word}" for key, word in words.items() if counts[key])
    findings = f"{counted(len(answer['findings']), 'finding')}. " if answer["findings"] else ""
    return f"{answer['verdict'].upper()}: {findings}{counted(sum(counts.values()), 'instance')}: {parts}."


def leak_lines(answer: Json) -> Iterator[str]:
    yield leak_headline(answer)
    decided = answer["counts"]["leak"] + answer["counts"]["clean"]
    for number, finding in enumerate(answer["findings"], 1):
        first, *others = finding["holders"]
        median, total = _rate(finding["median_bytes_per_s"]), _rate(finding["total_bytes_per_s"])
        yield f"{number}. {first}: on {len(finding['instances']):,} of {counted(decided, 'instance')}"
        yield f"   {finding['class']}, {median} at the median, {total} in all"
        yield from (f"   also held by {holder}" for holder in others)
        if finding["settings_only_there"]:
            yield f"   only these instances run with {', '.join(finding['settings_only_there'])}"
        yield from _listed(_aligned([_leak_cells(row) for row in finding["instances"]]))
    if answer["differing"]:
        yield "Differ from the rest:"
        reasons = [
            [each["instance"], "; ".join(map(_reason, each["reasons"]))] for each in answer["differing"]
        ]
        yield from _listed(_aligned(reasons))
    doubts = [
        [i["instance"], i["doubt"] or ""] for i in answer["instances"] if i["verdict"] == "inconclusive"
    ]
    if doubts:
        yield "Inconclusive:"
        yield from _listed(_aligned(doubts))
    if answer["findings"]:
        fastest = answer["findings"][0]["instances"][0]["instance"]
        trace = next(each["trace"] for each in answer["instances"] if each["instance"] == fastest)
        is_remote = "://" in trace
        yield f"Next: heapreel leaks{', on a copy of' if is_remote else ''} {shlex.quote(trace)}"


def export_rows(answer: Json) -> list[Json]:
    return [{"instance": instance["instance"], **instance["rows"]} for instance in answer["instances"]]


def export_lines(answer: Json) -> Iterator[str]:
    totals: Counter[str] = Counter()
    for instance in answer["instances"]:
        totals.update(instance["rows"])
    yield f"{answer['output']}: {counted(len(answer['instances']), 'instance')} written"
    yield from _listed(_aligned([[table, counted(rows, "row")] for table, rows in totals.items()]))


def prediction_lines(answer: Json) -> Iterator[str]:
    """Leaves out the ranges of the pauses, and columns without a value."""
    rows = answer["predictions"]
    filled = {key for row in rows for key, value in row.items() if value is not None}
    if rows:
        keys = [key for key in rows[0] if key in filled and not key.endswith(("_low_ns", "_high_ns"))]
        headings = [key.removesuffix("_ns").removesuffix("_bytes").replace("_", " ") for key in keys]
        yield from _aligned([headings, *([_readable(key, row[key]) for key in keys] for row in rows)])


def _readable(key: str, value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key.endswith("_bytes"):
        return _native.readable_bytes(value)
    if key.endswith("_ns"):
        return _native.readable_time(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def _rate(bytes_per_s: float) -> str:
    return f"{'-' if bytes_per_s < 0 else '+'}{_native.readable_bytes(round(abs(bytes_per_s)))}/s"


def _leak_cells(row: Json) -> list[str]:
    seconds = row["seconds_to_full"]
    return [
        row["instance"],
        _rate(row["growth_bytes_per_s"]),
        f"holds {_native.readable_bytes(row['bytes'])}",
        "" if seconds is None else f"full in {_duration(seconds)}",
    ]


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second")


def _reason(reason: Json) -> str:
    if reason["times_median"] is not None:
        return f"{reason['holder']} grows at {reason['times_median']:.2g} times the median rate"
    if reason["kind"] == "leaks":
        return f"leaks through {reason['holder']}, and most do not"
    return f"does not leak through {reason['holder']}, and most do"


def _aligned(rows: list[list[str]]) -> list[str]:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _listed(lines: list[str]) -> Iterator[str]:
    yield from (f"   {line}" for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield f"   ... and {len(lines) - _MOST_LISTED:,} more (--format json has all)"
