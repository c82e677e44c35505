"""How Python calls the C++ module: with options as text, and so that Ctrl-C works."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar
from weakref import WeakKeyDictionary

from heapreel._native import Call
from heapreel.errors import UsageError

Result = TypeVar("Result")
PathLike = str | os.PathLike[str]

_calls: WeakKeyDictionary[threading.Thread, Call] = WeakKeyDictionary()


def call_with(**options: object) -> Call:
    """`no_cache=True` stands for `--no-cache`. An option that is None or False is left out."""
    return Call(
        {
            "--" + name.replace("_", "-"): [_word(entry) for entry in _entries(value)]
            for name, value in options.items()
            if value is not None and value is not False
        }
    )


def _entries(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _word(value: object) -> bytes:
    return os.fsencode(value if isinstance(value, os.PathLike) else str(value))


def listed(value: object) -> list[object] | None:
    """For an option that takes several values: `"class,site"`, `["class", "site"]`, or one value alone."""
    if value is None:
        return None
    if isinstance(value, str):
        return list(value.split(","))
    return list(value) if isinstance(value, Iterable) else [value]


def in_milliseconds(time: object) -> object:
    """A bare number is in milliseconds, as in the JVM's flags."""
    return f"{time}ms" if str(time).strip().isdecimal() else time


def millionths(percent: float | str | None) -> int | None:
    """Reads `10`, `2.5` or `"10%"`."""
    if percent is None:
        return None
    with suppress(ValueError, OverflowError):
        if (number := round(float(str(percent).strip().removesuffix("%")) * 1e6)) >= 0:
            return number
    raise UsageError(f"'{percent}' is not a percentage, such as 10 or '2.5%'")


def interruptibly(call: Call, work: Callable[[], Result]) -> Result:
    """Runs `work` on a thread of its own.

    Python handles a signal only on its main thread, and only outside C++. Waiting here, that thread sees
    Ctrl-C at once, even during a step that takes long. The work then ends at its next step.
    """
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="heapreel", daemon=True)
    _calls[thread] = call
    try:
        thread.start()
        # A signal that comes just before a wait, or to another thread, does not end that wait.
        while not outcome.done():
            wait([outcome], timeout=0.1)
        return outcome.result()
    finally:
        call.stop()


@atexit.register
def _end_calls() -> None:
    """C++ frees its static data at exit, so no call may run by then.

    A script that Ctrl-C has ended dies of that signal instead, and so need not wait.
    """
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and not hasattr(sys, "ps1"):
        return
    for thread, call in list(_calls.items()):
        call.stop()
        if thread.is_alive():
            thread.join()
