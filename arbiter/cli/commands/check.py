"""`arbiter check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli.interrupts import run_interruptibly
from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.runlog import open_log, print_note
from arbiter.config.load import config_from, with_includes
from arbiter.config.parsing.document import Document, read_document
from arbiter.config.tables.daemon import DAEMON_TABLES, read_daemon
from arbiter.config.tables.model import Config
from arbiter.engines.spec import Identity
from arbiter.errors import InputError
from arbiter.formats.eco import opening_namer
from arbiter.gui.settings import settings_from
from arbiter.hosts.host import HostSetup
from arbiter.hosts.local import open_local_host
from arbiter.play.events import WantedEvents
from arbiter.play.plan import player_specs
from arbiter.protocol.text import one_line
from arbiter.store.fingerprint import fingerprint
from arbiter.tournament.openings import open_book
from arbiter.tournament.openings.genfens import GenfensFailed, generate_openings
from arbiter.tournament.openings.played import refuse_repeats
from arbiter.tournament.programs import with_builds
from arbiter.tournament.run_warnings import same_programs
from arbiter.tournament.runner import UnfitPlayers, check_players
from arbiter.tournament.schedules import make_schedule

_USERS = {"daemon": "`arbiter serve`", "gui": "`arbiter-engine` and `arbiter play`"}


def command(
    config: Path, /, *, overrides: Annotated[tuple[str, ...], Parameter(name="--set")] = (), json: bool = False
) -> None:
    """Validate a config and its whole book, and shake hands with its engines. Nothing is played.

    Parameters
    ----------
    config
        A TOML file: a match, or the config of a daemon or of a GUI.
    overrides
        KEY=VALUE, as match.games=100. It may be given several times.
    json
        Print JSON, with each engine's options.
    """
    kind, settings = _load(read_document(config), overrides)
    settings = with_builds(settings, tell=print_note)
    playing = settings.without_withdrawn()
    games = make_schedule(playing.match, len(playing.players)).total if kind == "match" else None
    with (
        open_book(settings.openings, settings.rules.variant, settings.match.seed) as book,
        open_log(settings.log) as log,
    ):
        book.check_all()
        refuse_repeats(settings, book)
        opening_namer(settings.output.eco)

        async def shake_hands() -> Sequence[Identity | None]:
            async with open_local_host(HostSetup(watch=WantedEvents(traffic=settings.log.traffic)), log.event) as host:
                try:
                    return await check_players(settings, book, host, log, source=str(config))
                except UnfitPlayers as unfit:
                    if kind == "match":  # Only a match's players are numbered as they are in the file.
                        raise
                    raise InputError("\n".join(f"{config}: {fault}" for fault in unfit.faults.values())) from None

        identities = run_interruptibly(shake_hands)
        if settings.openings.genfens:
            try:
                run_interruptibly(lambda: generate_openings(settings, player_specs(settings)[0], first=0, count=1))
            except GenfensFailed as failure:
                raise InputError(f"{config}: {failure}") from None
        for caution in same_programs(playing, fingerprint(playing, book.fingerprint)) if kind == "match" else ():
            log.warned(caution.kind, caution.message)
    checked = (each for each, player in zip(identities, settings.players, strict=True) if not player.withdrawn)
    players = list(zip(player_specs(playing), checked, strict=True))
    if json:
        rows = [{"name": spec.name, "time": str(spec.time), "engine": identity} for spec, identity in players]
        print_json({"kind": kind, "name": settings.name, "games": games, "openings": book.size, "players": rows})
        return
    for spec, identity in players:
        engine = f"{identity.name or 'unnamed'} ({identity.protocol})" if identity else "a seat"
        print(one_line(f"{spec.name}: {engine}, {spec.time}" if kind == "match" else f"{spec.name}: {engine}"))
    form = settings.match.format if settings.tune is None else "a tune"
    print(f"OK: {form}, {games} games." if kind == "match" else f"OK: a config for {_USERS[kind]}.")


def _load(document: Document, overrides: Sequence[str]) -> tuple[str, Config]:
    """Return the kind of config ("match", "daemon" or "gui") and its settings. A daemon's engines become players."""
    joined, others = with_includes(document, overrides)
    data = joined.data
    if "gui" in data or document.stem == "arbiter-engine":
        return "gui", settings_from(document, overrides)
    if data.keys() & DAEMON_TABLES:
        from arbiter.server.folder import DataFolder
        from arbiter.server.queue.submission import InitialMatch, listed_engines, read_submission

        served = read_daemon(joined, others)
        if "players" not in data:
            return "daemon", Config(served.engines, document.stem, log=served.log)
        submission, folder = InitialMatch.of(document, overrides).submission, DataFolder(served.daemon.data)
        return "match", read_submission(submission, listed_engines(served), folder, 0, trusted=True)
    try:
        return "match", config_from(document, overrides)
    except InputError as mistake:
        try:
            settings_from(document, overrides)
        except InputError:
            raise mistake from None
        raise InputError(f"{mistake}\nIt suits {_USERS['gui']}; to check it for those, add the table [gui].") from None
