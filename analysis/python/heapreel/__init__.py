"""Traces and heap dumps of a JVM as Arrow tables.

>>> trace = heapreel.open("run.reel")
>>> trace.heap(by="class").to_pandas()
>>> trace.leaks().summary["verdict"]
"""

from heapreel._native import version
from heapreel.answer import Answer, Caveat
from heapreel.errors import CaveatWarning, Error, InputError, UsageError
from heapreel.input import Input, open
from heapreel.state import State

__version__ = version
__all__ = ["Answer", "Caveat", "CaveatWarning", "Error", "Input", "InputError", "State", "UsageError", "open"]
