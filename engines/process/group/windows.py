"""Process groups on Windows, where each engine runs in a job object.

A job holds all descendants of its process. Windows kills them when the last handle to the job closes, which happens
however this process dies. The invariant is that an engine runs no code before it is in its job.
"""

import ctypes
import subprocess
import sys
from ctypes import wintypes
from typing import Any

from arbiter.engines.process.timer_resolution import raise_timer_resolution

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_FAIL_CRITICAL_ERRORS = 0x1
_KILL_ON_JOB_CLOSE = 0x2000
# With this flag, an engine that crashes exits at once, and no dialog holds up the game.
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
_EXTENDED_LIMIT_INFORMATION = 9
# These are the rights to terminate a process, to set its quotas, and to suspend and resume it.
_ATTACH_RIGHTS = 0x0001 | 0x0100 | 0x0800

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """Windows' JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class Reaper:
    """Makes process groups, and kills those that are left when it is closed."""

    def __init__(self, scratch: str) -> None:
        self._groups: set[ProcessGroup] = set()
        raise_timer_resolution()
        # Engines inherit this mode, so one that lacks a DLL exits, and no dialog waits for a click.
        _kernel.SetErrorMode(_kernel.GetErrorMode() | _FAIL_CRITICAL_ERRORS)

    def new_group(self) -> "ProcessGroup":
        return ProcessGroup(self._groups)

    def close(self) -> None:
        for group in list(self._groups):
            group.kill()


class ProcessGroup:
    """One engine and its descendants."""

    def __init__(self, running: "set[ProcessGroup]") -> None:
        self._running = running
        self._job: wintypes.HANDLE | None = None
        self.environment: dict[str, str] = {}
        # The engine starts suspended, so that it cannot start a child before it is in the job.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
        self.popen_options: dict[str, Any] = {"creationflags": flags}

    def attach(self, pid: int) -> None:
        """Put the suspended process into a new job, and let it run. If that fails, kill it and raise OSError."""
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        self._running.add(self)
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        process = wintypes.HANDLE(_kernel.OpenProcess(_ATTACH_RIGHTS, False, pid))
        try:
            size = ctypes.sizeof(limits)
            if not (
                _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)
                and _kernel.AssignProcessToJobObject(self._job, process)
            ):
                error = ctypes.WinError(ctypes.get_last_error())
                _kernel.TerminateProcess(process, 1)
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def terminate(self) -> None:
        self.kill()

    def kill(self) -> None:
        if self._job is not None:
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            self._job = None
            self._running.discard(self)

    def kill_escaped(self) -> None:
        """Do nothing, since no process can leave a job."""
