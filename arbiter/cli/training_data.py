"""The files and the messages of `arbiter export --format`."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arbiter.errors import InputError
from arbiter.file_contents import SQLITE_MAGIC, precious_content
from arbiter.formats.pgn.results import read_results
from arbiter.formats.training.export import Counts, Export
from arbiter.formats.training.game import LeftOut, PositionFilter, Reason, TrainingGame
from arbiter.formats.training.sources import from_pgn, from_record
from arbiter.os_errors import explain_os_error
from arbiter.protocol.text import one_line
from arbiter.store.database import Store
from arbiter.whole_file import replacing

_REASONS: dict[Reason, str] = {
    "unfinished": "unfinished",
    "forfeited": "forfeited",
    "variant": "of other variants",
    "damaged": "damaged",
    "unscored": "with no scores",
}


def write_data(
    files: Sequence[Path], out: Path, format_name: str, unwanted: PositionFilter, *, white_scores: bool
) -> Counts:
    """Write the games of stores and PGN files to `out`, which is changed only if all goes well."""
    _check_files(files, out)
    first_file_of_run: dict[str, str] = {}
    with explain_os_error(f"cannot write {out}"), _whole_or_nothing(out) as file:
        export = Export(file, format_name, unwanted)
        for path in files:
            # A file name that is not in the system's encoding holds surrogates, which JSON cannot carry.
            name, run_ids = str(path).encode("utf-8", "replace").decode(), set[str]()
            export.add_file(_games(path, name, run_ids, white_scores), name)
            for other in sorted({first_file_of_run.setdefault(run, name) for run in run_ids if run} - {name}):
                export.counts.warnings.append(f"{other} and {name} are from one run, so games may be in the data twice")
        if not export.counts.positions:
            lines = *describe_omissions(export.counts), *export.counts.warnings
            raise InputError("\n".join(("there are no positions to write", *lines)))
        export.finish()
    return export.counts


def describe_omissions(counts: Counts) -> Iterator[str]:
    names = ", ".join(f"{one_line(name)} {count:,}" for name, count in counts.variants.items())
    games = [
        f"{count:,} {_REASONS[reason]}" + (f" ({names})" if reason == "variant" else "")
        for reason, count in counts.games_left_out.items()
        if count
    ]
    if games:
        yield f"Games left out: {', '.join(games)}."
    kinds = (counts.unscored_positions, "from the book or with no score"), (counts.filtered_positions, "filtered")
    if positions := [f"{count:,} {words}" for count, words in kinds if count]:
        yield f"Positions left out: {', '.join(positions)}."


def is_standard_output(out: Path) -> bool:
    with suppress(OSError, ValueError):
        return str(out) == "-" or (out.is_symlink() and os.path.samestat(out.stat(), os.fstat(sys.stdout.fileno())))
    return False


def _check_files(files: Sequence[Path], out: Path) -> None:
    """Find what can be found before the work, which may take hours."""
    seen: dict[str, Path] = {}
    for path in files:
        with explain_os_error(f"cannot read {path}"):
            path.stat()
            if out.is_file() and out.samefile(path):
                raise InputError(f"{out} is one of the files to read; give --out another file")
        if (real := os.path.realpath(path)) in seen:
            raise InputError(f"{path} is given twice, so its games would be in the data twice")
        seen[real] = path
    with explain_os_error(f"cannot write {out}"):
        content = precious_content(out)
        if out.name.endswith(("-wal", "-shm")) and not content:  # A store's latest games are in a file beside it.
            content = precious_content(str(out)[:-4])
        if content:
            raise InputError(f"{out} holds {content}; give --out another file")


def _games(path: Path, name: str, run_ids: set[str], white_scores: bool) -> Iterator[TrainingGame | LeftOut]:
    """Read a store or a PGN, and add the ids of its runs to `run_ids`."""
    with explain_os_error(f"cannot read {name}"), open(path, "rb") as file:
        if not file.peek(len(SQLITE_MAGIC)).startswith(SQLITE_MAGIC):
            for game in read_results(file, name, with_moves=False):
                run_ids.add(game.tags.get("runid", ""))
                yield from_pgn(game, name, white_scores=white_scores)
            return
    with Store.read(path) as store:
        for record in store.records():
            run_ids.add(record.run_id)
            yield from_record(record, name)


@contextmanager
def _whole_or_nothing(out: Path) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `out` when it is complete. A pipe or a device is written directly."""
    if is_standard_output(out):
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif out.exists() and not out.is_file():
        with open(out, "wb") as file:
            yield file
    else:
        with replacing(os.path.realpath(out)) as file:
            yield file
