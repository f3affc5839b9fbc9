"""The `arbiter-engine` executable, which a GUI installs as its engine."""

import os
import signal
import sys
from collections.abc import Sequence

from arbiter.cli.main import guarded
from arbiter.errors import InputError
from arbiter.gui.front_process import fork_worker
from arbiter.version import __version__

_NESTING_VARIABLE = "ARBITER_ENGINE_NESTING"
_MOST_NESTED = 3
_USAGE = """\
Usage: arbiter-engine [CONFIG | LINK]

An engine for a chess GUI, in UCI or XBoard. It referees, and saves each game as PGN.

  CONFIG  A TOML file that names the opponent. Without one, it looks for ARBITER_ENGINE_CONFIG
          and then for arbiter-engine.toml, and otherwise plays the built-in engine.
  LINK    A seat's link, to play at a daemon. ARBITER_SEAT may hold it too."""


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if given in (["--help"], ["-h"], ["--version"]):
        print(f"Chess Arbiter {__version__}" if given == ["--version"] else _USAGE)
        return 0
    return guarded(lambda: _run(given, owns_process=arguments is None))


def _run(arguments: list[str], *, owns_process: bool) -> int:
    if len(arguments) > 1 or any(argument.startswith("-") for argument in arguments):
        raise InputError("it takes one config or one seat's link, or nothing\nSee `arbiter-engine --help`.")
    _refuse_endless_nesting()
    endings = [signal.SIGTERM]
    if sys.platform == "win32":
        endings.append(signal.SIGBREAK)
    else:
        endings.append(signal.SIGHUP)
    if os.isatty(0):
        endings.append(signal.SIGINT)
    else:  # XBoard sends SIGINT to get an engine's attention.
        signal.signal(signal.SIGINT, lambda _number, _frame: None)
        if owns_process:
            fork_worker(endings)

    import trio

    from arbiter.cli.interrupts import on_signals
    from arbiter.gui.backend_switch import serve_gui
    from arbiter.gui.settings import SEAT_VARIABLE, find_config
    from arbiter.gui.stdio import claim_stdio
    from arbiter.protocol.seat import is_meant_as_link

    seat: str | None = os.environ.pop(SEAT_VARIABLE, None)  # The link is a secret, which no engine may inherit.
    config = None
    if arguments and is_meant_as_link(arguments[0]):
        seat = arguments[0]
    elif arguments:
        config = arguments[0]
    transport = claim_stdio()

    async def serve() -> str | None:
        async with on_signals(endings, transport.hang_up):  # An orderly end saves the game under way.
            return await serve_gui(transport, config or find_config(), seat)

    if (fault := trio.run(serve)) is not None:
        raise InputError(fault)
    return 0


def _refuse_endless_nesting() -> None:
    """Stop a chain of processes. If a config names `arbiter-engine` as the opponent, that may find the same config."""
    marks = os.environ[_NESTING_VARIABLE] = os.environ.get(_NESTING_VARIABLE, "") + "+"
    if len(marks) > _MOST_NESTED:
        raise InputError("arbiter-engine is its own opponent; name another engine in its config")


if __name__ == "__main__":
    sys.exit(main())
