"""Making sure that no engine, and no child of one, outlives this process, however it dies."""

import sys

if sys.platform == "win32":
    from arbiter.engines.process.group.windows import Keeper, Tree
else:
    from arbiter.engines.process.group.posix import Keeper, Tree

__all__ = ["Keeper", "Tree"]
