"""Loaded into the tests' Dask workers. It notes each task's memory, and can kill its worker amid one."""

import os
import signal
from pathlib import Path
from typing import Any

from distributed import Worker, WorkerPlugin


class Watch(WorkerPlugin):
    def setup(self, worker: Worker) -> None:
        self.worker = worker

    def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
        if finish != "executing" or not (resources := self.worker.state.tasks[key].resource_restrictions):
            return
        with Path(f"{self.worker.name}.memory").open("a") as log:
            print(resources["MEMORY"], file=log)
        if Path(f"{self.worker.name}.doomed").exists():
            os.kill(os.getpid(), signal.SIGKILL)


async def dask_setup(worker: Worker) -> None:
    await worker.plugin_add(Watch(), name="watch")
