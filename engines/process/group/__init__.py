"""Makes sure that no engine, and no child of one, outlives this process, however this process ends.

POSIX and Windows each implement the same two classes. A `Reaper` makes a `ProcessGroup` for each engine, and answers
for ending what is left of them. The engine is started with the group's `environment` and `popen_options`, and its
process is then given to `attach`. After that, `terminate` and `kill` act on the engine and all its descendants.
"""

import sys

if sys.platform == "win32":
    from arbiter.engines.process.group.windows import ProcessGroup, Reaper
else:
    from arbiter.engines.process.group.posix import ProcessGroup, Reaper

__all__ = ["ProcessGroup", "Reaper"]
