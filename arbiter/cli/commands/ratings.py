"""`arbiter ratings`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from arbiter.cli.output.json_output import print_json
from arbiter.cli.output.report_output import print_csv, refuse_to_overwrite, write_page
from arbiter.errors import InputError
from arbiter.formats.pgn.results import player_name
from arbiter.reports.game_files import GameFiles
from arbiter.reports.ratings import ordo_files
from arbiter.reports.ratings.settings import ELO_SCALE, ListSettings


def command(
    *files: Path,
    file_list: Path | None = None,
    anchor: list[str] | None = None,
    anchors: Path | None = None,
    loose_anchors: Path | None = None,
    average: float | None = None,
    aliases: Path | None = None,
    exclude: Path | None = None,
    include: Path | None = None,
    min_games: int | None = None,
    variant: list[str] | None = None,
    white_advantage: Annotated[str, Parameter(allow_leading_hyphen=True)] = "0",
    draw_rate: float | None = None,
    scale: float | None = None,
    json: bool = False,
    csv: bool = False,
    html: Path | None = None,
) -> None:
    """Make a rating list from any number of PGN files, stores and folders.

    Parameters
    ----------
    files
        PGN files, which may be packed, stores, and folders of them. A game that several hold is counted once.
    file_list
        A file that names more of them, one on each line.
    anchor
        NAME=ELO fixes a player's rating. It may be repeated.
    anchors
        A file with rows of a name and its fixed rating.
    loose_anchors
        A file with rows of a name, its rating, and that rating's standard deviation.
    average
        The mean rating of a group that has no anchor; 0 by default.
    aliases
        A file with rows of a main name and its aliases.
    exclude
        A file of names, one on each line, whose games are left out.
    include
        A file of names, one on each line. Only the games among them count.
    min_games
        List only the players who have so many games. The others' games still count.
    variant
        Count only the games of this variant. It may be repeated.
    white_advantage
        What having White is worth in Elo, or auto to fit that.
    draw_rate
        The percentage of draws between equal players, for intervals and bounds; fitted by default.
    scale
        The difference at which a player expects 76%. It is Elo's 200.2 by default, and 202 in Ordo.
    json
        Print JSON.
    csv
        Print CSV, with a row for each player.
    html
        Also write the list and a plot to this file, as a page that needs no other file.
    """
    if json and csv:
        raise InputError("give either --json or --csv")
    paths = [*files, *map(Path, ordo_files.read_list(file_list) if file_list else ())]
    if not paths:
        raise InputError("name at least one PGN file, store or folder\nSee `arbiter ratings --help`.")
    if draw_rate is not None and not 0 < draw_rate < 100:
        raise InputError("--draw-rate must be a percentage above 0 and below 100")
    advantage = None if white_advantage == "auto" else ordo_files.read_elo(white_advantage, "--white-advantage")
    settings = ListSettings(
        anchors=[
            *map(_anchor, anchor or ()),
            *(ordo_files.read_anchors(anchors, loose=False) if anchors else ()),
            *(ordo_files.read_anchors(loose_anchors, loose=True) if loose_anchors else ()),
        ],
        aliases=ordo_files.read_aliases(aliases) if aliases else {},
        excluded=ordo_files.read_names(exclude) if exclude else [],
        included=ordo_files.read_names(include) if include else None,
        variants=tuple(variant or ()),
        min_games=min_games or 0,
        white_advantage=advantage,
        draw_rate=None if draw_rate is None else draw_rate / 100,
        scale=ELO_SCALE if scale is None else ordo_files.read_elo(str(scale), "--scale", least=1),
        average=ordo_files.read_elo(str(average or 0), "--average"),
    )
    _show(GameFiles(paths, comments=False), settings, json=json, csv=csv, html=html)


def _anchor(text: str) -> tuple[str, float, float]:
    name, _, elo = text.rpartition("=")
    if not name:
        raise InputError(f'--anchor takes NAME=ELO, not "{text}"; a file of anchors goes with --anchors')
    return player_name(name), ordo_files.read_elo(elo, f"--anchor {name}"), 0


def _show(files: GameFiles, settings: ListSettings, *, json: bool, csv: bool, html: Path | None) -> None:
    from arbiter.reports.ratings import render
    from arbiter.reports.ratings.build import build_list  # This imports numpy, which `arbiter --help` does not need.

    if html is not None:
        refuse_to_overwrite(html, files.paths)
    ratings = build_list(files, settings)
    if html is not None:
        write_page(html, render.render_html(ratings))
    if json:
        print_json(ratings)
    elif csv:
        print_csv(render.render_csv(ratings), ratings.cautions, ratings.warnings)
    else:
        print(render.render_text(ratings))
