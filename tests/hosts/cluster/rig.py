"""A real `dask scheduler` and real `dask worker` processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from tests.support.matches import eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder, *scheduler_flags, environment=None):
        self.folder, self.processes = folder, []
        self._environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | (environment or {})
        self._environment.pop("OMP_NUM_THREADS", None)
        self._file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", self._file, *scheduler_flags)

    @property
    def address(self):
        def read():
            with suppress(OSError, ValueError):
                return json.loads(self._file.read_text(encoding="utf-8"))["address"]

        return eventually(read)

    def worker(self, name, *flags, threads=1):
        return self._start("worker", "--scheduler-file", self._file, "--name", name, "--nthreads", threads, *flags)

    def await_workers(self, count):
        def joined():
            log = (self.folder / "0.log").read_text(encoding="utf-8")
            return log.count("Starting worker compute stream") >= count

        eventually(joined)

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)  # With its nanny's child.
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _start(self, *arguments):
        command = [sys.executable, "-P", "-m", "dask", *map(str, arguments), *LOOPBACK]
        with open(self.folder / f"{len(self.processes)}.log", "wb") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self._environment, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process
