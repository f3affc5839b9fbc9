"""Runs on Windows: terminate.py PIDS COUNT COMMAND...

Terminates the command once the file PIDS lists COUNT processes, and prints how many of them then end.
"""

import _winapi
import subprocess
import sys
import time
from pathlib import Path

pids, count, command = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
while not pids.exists() or len(pids.read_bytes().split()) < count:
    assert process.poll() is None
    time.sleep(0.05)
handles = [_winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, int(pid)) for pid in pids.read_bytes().split()]
assert all(_winapi.GetExitCodeProcess(handle) == _winapi.STILL_ACTIVE for handle in handles)
process.terminate()
_winapi.WaitForMultipleObjects(handles, True, 30_000)
survivors = [handle for handle in handles if _winapi.GetExitCodeProcess(handle) == _winapi.STILL_ACTIVE]
for handle in survivors:
    _winapi.TerminateProcess(handle, 1)
print(len(handles) - len(survivors))
