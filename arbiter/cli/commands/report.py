"""`arbiter report`."""

from pathlib import Path

from msgspec.structs import replace

from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.report_output import print_csv, refuse_to_overwrite, write_page
from arbiter.cli.statistics_flags import Model, sprt_from_flags
from arbiter.config.tables.model import Config
from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError
from arbiter.os_errors import explain_os_error
from arbiter.reports.csv import render_csv
from arbiter.reports.game_files import GameFiles, is_database
from arbiter.reports.sprt_block import render_block
from arbiter.reports.text import render_report
from arbiter.tournament.report import Report


def command(
    file: Path,
    /,
    *more: Path,
    json: bool = False,
    csv: bool = False,
    html: Path | None = None,
    player: str | None = None,
    elo0: float | None = None,
    elo1: float | None = None,
    model: Model | None = None,
    alpha: float | None = None,
    beta: float | None = None,
) -> None:
    """Show the standings, crosstable and statistics of a run's store, of any PGN, or of several files.

    Parameters
    ----------
    file
        A store, even of a run that is going on, or a PGN file, which may be packed, or a folder of them.
    more
        More of the same. Their games are reported as one PGN would be, and each is counted once.
    json
        Print JSON.
    csv
        Print CSV, with a row for each player.
    html
        Also write the standings and plots to this file, as a page that needs no other file.
    player
        For a PGN of two players, from whose side to count; by default the first game's White.
    elo0
        The Elo difference under H0; 0 by default. This flag, or any of the next four, asks for an SPRT of a PGN.
    elo1
        The Elo difference under H1; 5 by default.
    model
        The unit of elo0 and elo1; normalized by default.
    alpha
        The chance of accepting H1 when H0 holds; 0.05 by default.
    beta
        The chance of accepting H0 when H1 holds; 0.05 by default.
    """
    if json and csv:
        raise InputError("give either --json or --csv")
    test = sprt_from_flags(elo0=elo0, elo1=elo1, model=model, alpha=alpha, beta=beta)
    files = GameFiles([file, *more])
    with explain_os_error(f"cannot read {file}"):
        store = files.paths[0] if len(files.paths) == 1 and is_database(files.paths[0]) else None
    report, config = _read_games(files, test, player) if store is None else _read_store(store, test, player)
    if html is not None:
        refuse_to_overwrite(html, files.paths)
        write_page(html, _page(files, store, report, test))
    if json:
        print_json(report)
    elif csv:
        print_csv(render_csv(report), report.cautions, report.warnings)
    else:
        print(*filter(None, (render_report(report), render_block(report, config))), sep="\n\n")


def _page(files: GameFiles, store: Path | None, report: Report, test: Sprt | None) -> str:
    from arbiter.reports.history import history_of_games, history_of_store
    from arbiter.reports.html import render_html
    from arbiter.store.queries import StoreQueries

    if report.statistics is None or not all(map(Path.is_file, files.paths)):  # A pipe cannot be read again.
        return render_html(report, None)
    if store is None:
        return render_html(report, history_of_games(files, report, test))
    with StoreQueries.read(store) as opened:
        return render_html(report, history_of_store(opened.config(), opened, report.sprt))


def _read_games(files: GameFiles, test: Sprt | None, player: str | None) -> tuple[Report, None]:
    from arbiter.reports.from_pgn import report_from_games

    report = report_from_games(files, files.name, test, player)
    return replace(report, warnings=(*files.warnings, *report.warnings)), None


def _read_store(path: Path, test: Sprt | None, player: str | None) -> tuple[Report, Config]:
    if test is not None or player is not None:
        raise InputError(
            f"{path} is a store, whose config sets the first player and the SPRT\n"
            "For other hypotheses, report on its PGN, or give its counts to `arbiter stats`."
        )
    from arbiter.reports.from_store import report_from_store
    from arbiter.store.database import Store

    with Store.read(path) as store:
        return report_from_store(store), store.config()
