"""Many traces at once, on a Dask cluster. `heapreel-fleet` is its command line.

Each function takes a `distributed.Client` and paths or URLs, and returns what `--format json` prints.
"""

try:
    from heapreel.fleet.cluster import local_client
    from heapreel.fleet.dataset import export
    from heapreel.fleet.sweep import simulate
    from heapreel.fleet.verdicts import leaks
except ModuleNotFoundError as error:
    error.add_note("heapreel's fleets need Dask and fsspec: install the package with its extra, [fleet].")
    raise

__all__ = ["export", "leaks", "local_client", "simulate"]
