"""`arbiter report`."""

import sys
from pathlib import Path

from arbiter.cli.json_output import print_json
from arbiter.cli.statistics_flags import Model, sprt_from_flags
from arbiter.config.tables.model import Config
from arbiter.config.tables.sprt import Sprt
from arbiter.errors import InputError
from arbiter.file_contents import GAMES, SQLITE_MAGIC, is_blank_or_markup, precious_content
from arbiter.os_errors import explain_os_error
from arbiter.reports.csv import render_csv
from arbiter.reports.sprt_block import render_block
from arbiter.reports.text import render_report
from arbiter.tournament.report import Report


def command(
    file: Path,
    /,
    *,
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
    """Show the standings, crosstable and statistics of a run's store or of any PGN.

    Parameters
    ----------
    file
        A store, even of a run that is going on, or a PGN file, which may be packed.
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
    report, config = _read(file, test, player)
    if html is not None:
        _write_page(html, file, report, test)
    # Programs read JSON and CSV as UTF-8, whatever the console's code page is.
    if json:
        print_json(report)
    elif csv:
        sys.stdout.buffer.write(render_csv(report).encode("utf-8"))
    else:
        print(*filter(None, (render_report(report), render_block(report, config))), sep="\n\n")
    sys.stdout.flush()
    if csv:
        for warning in (*(caution.message for caution in report.cautions), *report.warnings):
            print(f"warning: {warning}", file=sys.stderr)


def _write_page(target: Path, source: Path, report: Report, test: Sprt | None) -> None:
    from arbiter.reports.history import history_of_pgn, history_of_store
    from arbiter.reports.html import render_html
    from arbiter.store.queries import StoreQueries

    with explain_os_error(f"cannot write {target}"):
        _refuse_to_overwrite(target, source)
        history = None
        if report.statistics is not None and source.is_file():  # A pipe cannot be read again.
            if _is_store(source):
                with StoreQueries.read(source) as store:
                    history = history_of_store(store.config(), store, report.sprt)
            else:
                history = history_of_pgn(source, report, test)
        target.write_bytes(render_html(report, history).encode("utf-8"))


def _refuse_to_overwrite(target: Path, source: Path) -> None:
    if content := GAMES if target.is_file() and target.samefile(source) else precious_content(target):
        raise InputError(f"{target} holds {content}; give --html another file")
    if target.suffix.lower() not in (".html", ".htm") and not is_blank_or_markup(target):
        raise InputError(f"{target} is not a page, and would be overwritten; give --html another file")


def _is_store(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC


def _read(path: Path, test: Sprt | None, player: str | None) -> tuple[Report, Config | None]:
    from arbiter.reports.from_pgn import report_from_pgn

    with explain_os_error(f"cannot read {path}"), open(path, "rb") as file:
        if not file.peek(len(SQLITE_MAGIC)).startswith(SQLITE_MAGIC):
            # A file name that is not in the system's encoding holds surrogates, which JSON cannot carry.
            return report_from_pgn(file, str(path).encode("utf-8", "replace").decode(), test, player), None
    if test is not None or player is not None:
        raise InputError(
            f"{path} is a store, whose config sets the first player and the SPRT\n"
            "For other hypotheses, report on its PGN, or give its counts to `arbiter stats`."
        )
    from arbiter.reports.from_store import report_from_store
    from arbiter.store.database import Store

    with Store.read(path) as store:
        return report_from_store(store), store.config()
