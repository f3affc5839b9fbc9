"""UCI's rule that unknown words at the start of a line are skipped."""

from collections.abc import Container

from arbiter.protocol.text import STRAY_CHARACTERS

REPLY_WORDS = frozenset({"id", "uciok", "readyok", "bestmove", "copyprotection", "registration", "info", "option"})
# A line with one of these is a comment, or a complaint that quotes a command.
_REMARKS = ("#", "//", "unknown", "unrecognized", "unrecognised", "error", "illegal", "invalid")


def after_unknown_words(line: str, known: Container[str]) -> str | None:
    """Return the rest of a line from its first known word on, or None if it has none or begins with one."""
    words = line.split()
    for place, word in enumerate(words):
        if word.rstrip(STRAY_CHARACTERS) in known:
            return line.split(None, place)[place] if place else None
        if word.lower().startswith(_REMARKS):
            break
    return None
