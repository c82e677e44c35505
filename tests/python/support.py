"""The program and the JVM, which the package's answers are held against."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HEAPREEL_BUILD"])
STORED_TRACES = SOURCE / "datasets/traces"


def program(*words: object) -> str:
    done = subprocess.run([BUILD / "bin/heapreel", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def program_json(*words: object) -> Any:
    return json.loads(program(*words, "--format", "json"))


def record(trace: Path, *java: str, options: tuple[str, ...] = ()) -> Path:
    program("record", "-o", trace, *options, "--", os.environ["HEAPREEL_JAVA"], *java)
    return trace


def record_shop(trace: Path, *flags: str, collector: str = "Serial", options: tuple[str, ...] = ()) -> Path:
    usual = [f"-XX:+Use{collector}GC", "-Xmx64m", "-Xmn2m", "-XX:TieredStopAtLevel=1"]
    return record(trace, *usual, *flags, "-cp", str(BUILD / "tests/python"), "Shop", options=options)
