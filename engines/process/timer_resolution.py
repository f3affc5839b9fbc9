"""Makes timers exact to a millisecond on Windows, as they are elsewhere."""

import sys
from functools import cache

_POWER_THROTTLING = 4
_IGNORE_TIMER_RESOLUTION = 0x4


@cache
def raise_timer_resolution() -> None:
    """Ask Windows for a tick of 1 ms, for the life of this process.

    With its usual tick of 15.6 ms, every short sleep would overrun, and look as if the arbiter were lagging.
    """
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        ctypes.WinDLL("winmm").timeBeginPeriod(1)
        # Windows 11 ignores that request from a process with no visible window, unless this throttling is turned off.
        # The three numbers are the structure's version, the kinds of throttling to set, and those to turn on. Older
        # versions of Windows refuse the call, which does no harm.
        state = (wintypes.ULONG * 3)(1, _IGNORE_TIMER_RESOLUTION, 0)
        if set_information := getattr(ctypes.WinDLL("kernel32"), "SetProcessInformation", None):
            this_process = wintypes.HANDLE(-1)
            set_information(this_process, _POWER_THROTTLING, state, ctypes.sizeof(state))
