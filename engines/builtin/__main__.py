"""`python -m arbiter.engines.builtin random|search`."""

import os
import signal
import sys


def main(arguments: list[str]) -> int:
    from arbiter.engines.builtin import KINDS

    if len(arguments) != 1 or arguments[0] not in KINDS:
        print(f"usage: python -m arbiter.engines.builtin {'|'.join(KINDS)}", file=sys.stderr)
        return 2
    if not os.isatty(0):  # XBoard sends SIGINT to get an engine's attention.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.001)  # A search can keep the thread that reads input waiting for this long.

    from arbiter.engines.builtin.serve import BuiltinEngine

    try:
        BuiltinEngine(arguments[0]).run()
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    from importlib.util import find_spec

    if find_spec("arbiter") is None:  # The parent process may have added our folder to its path as it ran.
        sys.path.append(os.path.normpath(os.path.join(__file__, *[os.pardir] * 4)))
    os._exit(main(sys.argv[1:]))  # An orderly shutdown can wait for the thread that is blocked on standard input.
