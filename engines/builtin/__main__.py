"""`python -m engines.builtin random|search`."""

import os
import signal
import sys


def main(arguments: list[str]) -> int:
    from engines.builtin import KINDS

    if len(arguments) != 1 or arguments[0] not in KINDS:
        print(f"usage: python -m engines.builtin {'|'.join(KINDS)}", file=sys.stderr)
        return 2
    if not os.isatty(0):  # XBoard sends SIGINT to get an engine's attention.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.001)  # How long a search can keep the reading thread waiting.

    from engines.builtin.serve import serve

    try:
        serve(arguments[0])
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    if root not in sys.path:  # Started by path, from a checkout that is not installed.
        sys.path.insert(0, root)
    os._exit(main(sys.argv[1:]))  # An orderly shutdown can wait for the thread that is blocked on standard input.
