"""What `arbiter report` and `arbiter ratings` both do with CSV and with pages."""

import sys
from collections.abc import Iterable
from pathlib import Path

from arbiter.errors import InputError
from arbiter.file_contents import GAMES, is_blank_or_markup, precious_content
from arbiter.os_errors import explain_os_error
from arbiter.protocol.text import one_line
from arbiter.tournament.caution import Caution


def print_csv(text: str, cautions: Iterable[Caution], warnings: Iterable[str]) -> None:
    """Print CSV in UTF-8, which programs expect of it, and on standard error what it has no place for."""
    sys.stdout.buffer.write(text.encode("utf-8"))
    sys.stdout.flush()
    for warning in (*(caution.message for caution in cautions), *warnings):
        print(f"warning: {one_line(warning)}", file=sys.stderr)


def refuse_to_overwrite(target: Path, sources: Iterable[Path]) -> None:
    """Raise InputError unless a page may be written to `target`."""
    with explain_os_error(f"cannot write {target}"):
        is_source = target.is_file() and any(map(target.samefile, sources))
        if content := GAMES if is_source else precious_content(target):
            raise InputError(f"{target} holds {content}; give --html another file")
        if target.suffix.lower() not in (".html", ".htm") and not is_blank_or_markup(target):
            raise InputError(f"{target} is not a page, and would be overwritten; give --html another file")


def write_page(target: Path, page: str) -> None:
    with explain_os_error(f"cannot write {target}"):
        target.write_bytes(page.encode("utf-8"))
