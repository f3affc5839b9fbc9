"""`arbiter check`."""

from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter

from arbiter.cli.interrupts import run_until_interrupted
from arbiter.cli.main import INTERRUPTED
from arbiter.cli.runlog import open_log
from arbiter.config.load import load_config
from arbiter.play.events import Watch
from arbiter.play.host import open_local_host
from arbiter.play.plan import player_specs
from arbiter.tournament.formats import make_schedule
from arbiter.tournament.openings import open_book
from arbiter.tournament.run import check_players
from engines.spec import Identity
from protocol.text import one_line


def command(
    config: Path, /, *, overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (), json: bool = False
) -> int:
    """Validate a config and its whole book, and shake hands with its engines. Nothing is played.

    Parameters
    ----------
    config
        A TOML file.
    overrides
        KEY=VALUE, as match.games=100. It may be given several times.
    json
        Print JSON, with each engine's options.
    """
    settings = load_config(config, overrides)
    games = make_schedule(settings.match, len(settings.players)).total
    identities: list[Identity | None] = []
    with (
        open_book(settings.openings, settings.rules.variant, settings.match.seed) as book,
        open_log(settings.log) as log,
    ):
        book.check_all()

        async def shake_hands() -> None:
            async with open_local_host(1, watch=Watch(traffic=settings.log.traffic), on_traffic=log.event) as host:
                identities.extend(await check_players(settings, book, host, log, source=str(config)))

        if not run_until_interrupted(shake_hands):
            return INTERRUPTED
    players = list(zip(player_specs(settings), identities, strict=True))
    if json:
        rows = [{"name": spec.name, "time": str(spec.time), "engine": identity} for spec, identity in players]
        summary = {"name": settings.name, "games": games, "openings": book.size, "players": rows}
        print(msgspec.json.format(msgspec.json.encode(summary)).decode())
        return 0
    for spec, identity in players:
        engine = f"{identity.name or 'unnamed'} ({identity.protocol})" if identity else "a seat"
        print(one_line(f"{spec.name}: {engine}, {spec.time}"))
    print(f"OK: {settings.match.format}, {games} games.")
    return 0
