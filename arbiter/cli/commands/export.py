"""`arbiter export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from cyclopts import Parameter

from arbiter.cli.output.json_output import print_json
from arbiter.errors import InputError
from arbiter.file_contents import SQLITE_MAGIC
from arbiter.formats.pgn import writer as pgn_writer
from arbiter.os_errors import explain_os_error
from arbiter.protocol.text import one_line
from arbiter.store.saved_run import titled_output
from arbiter.store.set_aside import AmendableStore


def command(
    files: list[Path],
    /,
    *,
    json: bool = False,
    forfeits: bool = False,
    set_aside: bool = False,
    format: Literal["viriformat", "bulletformat", "bullet-text", "binpack"] | None = None,
    out: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    skip_checks: bool = False,
    skip_captures: bool = False,
    max_score: int | None = None,
    white_scores: bool = False,
) -> None:
    """Print a store's games as PGN, or write training data from stores and PGN.

    Parameters
    ----------
    files
        A run's store, even while the run is going on. With --format, any stores and PGN files, which may be packed.
    json
        Print each game's whole record, with its incident, as a line of JSON. With --format, print the counts as JSON.
    forfeits
        Only the games that were forfeited.
    set_aside
        The games that amendments have set aside, in place of those that count.
    format
        Write training data in this format. All the flags below need it.
    out
        The file for the data, or - for standard output.
    skip_checks
        Leave out the positions in which the side to move is in check.
    skip_captures
        Leave out the positions in which the move is a capture.
    max_score
        Leave out the positions in which a side leads by more centipawns than this, or has found a mate.
    white_scores
        Read a PGN's comments such as {+0.45/12} from White's side, and not from the mover's.
    """
    is_filtered = skip_checks or skip_captures or max_score is not None
    if format is None:
        if len(files) > 1 or out is not None or is_filtered or white_scores:
            raise InputError(
                "for training data, give --format viriformat, bulletformat, bullet-text or binpack\n"
                "Without it, `arbiter export STORE` prints the games of one store."
            )
        _print_games(files[0], json=json, forfeits=forfeits, set_aside=set_aside)
        return

    from arbiter.cli.training_data import describe_omissions, is_standard_output, write_data
    from arbiter.formats.training.game import MOST_CP, PositionFilter

    if out is None:
        raise InputError("--format needs --out FILE")
    if forfeits or set_aside:
        raise InputError("--forfeits and --set-aside cannot go with --format, as training data leaves those games out")
    if is_filtered and format == "viriformat":
        raise InputError("viriformat holds whole games, which the trainer filters; leave the filters out")
    if max_score is not None and not 0 <= max_score <= MOST_CP:
        raise InputError(f"--max-score must be from 0 to {MOST_CP}")
    is_piped = is_standard_output(out)
    if json and is_piped:
        raise InputError("standard output cannot hold both the data and --json")
    counts = write_data(
        files, out, format, PositionFilter(skip_checks, skip_captures, max_score), white_scores=white_scores
    )
    for warning in counts.warnings:
        print(f"warning: {one_line(warning)}", file=sys.stderr)
    if json:
        print_json(counts)
        return
    games = "1 game" if counts.games == 1 else f"{counts.games:,} games"
    written = f"Wrote {counts.positions:,} positions from {games} to {'standard output' if is_piped else out}."
    print(written, *describe_omissions(counts), sep="\n", file=sys.stderr if is_piped else sys.stdout)


def _print_games(store: Path, *, json: bool, forfeits: bool, set_aside: bool) -> None:
    with explain_os_error(f"cannot read {store}"), open(store, "rb") as file:
        if file.read(len(SQLITE_MAGIC)) != SQLITE_MAGIC:
            raise InputError(f"{store} is not a store. For training data from a PGN, give --format and --out")
    with AmendableStore.read(store) as opened:
        output = titled_output(opened.config())
        for record in opened.set_aside_records() if set_aside else opened.records():
            if record.incident is not None or not forfeits:
                text = msgspec.json.encode(record) + b"\n" if json else pgn_writer.render(record, output).encode()
                sys.stdout.buffer.write(text)
    sys.stdout.flush()
