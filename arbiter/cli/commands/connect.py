"""`arbiter connect`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from arbiter.errors import InputError
from arbiter.protocol.seat import is_meant_as_link, parse_link


def command(
    link: str,
    /,
    *program: Annotated[str, Parameter(allow_leading_hyphen=True)],
    protocol: Literal["uci", "xboard"] | None = None,
    retry: float = 300,
) -> None:
    """Seat an engine of this machine at a daemon's match: arbiter connect LINK -- COMMAND.

    Parameters
    ----------
    link
        The seat's link. Leave it out if it is in ARBITER_SEAT.
    program
        The engine and its arguments.
    protocol
        Left out, it is detected.
    retry
        For how many seconds to try again when the connection is lost.
    """
    from arbiter.cli.interrupts import run_interruptibly
    from arbiter.cli.relay import keep_seated
    from arbiter.config.parsing.programs import find_program, is_path
    from arbiter.engines.spec import EngineSpec

    hidden = os.environ.pop("ARBITER_SEAT", "")  # The engine must not inherit it.
    if hidden and not is_meant_as_link(link):
        link, program = hidden, (link, *program)
    seat = parse_link(link)
    if seat is None:
        raise InputError("give the seat's link, as `arbiter submit` printed it: http://HOST:PORT/#seat=TOKEN")
    if not program:
        raise InputError("name the engine, as in: arbiter connect LINK -- stockfish")
    try:
        path = find_program(program[0], folder=Path.cwd(), directory=None)
    except ValueError as error:
        raise InputError(str(error)) from None
    directory = os.getcwd() if is_path(program[0]) or program[1:] else None
    spec = EngineSpec(name=Path(path).stem, command=(path, *program[1:]), protocol=protocol, directory=directory)
    run_interruptibly(lambda: keep_seated(seat, spec, retry))
