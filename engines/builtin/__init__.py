"""The built-in engine: a process that speaks UCI and XBoard."""

import os
import sys

KINDS = ("random", "search")


def command(kind: str) -> tuple[str, ...]:
    """Return the arguments that start the engine from any working directory."""
    if kind not in KINDS:
        raise ValueError(f"there is no built-in engine {kind!r}: choose {' or '.join(KINDS)}")
    # It is run by path and with -P, so that no folder named "arbiter" or "chess" in the working directory is imported.
    return sys.executable, "-P", os.path.join(os.path.dirname(os.path.abspath(__file__)), "__main__.py"), kind
