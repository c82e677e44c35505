"""Each question gives what the command line gives, and behaves as a Python call should."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.compute as pc
import pytest

import heapreel
from heapreel import Answer, Input
from support import STORED_TRACES, program, program_json

Ask = Callable[[Input], Answer]

OF_ONE_STATE: dict[str, Ask] = {
    "info": lambda heap: heap.info(),
    "heap --by holder,class --reachable --retained": lambda heap: heap.heap(
        by="holder, Class", reachable=True, retained=True
    ),
    "objects --class 'java.util.HashMap*'": lambda heap: heap.objects("java.util.HashMap*"),
    "top -n 50": lambda heap: heap.top(limit=50),
    "why 'byte[]'": lambda heap: heap.why("byte[]"),
    "whatif --cut Shop.carts Shop.recent": lambda heap: heap.whatif(["Shop.carts", "Shop.recent"]),
    "stats --show sizes --class 'java.*'": lambda heap: heap.stats("sizes", classes="java.*"),
    "threads": lambda heap: heap.threads(),
}
OF_A_DUMP: dict[str, Ask] = {
    "show Shop.carts --length 5": lambda dump: dump.show("Shop.carts", length=5),
    "waste --kind duplicate_arrays": lambda dump: dump.waste("duplicate_arrays"),
    "leaks --no-values": lambda dump: dump.leaks(values=False),
}
OF_A_TRACE: dict[str, Ask] = {
    "gcs": lambda trace: trace.gcs(),
    "verify": lambda trace: trace.verify(),
    "heap --at before:-3 --by space,age": lambda trace: trace.heap("before:-3", by=["space", "age"]),
    "diff after:3 last --by site": lambda trace: trace.diff("after:3", by="site"),
    "leaks --horizon 2d": lambda trace: trace.leaks(horizon="2d"),
    "audit --gc -4 --show groups": lambda trace: trace.audit("groups", gc=-4),
    "stats --by class,site": lambda trace: trace.lifetimes("class,site"),
    "stats --by class --show survival": lambda trace: trace.lifetimes("class", each_age=True),
    "simulate --pause-goal 500,2s": lambda trace: trace.simulate(pause_goal=[500, "2s"]),
    "simulate --young 4m,8m --tenuring 0,15 --policy fixed --heap 128m": lambda trace: trace.simulate(
        young=["4m", 8 << 20], tenuring=range(0, 16, 15), policy="fixed", heap="128m"
    ),
}


def assert_same(ours: Any, theirs: Any) -> None:
    """JSON has addresses as text, and leaves out what a record lacks. Arrow has a mixed column as text."""
    if isinstance(ours, dict):
        assert set(theirs) <= set(ours)
        for key, value in ours.items():
            assert_same(value, theirs.get(key))
    elif isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(ours, int) and isinstance(theirs, str):
        assert hex(ours) == theirs
    else:
        assert ours == (str(theirs) if isinstance(ours, str) and isinstance(theirs, int) else theirs)


def flattened(row: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """A row of JSON, with a column for each label and for each half of an amount."""
    flat = {}
    for key, value in row.items():
        if key in names:
            flat[key] = value
        elif isinstance(value, list):
            flat |= zip(names[len(flat) :], value, strict=False)
        else:
            flat |= {f"{key}_{half}": count for half, count in value.items()}
    return flat


def assert_as_command(answer: Answer, command: str, path: Path) -> None:
    name, *words = shlex.split(command)
    expected = program_json(name, path, *words)
    answer.table.validate(full=True)
    rows = expected
    if isinstance(expected, dict):
        assert [caveat._asdict() for caveat in answer.caveats] == expected.pop("caveats")
        rows_keys = set(expected) - set(answer.summary)
        rows = expected.pop(rows_keys.pop()) if rows_keys else [expected]
        assert answer.summary == expected
    assert rows
    assert_same(answer.to_pylist(), [flattened(row, answer.table.column_names) for row in rows])


@pytest.mark.parametrize("command", OF_ONE_STATE | OF_A_TRACE)
def test_a_trace_answers_as_on_the_command_line(shop: Path, command: str) -> None:
    assert_as_command((OF_ONE_STATE | OF_A_TRACE)[command](heapreel.open(shop)), command, shop)


@pytest.mark.parametrize("command", OF_ONE_STATE | OF_A_DUMP)
def test_a_dump_answers_as_on_the_command_line(dump: Path, command: str) -> None:
    assert_as_command((OF_ONE_STATE | OF_A_DUMP)[command](heapreel.open(dump)), command, dump)


def test_one_object_can_be_followed(shop: Path) -> None:
    trace = heapreel.open(shop, jobs=1)
    carts = trace.top().table.filter(pc.field("field") == "Shop.carts").to_pylist()[0]
    assert_as_command(trace.history(carts["id"]), f"history {carts['id']}", shop)
    assert_as_command(trace.top(under=hex(carts["address"])), f"top --under {carts['id']}", shop)
    assert trace.referrers(carts["id"]).table["slot"].to_pylist() == ["Shop.carts"]
    assert "java.util.HashMap$Node[4096]" in trace.inspect(carts["id"]).table["class"].to_pylist()
    assert trace.classes("Shop").table["class"].to_pylist() == ["Shop"]
    assert "old" in trace.spaces().table["space"].to_pylist()


def test_a_second_input_is_a_path_or_an_input(shop: Path, dump: Path, tmp_path: Path) -> None:
    assert heapreel.open(shop).verify(against=heapreel.open(dump), at="after:1").found_problem
    assert_as_command(heapreel.open(dump).diff_dumps(dump), f"diff {dump}", dump)
    assert (
        heapreel.open(dump).leaks(shutil.copy(dump, tmp_path)).summary["verdict"]
        == program_json("leaks", dump, tmp_path / dump.name)["verdict"]
    )
    other = STORED_TRACES / "format-1.reel"
    compared = heapreel.open(other).compare(shop, by="holder", max_allocated=2.5, max_retained="10%")
    assert_as_command(compared, f"compare {shop} --by holder --max-allocated 2.5% --max-retained 10%", other)


def test_a_column_gets_a_type_that_suits_all_of_its_values(shop: Path) -> None:
    rows = "(1, 1, 1, NULL, 'é'), (-2, 2.5, 'two', NULL, CAST(x'ff' AS TEXT)), (NULL, NULL, NULL, NULL, '')"
    table = heapreel.open(shop).sql(f"VALUES {rows}").table
    assert [str(kind) for kind in table.schema.types] == [
        "int64",
        "double",
        "large_string",
        "null",
        "large_string",
    ]
    assert [column.to_pylist() for column in table.columns] == [
        [1, -2, None],
        [1.0, 2.5, None],
        ["1", "two", None],
        [None] * 3,
        ["é", "\ufffd", ""],
    ]


def test_ctrl_c_ends_a_query_that_would_never_end(shop: Path) -> None:
    trace = heapreel.open(shop)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        trace.sql("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
    assert trace.sql("SELECT 7 AS n").to_pylist() == [{"n": 7}]


def test_an_answer_goes_into_pandas_and_duckdb_and_prints_as_text(shop: Path) -> None:
    with heapreel.open(shop) as trace:
        heap, leaks = trace.heap(), trace.leaks()
    total = heap.summary["total"]["bytes"]
    assert heap.to_pandas()["bytes"].sum() == total
    assert duckdb.sql("SELECT sum(bytes) FROM heap").fetchone() == (total,)
    assert leaks.found_problem
    assert leaks.to_pylist()[0]["holders"] == ["Shop.carts"]
    assert f"{leaks}\n" == program("leaks", shop)
    with pytest.raises(heapreel.UsageError, match="closed"):
        trace.heap()


def test_errors_name_their_cause_and_leave_the_input_usable(shop: Path, dump: Path, tmp_path: Path) -> None:
    with pytest.raises(heapreel.InputError, match="no such"):
        heapreel.open(tmp_path / os.fsdecode(b"no such \xff.reel"))
    with pytest.raises(heapreel.InputError, match="is a heap dump"):
        heapreel.open(dump).gcs()
    trace = heapreel.open(shop)
    for wrong, cause in [
        (lambda: trace.heap(by="colour"), "colour"),
        (lambda: trace.heap(by=[]), "empty"),
        (lambda: trace.state("after:9999"), "9999"),
        (lambda: trace.top(limit=-1), "-1"),
        (lambda: trace.simulate(young="large"), "large"),
        (lambda: trace.compare(shop, max_retained="nan"), "percentage"),
        (lambda: trace.table("object"), "choose from"),
    ]:
        with pytest.raises(heapreel.UsageError, match=cause):
            wrong()
    assert trace.verify().summary["ok"]


def test_a_caveat_is_a_warning_at_the_callers_line_until_the_trace_is_whole(
    shop: Path, tmp_path: Path
) -> None:
    whole, growing = shop.read_bytes(), tmp_path / "growing.reel"
    growing.write_bytes(whole[: len(whole) // 2])
    trace = heapreel.open(growing)
    with pytest.warns(heapreel.CaveatWarning) as warned:
        early = trace.gcs()
    assert [caveat.kind for caveat in early.caveats] == ["incomplete"]
    assert [warning.filename for warning in warned] == [__file__]
    with growing.open("ab") as file:
        file.write(whole[len(whole) // 2 :])
    trace.refresh()
    assert trace.gcs().table == heapreel.open(shop).gcs().table != early.table


def test_threads_may_share_an_input() -> None:
    trace = heapreel.open(STORED_TRACES / "format-1.reel")
    states = [f"after:{number}" for number in (5, 0, 3, 1, 4, 2)] * 2
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda at: trace.heap(at, by="age").table, states))
    assert tables == [heapreel.open(trace).heap(at, by="age").table for at in states]


def test_python_runs_and_ctrl_c_returns_while_a_call_is_stuck_in_one_step(shop: Path, tmp_path: Path) -> None:
    # The call cannot go on before the pipe is closed, and that needs the GIL and the interrupt.
    pipe, interrupted = tmp_path / "structures.txt", threading.Event()
    os.mkfifo(pipe)

    def press_ctrl_c() -> None:
        with pipe.open("w"):
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait()

    trace = heapreel.open(shop)
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        trace.leaks(structures=pipe)
    interrupted.set()
    assert trace.leaks().summary["verdict"] == "leak"


def test_ctrl_c_ends_a_script_that_is_stuck_in_one_step(shop: Path, tmp_path: Path) -> None:
    pipe = tmp_path / "structures.txt"
    os.mkfifo(pipe)
    script = "import sys, heapreel; heapreel.open(sys.argv[1]).leaks(structures=sys.argv[2])"
    with subprocess.Popen([sys.executable, "-c", script, shop, pipe]) as process, pipe.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == -signal.SIGINT
