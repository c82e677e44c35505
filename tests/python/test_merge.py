"""How the verdicts on single instances become one."""

import io
from typing import Any

from heapreel.fleet import text
from heapreel.fleet.merge import merge

Json = dict[str, Any]


def leak(*holders: str, rate: float = 100) -> Json:
    figures = {"objects": 1, "bytes": 10, "growth_bytes_per_s": rate, "seconds_to_full": 1e4 / rate}
    return {"holders": list(holders), "class": "Entry", **figures}


def instance(name: str, *findings: Json, verdict: str = "clean", jvm: str = "17") -> Json:
    settings = {"jvm": jvm, "collector": "G1", "flags": ["-Xmx1g"], "main_class": None}
    judged = {"verdict": "leak" if findings else verdict, "doubt": None, "findings": list(findings)}
    return {"instance": name, "trace": name, **settings, **judged}


def differences(answer: Json) -> dict[str, list[str]]:
    return {each["instance"]: [reason["kind"] for reason in each["reasons"]] for each in answer["differing"]}


def test_holders_in_another_order_are_the_same_leak_but_a_shared_later_one_is_not() -> None:
    answer = merge(
        [
            instance("a", leak("A.x", "B.y", "running threads")),
            instance("b", leak("B.y", "A.x"), leak("C.z", "running threads")),
            instance("c", leak("B.y", rate=50), leak("A.x", rate=200)),
        ],
        [],
    )
    first, second = answer["findings"]
    assert first["holders"] == ["A.x", "B.y", "running threads"]
    assert [(row["instance"], row["growth_bytes_per_s"]) for row in first["instances"]] == [
        ("c", 250),
        ("a", 100),
        ("b", 100),
    ]
    assert (first["median_bytes_per_s"], first["total_bytes_per_s"]) == (100, 450)
    assert second["holders"] == ["C.z", "running threads"]


def test_the_smaller_side_differs_and_so_does_an_unusual_rate() -> None:
    rates = {"slow": 20, "a": 90, "b": 100, "c": 250, "fast": 900}
    leaking = [instance(name, leak("A.x", rate=rate), jvm="21") for name, rate in rates.items()]
    short = [instance(f"short {number}", verdict="inconclusive", jvm="21") for number in range(9)]
    answer = merge([*leaking, instance("healthy"), *short], [])
    assert differences(answer) == {"slow": ["slower"], "fast": ["faster"], "healthy": ["does_not_leak"]}
    assert answer["findings"][0]["settings_only_there"] == ["21"]
    assert differences(merge([leaking[0], instance("a"), instance("b")], [])) == {"slow": ["leaks"]}
    assert differences(merge([leaking[0], leaking[4], instance("a"), instance("b")], [])) == {}


def test_a_fleet_is_clean_only_if_every_instance_is() -> None:
    assert merge([instance("a")], [])["verdict"] == "clean"
    assert merge([instance("a"), instance("b", verdict="inconclusive")], [])["verdict"] == "inconclusive"
    assert merge([instance("a")], [{"instance": "b"}])["verdict"] == "inconclusive"


def test_names_stay_text_in_a_spreadsheet() -> None:
    out = io.StringIO()
    text.write_csv(text.leak_rows(merge([instance("a\x1b[2J\udcff", leak("=SUM(A1),x"))], [])), out)
    assert out.getvalue().splitlines()[1] == '"\'=SUM(A1),x",Entry,a\\u001b[2J\\ufffd,100,1,10,100.0'
