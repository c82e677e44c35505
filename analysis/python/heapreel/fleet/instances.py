"""The traces of a fleet, wherever fsspec finds them. Each is the recording of one instance."""

import glob
import os
import posixpath
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import fsspec
from distributed import get_worker
from fsspec.implementations.local import LocalFileSystem

from heapreel._calls import PathLike
from heapreel.errors import InputError, UsageError


@dataclass(frozen=True)
class Instance:
    name: str
    """The part of `url` after the folder that all of the fleet's traces share."""
    url: str
    files: fsspec.AbstractFileSystem
    path: str

    @contextmanager
    def local_path(self) -> Iterator[Path]:
        """The trace itself if it is a local one, and otherwise a copy that lasts as long as the block."""
        if isinstance(self.files, LocalFileSystem):
            yield Path(self.path)
            return
        with scratch_folder() as folder:
            copy = Path(folder, "trace")
            if self.files.isdir(self.path):
                copy.mkdir()
                for segment in self.files.find(self.path, maxdepth=1):
                    self.files.get_file(segment, str(copy / posixpath.basename(segment)))
            elif self.files.exists(self.path):
                self.files.get_file(self.path, str(copy))
            else:
                raise InputError(f"{self.url} does not exist")
            yield copy


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """For a task. It lies in the worker's own folder, which Dask clears even if the worker is killed."""
    return tempfile.TemporaryDirectory(prefix="heapreel-", dir=get_worker().local_directory)


def locate(url: PathLike) -> tuple[fsspec.AbstractFileSystem, str]:
    try:
        files, path = fsspec.url_to_fs(os.fspath(url))
    except (ImportError, ValueError, OSError) as error:
        raise UsageError(f"{url}: {error}") from error
    return files, path.rstrip("/") or path


def instances_in(traces: PathLike | Iterable[PathLike]) -> list[Instance]:
    """Expands patterns such as `s3://bucket/*.reel`. The result is in order of name, with each trace once."""
    found: dict[str, tuple[fsspec.AbstractFileSystem, str]] = {}
    for typed in [traces] if isinstance(traces, str | os.PathLike) else traces:
        files, pattern = locate(typed)
        matches = files.glob(pattern) if glob.has_magic(pattern) and not files.exists(pattern) else []
        for path in matches or [pattern]:
            url = path if isinstance(files, LocalFileSystem) else files.unstrip_protocol(path)
            if found.setdefault(url, (files, path))[0] != files:
                raise UsageError(f"{url} names two traces, in different places")
    if not found:
        raise UsageError("no trace was given")
    shared = os.path.commonprefix(list(found)).rfind("/") + 1
    return [Instance(url[shared:], url, *found[url]) for url in sorted(found)]
