"""Making sure that no engine, and no child of one, outlives this process, however it dies."""

import sys

if sys.platform == "win32":
    from arbiter.engines.process.group.windows import ProcessGroup, Reaper
else:
    from arbiter.engines.process.group.posix import ProcessGroup, Reaper

__all__ = ["ProcessGroup", "Reaper"]
