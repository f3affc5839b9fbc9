"""`arbiter play`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from arbiter.cli.interrupts import run_interruptibly
from arbiter.errors import InputError


def command(
    config_or_link: str | None = None,
    /,
    *,
    color: Literal["white", "black", "lot"] = "lot",
    time: str | None = None,
    variant: str | None = None,
    name: str | None = None,
    pgn: Path | None = None,
    overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
) -> None:
    """Play in the terminal: against an engine, at a seat of a daemon, or in its lobby.

    Parameters
    ----------
    config_or_link
        A TOML file that names the opponent, or a seat's or a member's link.
        With neither, ARBITER_SEAT or the built-in engine.
    color
        Your colour.
    time
        Both players' time control, as 300+2, or inf.
    variant
        The variant, as crazyhouse or atomic.
    name
        Your name in the PGN.
    pgn
        The file to which the game is appended.
    overrides
        KEY=VALUE, as rules.allow_undo=true. It may be given several times.
    """
    from arbiter.cli.terminal.local import LocalSeat
    from arbiter.cli.terminal.member import seat_by_link
    from arbiter.cli.terminal.session import play_at
    from arbiter.config.tables.gui import NOT_A_LINK
    from arbiter.gui.settings import SEAT_VARIABLE, load_settings, with_choices
    from arbiter.protocol.seat import is_meant_as_link, parse_link

    inherited = os.environ.pop(SEAT_VARIABLE, None)  # It is a secret, which no engine may inherit.
    seat = inherited or None
    if config_or_link is not None:
        seat = config_or_link if is_meant_as_link(config_or_link) else None
    if seat is None:
        clock = () if time is None else (f"time.control='{time}'", "time.move_time=")
        rules = () if variant is None else (f"rules.variant='{variant}'",)
        config = with_choices(
            load_settings(config_or_link, (*overrides, *clock, *rules)), name, None, None if pgn is None else str(pgn)
        )
        seat = config.gui.seat
    if seat is None:
        side = None if color == "lot" else color == "white"
        run_interruptibly(lambda: play_at(LocalSeat(config, side)))
        return
    if (link := parse_link(seat)) is None:
        raise InputError(NOT_A_LINK)
    if color != "lot" or time or variant or name or pgn or overrides:
        raise InputError(
            "at a seat, the match's config governs; leave out --color, --time, --variant, --name, --pgn and --set"
        )

    async def play_by_link() -> None:
        await play_at(await seat_by_link(link, typed=os.isatty(0)))

    run_interruptibly(play_by_link)
