"""The raw data: a state's columns, the Parquet files, and the example."""

import gc
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import heapreel
from support import BUILD, SOURCE, STORED_TRACES, program, record, record_shop

# Each table's rows, from the SQLite export.
IN_SQLITE = {
    "objects": """SELECT objects.id, name, bytes, length, born, promoted, died, reclaimed, identified
                  FROM objects JOIN classes ON classes.id = class""",
    "samples": """SELECT object, classes.name, bytes, sites.name, site, threads.name, weight
                  FROM samples JOIN objects ON objects.id = object JOIN classes ON classes.id = class
                  JOIN sites ON sites.id = site LEFT JOIN threads ON threads.id = thread""",
    "frames": "SELECT * FROM frames",
    "heap": """SELECT object, name, bytes, address, space, reach
               FROM heap JOIN objects ON objects.id = object JOIN classes ON classes.id = class""",
    "references": "SELECT * FROM refs",
    "roots": "SELECT object, kind, certain, name, holder FROM roots LEFT JOIN threads ON threads.id = thread",
    "classes": "SELECT * FROM classes",
}


@pytest.fixture(scope="module")
def h2(tmp_path_factory: pytest.TempPathFactory) -> Path:
    trace = tmp_path_factory.mktemp("h2") / "h2.reel"
    java = ["-XX:+UseSerialGC", "-Xmn8m", f"@{BUILD}/datasets/workloads/h2.args", "0.06"]
    return record(trace, *java, options=("--sample-interval", "16k"))


def assert_as_sqlite(path: Path, at: str, tables: list[str], folder: Path) -> None:
    program("export", path, "--as", "sqlite", "--at", at, "-o", folder / "run.db")
    heapreel.open(path).export_parquet(folder, at=at)
    database = sqlite3.connect(folder / "run.db")
    for name in tables:
        ours = duckdb.read_parquet(str(folder / f"{name}.parquet")).fetchall()
        theirs = database.execute(IN_SQLITE[name]).fetchall()
        assert len(ours) == len(theirs), name
        assert not set(ours) ^ set(theirs), name
    database.close()


@pytest.mark.parametrize(("name", "at"), [("format-1.reel", "before:2"), ("format-2.reel", "last")])
def test_parquet_of_a_stored_trace_equals_sqlite(name: str, at: str, tmp_path: Path) -> None:
    assert_as_sqlite(STORED_TRACES / name, at, list(IN_SQLITE), tmp_path)


def test_parquet_of_segments_with_observations_equals_sqlite(tmp_path: Path) -> None:
    options = ("--observe-every", "30ms", "--max-size", "8m", "--sample-interval", "16k")
    trace = record_shop(tmp_path / "run", "-Dcarts=2000", collector="G1", options=options)
    assert_as_sqlite(trace, "after:-2", list(IN_SQLITE), tmp_path)


def test_parquet_of_a_trace_with_a_gap_equals_sqlite(dump: Path, tmp_path: Path) -> None:
    with pytest.warns(heapreel.CaveatWarning) as warned:
        assert_as_sqlite(dump.with_name("dumped.reel"), "last", ["objects", "samples"], tmp_path)
    assert any("gap" in str(warning.message) for warning in warned)


def test_parquet_of_a_dump_equals_sqlite(dump: Path, tmp_path: Path) -> None:
    assert_as_sqlite(dump, "last", ["heap", "references", "roots", "classes"], tmp_path)


def test_a_long_trace_is_exported_in_less_memory_than_its_objects_take(h2: Path, tmp_path: Path) -> None:
    script = """if True:
        import sys, heapreel, psutil
        trace = heapreel.open(sys.argv[1], jobs=2)
        trace.table("frames")
        before = psutil.Process().memory_info().rss
        trace.export_parquet(sys.argv[2], "objects,collections")
        peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
        print(int(peak.split()[1]) * 1024 - before)"""
    used = int(subprocess.check_output([sys.executable, "-c", script, h2, tmp_path]))
    rows = pq.read_metadata(tmp_path / "objects.parquet").num_rows
    print("USED", used, rows * 30)
    assert used < rows * 60 / 2  # A row takes 60 bytes in memory.
    objects, gcs = (duckdb.read_parquet(f"{tmp_path}/{name}.parquet") for name in ("objects", "collections"))
    born = objects.filter("born >= 0").aggregate("born, count(*), sum(bytes)").order("born")
    allocated = gcs.filter("allocated_objects > 0").select("index, allocated_objects, allocated_bytes")
    assert born.fetchall() == allocated.fetchall()


def test_ctrl_c_ends_an_export_and_leaves_no_file(h2: Path, tmp_path: Path) -> None:
    def press_ctrl_c() -> None:
        while not any(tmp_path.glob(".*/objects.parquet")):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    trace = heapreel.open(h2)
    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        trace.export_parquet(tmp_path)
    # This waits for its turn, so the export has ended by then.
    assert trace.gcs().table == heapreel.open(h2).gcs().table
    assert list(tmp_path.iterdir()) == []


def test_an_export_replaces_files_only_by_force_and_only_if_it_succeeds(shop: Path, tmp_path: Path) -> None:
    trace, file = heapreel.open(shop), tmp_path / "samples.parquet"
    file.write_text("precious")
    with pytest.raises(heapreel.UsageError, match="exists"):
        trace.export_parquet(tmp_path)
    with pytest.raises(heapreel.UsageError, match="9999"):
        trace.export_parquet(tmp_path, at="after:9999", force=True)
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "precious"
    trace.export_parquet(tmp_path, " Samples", force=True)
    assert pq.read_table(file).to_pylist() == trace.table("samples").to_pylist()


def test_a_light_trace_exports_what_it_has(tmp_path: Path) -> None:
    trace = heapreel.open(record_shop(tmp_path / "light.reel", "-Dcarts=500", options=("--light",)))
    trace.export_parquet(tmp_path)
    written = {file.stem for file in tmp_path.glob("*.parquet")}
    assert written == {"collections", "frames", "heap", "references", "roots", "classes"}
    assert trace.peak_heap()["objects"] >= pq.read_metadata(tmp_path / "heap.parquet").num_rows > 3000
    with pytest.raises(heapreel.InputError, match="--light"):
        trace.table("objects")


def test_a_file_carries_its_caveats(tmp_path: Path) -> None:
    heapreel.open(STORED_TRACES / "format-2.reel").export_parquet(tmp_path, "objects")
    caveats = json.loads(pq.read_metadata(tmp_path / "objects.parquet").metadata[b"heapreel.caveats"])
    assert "dropped" in [caveat["kind"] for caveat in caveats]


def test_a_state_is_not_copied_and_outlives_its_input(shop: Path) -> None:
    def addresses(state: heapreel.State) -> list[int]:
        arrays = [column.chunk(0) for column in state.objects.columns]
        return [array.buffers()[1].address for array in (*arrays, state.references, state.references.values)]

    with heapreel.open(shop) as trace:
        state = trace.state("before:9")
        assert addresses(state) == addresses(trace.state("before:9"))
        heap, references = trace.table("heap", at="before:9"), trace.table("references", at="before:9")
        classes = trace.table("classes")["class"]
    del trace
    gc.collect()
    heapreel.open(shop).state()  # Would reuse the memory, were it free.

    assert state.name == "before:9"
    assert not state.objects["id"].chunk(0).to_numpy(zero_copy_only=True).flags.writeable
    assert state.objects.select(["id", "address"]) == heap.select(["id", "address"])
    assert classes.take(state.objects["class_id"]).to_pylist() == heap["class"].to_pylist()
    ids, targets = state.objects["id"], state.references.values
    sources = pc.list_parent_indices(state.references).filter(targets.is_valid())
    assert ids.take(sources) == references["source"]
    assert ids.take(targets.drop_null()) == references["target"]


def test_retained_sizes_are_those_of_top(shop: Path) -> None:
    trace = heapreel.open(shop)
    retained = trace.table("retained").filter(pc.field("retained_objects") > 0)
    top = trace.top(limit=0).table.select(retained.column_names)
    assert retained.sort_by("id") == top.sort_by("id")


def test_the_peak_of_the_heap_is_known_without_a_replay(h2: Path) -> None:
    trace = heapreel.open(h2)
    gcs: pa.Table = trace.gcs().table
    assert trace.peak_heap() == {key: pc.max(gcs[f"before_{key}"]).as_py() for key in ("objects", "bytes")}


def test_the_example_plots_lifetimes_by_site(h2: Path, tmp_path: Path) -> None:
    plot = tmp_path / "lifetimes.svg"
    subprocess.run([sys.executable, SOURCE / "docs/examples/lifetimes_by_site.py", h2, plot], check=True)
    assert "org.h2." in plot.read_text()
