"""The imitation of fastchess, and the entry point of `arbiter-fastchess`."""

import sys
from collections.abc import Sequence

from arbiter.cli.startup import quick_imports


def main(arguments: Sequence[str] | None = None) -> int:
    with quick_imports():
        from arbiter.compat.fastchess.command import run

    return run(list(sys.argv[1:] if arguments is None else arguments))
