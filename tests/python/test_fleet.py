"""`heapreel-fleet` on a real Dask scheduler with two worker processes, and on its own local cluster."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import psutil
import pytest
from dask import config
from distributed import Client

import heapreel
from heapreel import fleet
from heapreel.fleet import cluster
from heapreel.fleet.__main__ import main
from heapreel.fleet.instances import instances_in
from support import STORED_TRACES, program_json, record_shop

LEAKS = {
    "web-03.reel": ["-Dcarts=200"],
    "web-11.reel": ["-Dcarts=200"],
    "web-17.reel": ["-Dcarts=200"],
    "web-24.reel": ["-Dcarts=200"],
    "web-31.reel": ["-Dcarts=9000"],
    "web-38.reel": ["-Dreceipts=300", "-Xmx48m"],
}


@dataclass
class Cluster:
    client: Client
    folder: Path
    workers: list[subprocess.Popen[bytes]]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self) -> Any:
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="module")
def traces(tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    folder = tmp_path_factory.mktemp("fleet")
    names = [f"web-{number:02}.reel" for number in range(40)]
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda name: record_shop(folder / name, *LEAKS.get(name, [])), names))


@pytest.fixture(scope="module")
def dask(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    folder = tmp_path_factory.mktemp("dask")
    processes: list[subprocess.Popen[bytes]] = []

    def start(part: str, *words: str) -> None:
        shared = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file address"
        command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *shared.split(), *words]
        with (folder / "log").open("a") as log:
            processes.append(subprocess.Popen(command, cwd=folder, stderr=log))

    try:
        start("scheduler", "--port", "0")
        for name in ("a", "b"):
            watch = str(Path(__file__).with_name("watch_worker.py"))
            start(
                "worker",
                "--name",
                name,
                "--no-nanny",
                "--nthreads=1",
                "--resources=MEMORY=2e9",
                "--preload",
                watch,
            )
        with Client(scheduler_file=str(folder / "address"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield Cluster(client, folder, processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def command(dask: Cluster, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> Any:
    def run(*words: object) -> Outcome:
        monkeypatch.setattr(sys, "argv", ["", *map(str, words), "--scheduler", dask.client.scheduler.address])
        return Outcome(main(), *capsys.readouterr())

    return run


def assert_as_one_by_one(answer: Any, traces: list[Path]) -> None:
    verdicts = {trace.name: program_json("leaks", trace) for trace in traces}
    assert {each["instance"]: each["verdict"] for each in answer["instances"]} == {
        name: verdict["verdict"] for name, verdict in verdicts.items()
    }
    keys = ("growth_bytes_per_s", "objects", "bytes", "seconds_to_full")
    assert sorted(
        (row["instance"], finding["holders"], *map(row.get, keys))
        for finding in answer["findings"]
        for row in finding["instances"]
    ) == sorted(
        (name, finding["holders"], *map(finding.get, keys))
        for name, verdict in verdicts.items()
        for finding in verdict["findings"]
    )


def test_six_of_forty_leak_as_one_by_one(traces: list[Path], dask: Cluster, command: Any) -> None:
    answer = command("leaks", *traces, "--format", "json").json()
    assert_as_one_by_one(answer, traces)
    assert answer["counts"] == {"leak": 6, "clean": 34, "inconclusive": 0, "failed": 0}
    carts, receipts = answer["findings"]
    assert (carts["holders"], len(carts["instances"])) == (["Shop.carts"], 5)
    assert carts["instances"][0]["instance"] == "web-31.reel"
    assert (receipts["holders"], len(receipts["instances"])) == (["Shop.receipts"], 1)
    assert f"-XX:MaxHeapSize={48 << 20}" in receipts["settings_only_there"]
    assert [each["instance"] for each in answer["differing"]] == list(LEAKS)

    declared = [(dask.folder / f"{worker}.memory").read_text().split() for worker in "ab"]
    assert all(declared)
    needs = {cluster.memory_for(heapreel.open(trace)) for trace in traces}
    assert {float(memory) for memory in declared[0] + declared[1]} == needs
    assert len(needs) > 1


def test_a_damaged_trace_is_reported_and_fails_nothing_else(
    traces: list[Path], command: Any, tmp_path: Path
) -> None:
    good, leaking = (shutil.copy(trace, tmp_path) for trace in traces[2:4])
    whole = (STORED_TRACES / "format-1.reel").read_bytes()
    (tmp_path / "junk\x1b.reel").write_text("not a trace")
    (tmp_path / "cut.reel").write_bytes(whole[:-1000])
    (tmp_path / "overwritten.reel").write_bytes(whole[:200_000] + b"\xff" * 64 + whole[200_064:])
    words = ("leaks", tmp_path / "*.reel", tmp_path / "missing.reel", good)

    answer = command(*words, "--format", "JSON").json()
    failed = [each["instance"] for each in answer["failed"]]
    assert failed == ["junk\x1b.reel", "missing.reel", "overwritten.reel"]
    read = {each["instance"]: each for each in answer["instances"]}
    assert [caveat["kind"] for caveat in read["cut.reel"]["caveats"]] == ["incomplete"]
    assert (read["web-02.reel"]["verdict"], read["web-03.reel"]["verdict"]) == ("clean", "leak")

    shown = command(*words, "--check")
    assert shown.status == 1
    assert shown.out.startswith("LEAK: 1 finding. 6 instances: 1 leaking, ")
    assert shown.out.endswith(f"Next: heapreel leaks {leaking}\n")
    assert "junk\\u001b.reel failed: " in shown.err
    assert "warning: cut.reel: " in shown.err
    assert command("leaks", "--check", good, tmp_path / "missing.reel").status == 0
    assert command("leaks", "--check=strict", good, tmp_path / "missing.reel").status == 1
    assert command("leaks", tmp_path / "missing.reel").status == 3


def test_options_reach_the_workers(traces: list[Path], command: Any, tmp_path: Path) -> None:
    structures = tmp_path / "structures.txt"
    structures.write_text("ignore Shop.carts\n")
    assert command("leaks", traces[3], "--structures", structures, "--check").status == 0
    assert command("leaks", traces[3], "--horizon", "1ms", "--check").status == 0
    structures.write_text("nonsense\n")
    refused = command("leaks", traces[3], "--structures", structures)
    assert (refused.status, str(structures) in refused.err) == (2, True)


def test_traces_may_lie_wherever_fsspec_reads(traces: list[Path], command: Any, tmp_path: Path) -> None:
    segments = record_shop(tmp_path / "segments", "-Dcarts=200", options=("--max-size", "8m"))
    with zipfile.ZipFile(tmp_path / "fleet.zip", "w") as archive:
        for trace in traces[2:4]:
            archive.write(trace, f"monday/{trace.name}")
        for segment in segments.iterdir():
            archive.write(segment, f"monday/segments/{segment.name}")
        archive.writestr("monday/junk.reel", "not a trace")
    answer = command("leaks", f"zip://monday/*::{tmp_path}/fleet.zip", "--format", "json").json()
    assert_as_one_by_one(answer, [*traces[2:4], segments])
    assert [each["error"] for each in answer["failed"]] == ["zip://monday/junk.reel is not a heapreel trace"]


def test_export_writes_one_data_set(traces: list[Path], command: Any, tmp_path: Path) -> None:
    chosen = [tmp_path / "east 1/run.reel", tmp_path / "west=2/run.reel"]
    for trace, copy in zip(traces[2:4], chosen, strict=True):
        copy.parent.mkdir()
        shutil.copy(trace, copy)
    (tmp_path / "junk.reel").write_text("not a trace")
    words = ("export", *chosen, tmp_path / "junk.reel", "-o", f"file://{tmp_path}/out")
    answer = command(*words, "--format", "json").json()
    assert [each["instance"] for each in answer["failed"]] == ["junk.reel"]
    assert command(*words).status == 2
    assert command(*words, "--force", "--tables", "objects", "--check").status == 1

    assert len(answer["instances"][0]["rows"]) == 8
    for table in answer["instances"][0]["rows"]:
        counted = duckdb.sql(
            f"SELECT instance, count(*) FROM '{tmp_path}/out/{table}/*/*.parquet' GROUP BY 1"
        )
        assert dict(counted.fetchall()) == {
            str(trace.relative_to(tmp_path)): heapreel.open(trace).table(table).num_rows for trace in chosen
        }


@pytest.mark.parametrize("count", [1, 3])
def test_a_spread_sweep_equals_one_by_one(
    traces: list[Path], dask: Cluster, command: Any, count: int
) -> None:
    def tasks_run() -> int:
        return sum(len(log.read_text().split()) for log in dask.folder.glob("*.memory"))

    sweep, earlier = ("--young", "4m,8m,16m", "--tenuring", "1,15", "--pause-goal", "500ms"), tasks_run()
    answer = command("simulate", *traces[3 : 3 + count], *sweep, "--format", "json").json()
    assert answer["predictions"] == [
        {"instance": trace.name, **row}
        for trace in traces[3 : 3 + count]
        for row in program_json("simulate", trace, *sweep)["predictions"]
    ]
    assert tasks_run() - earlier >= max(2, count)
    assert command("simulate", traces[3], "--policy", "none").status == 2
    assert " 4.0 MiB " in command("simulate", traces[3], *sweep).out


def test_a_killed_worker_changes_nothing(traces: list[Path], dask: Cluster, command: Any) -> None:
    undisturbed = command("leaks", *traces, "--format", "json").json()
    (dask.folder / "a.doomed").touch()
    assert command("leaks", *traces, "--format", "json").json() == undisturbed
    assert dask.workers[0].poll() == -signal.SIGKILL


def test_by_default_the_cluster_is_local(traces: list[Path]) -> None:
    words = ["leaks", *traces[2:4], "--format", "json", "-j", "2"]
    done = subprocess.run([sys.executable, "-m", "heapreel.fleet", *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert_as_one_by_one(json.loads(done.stdout), traces[2:4])
    with pytest.raises(heapreel.UsageError, match="at least"), fleet.local_client(memory=1 << 20):
        pass


def test_a_trace_that_kills_its_worker_or_is_too_large_fails_nothing_else(
    traces: list[Path], monkeypatch: pytest.MonkeyPatch
) -> None:
    def work(trace: heapreel.Input) -> dict[str, str]:
        if trace.path.name == "web-01.reel":
            os.kill(os.getpid(), signal.SIGKILL)
        return {"name": trace.path.name}

    # One death is enough for Dask to give up on all of the worker's tasks.
    with (
        config.set({"distributed.scheduler.allowed-failures": 0}),
        fleet.local_client(tasks=2, memory=1 << 30) as client,
    ):
        processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
        sockets = [each for process in processes for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        monkeypatch.setattr(cluster, "_most_memory_offered", lambda _: 1000)
        with pytest.warns(cluster.ClusterWarning, match="more than any worker offers"):
            results = cluster.run(client, [cluster.Task(each, work) for each in instances_in(traces[:3])])
    assert results[::2] == [{"name": "web-00.reel"}, {"name": "web-02.reel"}]
    assert "worker died" in results[1].error
