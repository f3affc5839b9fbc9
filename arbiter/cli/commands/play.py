"""`arbiter play`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from arbiter.cli.interrupts import run_interruptibly
from arbiter.errors import InputError

if TYPE_CHECKING:
    from arbiter.config.tables.gui import GuiConfig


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
    from arbiter.gui.settings import SEAT_VARIABLE, with_choices
    from arbiter.protocol.seat import is_meant_as_link, parse_link

    inherited = os.environ.pop(SEAT_VARIABLE, None)  # It is a secret, which no engine may inherit.
    seat = inherited or None
    if config_or_link is not None:
        seat = config_or_link if is_meant_as_link(config_or_link) else None
    if seat is None:
        settings = _settings(config_or_link, overrides, time, variant)
        config = with_choices(settings, name, None, None if pgn is None else str(pgn))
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


def _settings(path: str | None, overrides: tuple[str, ...], time: str | None, variant: str | None) -> "GuiConfig":
    """Load the config with the flags as overrides. A mistake in a flag is reported under the flag's name."""
    from arbiter.config.parsing.problems import ConfigError, Key, Problem
    from arbiter.gui.settings import load_settings

    flags: dict[Key, str] = {}
    if time is not None:
        overrides, flags["time", "control"] = (*overrides, f"time.control='{time}'", "time.move_time="), "--time"
    if variant is not None:
        overrides, flags["rules", "variant"] = (*overrides, f"rules.variant='{variant}'"), "--variant"
    try:
        return load_settings(path, overrides)
    except ConfigError as error:
        raise ConfigError(
            [Problem((), each.message, flags[each.key]) if each.key in flags else each for each in error.problems]
        ) from None
