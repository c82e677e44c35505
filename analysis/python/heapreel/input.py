"""An opened trace or heap dump."""

import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pyarrow as pa

from heapreel import _tables
from heapreel._calls import PathLike, Result, call_with, interruptibly
from heapreel._native import Call, Session
from heapreel.answer import Answer, Caveat, answer_from, warn_of
from heapreel.errors import UsageError
from heapreel.questions import Names, Questions
from heapreel.state import State, state_from


class Input(Questions):
    """Any thread may ask. The questions to one Input take turns; those to several run at the same time."""

    def __init__(self, path: PathLike, call: Call) -> None:
        """Use `heapreel.open`."""
        self.path = Path(path).absolute()
        self._session: Session | None = interruptibly(call, lambda: Session(call))
        self.is_dump = self._session.is_dump
        self._usual_tables = _tables.usual_tables(self._session)
        self._turn = threading.Lock()

    def close(self) -> None:
        """Frees the states and results that were kept. Answers and states stay good."""
        self._session = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<heapreel {'dump' if self.is_dump else 'trace'} {str(self.path)!r}>"

    def __fspath__(self) -> str:
        return str(self.path)

    def refresh(self) -> None:
        """Takes in what a growing trace has gained."""
        self._run(Session.refresh)

    def state(self, at: str | None = None) -> State:
        """A state's objects and references, without a copy."""
        state = self._run(lambda session, call: state_from(session.state(call)), at=at)
        warn_of(state.caveats, depth=1)
        return state

    def table(self, name: str, *, at: str | None = None) -> pa.Table:
        """One of the tables of `export_parquet`, in memory."""
        table = _tables.table_named(name)
        batches: list[pa.Table] = []
        caveats = self._run(lambda session, call: _tables.stream(session, call, table, batches.append), at=at)
        warn_of(caveats, depth=1)
        return pa.concat_tables(batches).unify_dictionaries()

    def export_parquet(
        self, folder: PathLike, tables: Names | None = None, *, at: str | None = None, force: bool = False
    ) -> tuple[Caveat, ...]:
        """Writes `objects.parquet` and the other tables, a batch at a time. `force` replaces such files."""
        names = self._usual_tables if tables is None else _tables.tables_named(tables)
        target = Path(folder).absolute()
        for name in names:
            if not force and os.path.lexists(target / f"{name}.parquet"):
                raise UsageError(f"{target / name}.parquet exists: force=True replaces it")
        caveats = self._run(lambda session, call: _tables.write_files(session, call, names, target), at=at)
        warn_of(caveats, depth=1)
        return caveats

    def peak_heap(self) -> dict[str, int]:
        """The most `objects` and `bytes` in any state of a trace, garbage included. It needs no replay."""
        peak: dict[str, int] = json.loads(self._run(Session.peak).json)["summary"]
        return peak

    def _ask(self, question: str, **options: object) -> Answer:
        answer = self._run(lambda session, call: answer_from(session.ask(call, question)), **options)
        warn_of(answer.caveats, depth=2)
        return answer

    def _run(self, work: Callable[[Session, Call], Result], **options: object) -> Result:
        session, call = self._session, call_with(**options)
        if session is None:
            raise UsageError(f"{self.path} has been closed")

        def in_turn() -> Result:
            with self._turn:
                return work(session, call)

        return interruptibly(call, in_turn)


def open(
    path: PathLike,
    *,
    jobs: int | None = None,
    cache: bool = True,
    layout: str | None = None,
    dump: int | None = None,
) -> Input:
    """Opens a trace, a folder of segments, or a heap dump.

    `jobs` bounds the threads of each call, and `cache=False` does without the disk cache of large heaps.
    `layout` and `dump` are for heap dumps, as `--layout` and `--dump` are.
    """
    return Input(path, call_with(path=Path(path), jobs=jobs, no_cache=not cache, layout=layout, dump=dump))
