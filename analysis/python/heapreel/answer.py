"""What a question returns."""

import json
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from heapreel._arrow import to_table
from heapreel._native import Reply
from heapreel.errors import CaveatWarning


class Caveat(NamedTuple):
    kind: str
    """Such as `gap`, `estimate` or `incomplete`."""
    text: str


@dataclass(frozen=True, repr=False)
class Answer:
    """An Arrow table with the figures around it. Polars and DuckDB take an Answer as they take a table."""

    table: pa.Table
    """The rows, in the columns of `--format csv`. Lists and records stay nested."""
    summary: dict[str, Any]
    """What `--format json` has beside the rows."""
    caveats: tuple[Caveat, ...]
    found_problem: bool
    """The answer is one that `--check` fails on, such as a leak."""
    text: str
    """As the command line prints it."""

    def to_pandas(self, **options: Any) -> Any:
        return self.table.to_pandas(**options)

    def to_pylist(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.table.to_pylist()
        return rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


def answer_from(reply: Reply) -> Answer:
    parts = json.loads(reply.json)
    return Answer(
        to_table(reply.columns), parts["summary"], caveats_from(reply), parts["found_problem"], reply.text
    )


def caveats_from(reply: Reply) -> tuple[Caveat, ...]:
    return tuple(Caveat(**caveat) for caveat in json.loads(reply.json)["caveats"])


def warn_of(caveats: Iterable[Caveat], depth: int) -> None:
    """`depth` counts heapreel's own frames between the user's line and this call."""
    for caveat in caveats:
        warnings.warn(caveat.text, CaveatWarning, stacklevel=depth + 2)
