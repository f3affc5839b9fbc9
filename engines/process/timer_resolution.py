"""Timers that are good to a millisecond."""

import sys
from functools import cache

_POWER_THROTTLING = 4
_IGNORE_TIMER_RESOLUTION = 0x4


@cache
def raise_timer_resolution() -> None:
    """For the life of this process. Windows' usual tick of 15.6 ms would make every short sleep look like a stall."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        ctypes.WinDLL("winmm").timeBeginPeriod(1)
        # Windows 11 ignores that for a process with no window in view, unless told not to. Older ones refuse this.
        state = (wintypes.ULONG * 3)(1, _IGNORE_TIMER_RESOLUTION, 0)  # Version, what we decide, what is on.
        if set_information := getattr(ctypes.WinDLL("kernel32"), "SetProcessInformation", None):
            this_process = wintypes.HANDLE(-1)
            set_information(this_process, _POWER_THROTTLING, state, ctypes.sizeof(state))
