"""How the daemon writes to its log, which the command line opens."""

from collections.abc import Callable

WriteLog = Callable[[str, str], None]  # It is given a level and a message.
