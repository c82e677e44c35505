"""Many traces at once, on a Dask cluster. `heapreel-fleet` is its command line.

Each function takes a `distributed.Client` and paths or URLs, and returns what `--format json` prints.
"""

from heapreel.fleet.cluster import local_client
from heapreel.fleet.dataset import export
from heapreel.fleet.sweep import simulate
from heapreel.fleet.verdicts import leaks

__all__ = ["export", "leaks", "local_client", "simulate"]
