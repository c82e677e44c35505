"""A method for each question. They follow the command line, and docs/commands.md has each answer's keys."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from heapreel._calls import PathLike, in_milliseconds, listed, millionths
from heapreel.answer import Answer

Names = str | Iterable[str]
"""`"class,site"` or `["class", "site"]`."""
Size = int | str
"""Bytes, or text such as `"64m"`."""
Milliseconds = int | str
"""A number, or a time with its unit: `"0.5s"`."""
Object = int | str
"""An id, or an address as text: `"0x7f001238"`."""


class Questions(ABC):
    """`at` names a state: `"before:7"`, `"after:-1"`, `"first"` or `"last"`. `structures` is a file that
    describes your own data structures. A `limit` of 0 gives all rows.
    """

    @abstractmethod
    def _ask(self, question: str, **options: object) -> Answer:
        """native/questions.cpp makes the query from these."""

    # The trace as a whole.

    def info(self) -> Answer:
        """The JVM, the options, the gaps and what recording cost. Of a dump, its format and size."""
        return self._ask("info")

    def gcs(self) -> Answer:
        """One row for each collection."""
        return self._ask("gcs")

    def verify(self, against: PathLike | None = None, *, at: str | None = None) -> Answer:
        """Checks every state, or compares one with a heap dump of the same pause."""
        return self._ask("verify", other=against, at=at)

    def leaks(
        self,
        *more_dumps: PathLike,
        horizon: str | None = None,
        values: bool = True,
        structures: PathLike | None = None,
    ) -> Answer:
        """One row for each leak. `summary["verdict"]` is `leak`, `clean` or `inconclusive`.

        One heap dump gives suspects, and several of one program a verdict. `values=False` leaves out keys.
        """
        others = list(more_dumps) or None
        return self._ask("leaks", other=others, horizon=horizon, values=values, structures=structures)

    def diff(
        self,
        start: str = "first",
        end: str = "last",
        *,
        by: Names = "class",
        reachable: bool = False,
        structures: PathLike | None = None,
    ) -> Answer:
        """What was born, died, survived, or came and went between two states."""
        return self._ask(
            "diff", start=start, end=end, by=listed(by), reachable=reachable, structures=structures
        )

    def diff_dumps(
        self,
        later: PathLike,
        *,
        by: Names = "class",
        reachable: bool = False,
        structures: PathLike | None = None,
    ) -> Answer:
        """How each group's size differs from this heap dump to a later one."""
        return self._ask("diff", other=later, by=listed(by), reachable=reachable, structures=structures)

    def history(self, id: Object) -> Answer:
        """One object's life: born, moved, promoted, unreachable, reclaimed."""
        return self._ask("history", object=id)

    def compare(
        self,
        newer: PathLike,
        *,
        by: Names = "class",
        max_allocated: float | str | None = None,
        max_retained: float | str | None = None,
        structures: PathLike | None = None,
    ) -> Answer:
        """What this run and a newer one allocate and keep. Growth past a limit, in percent, is a problem."""
        return self._ask(
            "compare",
            other=newer,
            by=listed(by),
            max_allocated=millionths(max_allocated),
            max_retained=millionths(max_retained),
            structures=structures,
        )

    def audit(
        self, show: str | None = None, *, gc: int | None = None, include_startup: bool = False
    ) -> Answer:
        """What the collector kept, promoted and freed. `show` picks the rows, as `--show` does."""
        return self._ask("audit", show=show, gc=gc, include_startup=include_startup)

    def stats(self, show: str | None = None, *, classes: str | None = None, at: str | None = None) -> Answer:
        """Sizes, lifetimes and degrees. `show` picks the rows, and `classes` is a pattern."""
        return self._ask("stats", show=show, classes=classes, at=at)

    def lifetimes(
        self,
        by: Names = "site",
        *,
        classes: str | None = None,
        each_age: bool = False,
        structures: PathLike | None = None,
    ) -> Answer:
        """Survival and lifetimes for each group. With `each_age`, a row for each step of its curve."""
        return self._ask(
            "lifetimes", by=listed(by), classes=classes, each_age=each_age, structures=structures
        )

    def simulate(
        self,
        *,
        young: Size | Iterable[Size] | None = None,
        tenuring: int | str | Iterable[int | str] | None = None,
        policy: Names | None = None,
        pause_goal: Milliseconds | Iterable[Milliseconds] | None = None,
        heap: Size | None = None,
    ) -> Answer:
        """The same program's collections and pauses under each combination of generational settings."""
        goals = listed(pause_goal)
        return self._ask(
            "simulate",
            young=listed(young),
            tenuring=listed(tenuring),
            policy=listed(policy),
            pause_goal=goals and [in_milliseconds(goal) for goal in goals],
            heap=heap,
        )

    # One state.

    def heap(
        self,
        at: str | None = None,
        *,
        by: Names = "class",
        reachable: bool = False,
        retained: bool = False,
        structures: PathLike | None = None,
    ) -> Answer:
        """The objects in groups, most bytes first."""
        return self._ask(
            "heap", at=at, by=listed(by), reachable=reachable, retained=retained, structures=structures
        )

    def spaces(self, at: str | None = None) -> Answer:
        """Use and capacity by space."""
        return self._ask("spaces", at=at)

    def classes(self, pattern: str = "*", *, at: str | None = None) -> Answer:
        """The loaded classes, with a row for each loader that has one."""
        return self._ask("classes", classes=pattern, at=at)

    def objects(
        self, classes: str = "*", *, at: str | None = None, reachable: bool = False, limit: int = 0
    ) -> Answer:
        """Each object of some classes, with its references. For a whole heap, `state` is much quicker."""
        return self._ask("objects", classes=classes, at=at, reachable=reachable, limit=limit)

    def inspect(self, target: Object, *, at: str | None = None) -> Answer:
        """One object's class, size, reachability and references."""
        return self._ask("object", object=target, at=at)

    def referrers(self, target: Object, *, at: str | None = None) -> Answer:
        """Every root and reference that leads directly to an object, or to those of a class."""
        return self._ask("referrers", object=target, at=at)

    def top(self, at: str | None = None, *, under: Object | None = None, limit: int = 1000) -> Answer:
        """The objects that retain most."""
        return self._ask("top", at=at, object=under, limit=limit)

    def why(self, target: Object, *, at: str | None = None, structures: PathLike | None = None) -> Answer:
        """Every holder of an object, or of those of a class, each with a path from a root."""
        return self._ask("why", object=target, at=at, structures=structures)

    def whatif(self, cut: Names, *, at: str | None = None, structures: PathLike | None = None) -> Answer:
        """What clearing some fields in every object would free."""
        return self._ask("whatif", cut=listed(cut), at=at, structures=structures)

    # What the objects contain.

    def show(self, path: Object, *, at: str | None = None, length: int | None = None) -> Answer:
        """An object's fields, text or entries. `path` is such as `4711.items[3]` or `acme.Cache.map`."""
        return self._ask("show", path=path, at=at, length=length)

    def threads(self, name: str = "*", *, at: str | None = None) -> Answer:
        """Each thread with its stack, each frame's locals, and what it retains."""
        return self._ask("threads", name=name, at=at)

    def waste(
        self, kind: Names | None = None, *, at: str | None = None, structures: PathLike | None = None
    ) -> Answer:
        """Memory that the program could do without, by kind, holder and class."""
        return self._ask("waste", kind=listed(kind), at=at, structures=structures)

    def sql(
        self, statement: str, *, at: str | None = None, limit: int = 0, structures: PathLike | None = None
    ) -> Answer:
        """The rows of one query on a state. docs/sql.md has the tables and the functions."""
        return self._ask("sql", statement=statement, at=at, limit=limit, structures=structures)
