"""The limits that keep a file with few entries and much else from holding us up. They lie far above real use."""

MOST_ENTRY_BYTES = 1 << 20
TOO_LONG = f"this entry is longer than {MOST_ENTRY_BYTES >> 20} MiB"
TOO_MANY_LINES = "the file has over a million lines with hardly an entry among them; remove the blank lines and remarks"
_SPARE_LINES = 1_000_000
_LINES_PER_ENTRY = 2000


def has_too_many_lines(lines: int, entries: int) -> bool:
    """Whether the part of a file that was read so far is nearly all blank lines, remarks or the like."""
    return lines > _SPARE_LINES + _LINES_PER_ENTRY * entries
