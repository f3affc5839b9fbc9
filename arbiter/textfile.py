"""Decodes text files as people save them."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def wide_encoding(head: bytes) -> str | None:
    """Name the UTF-16 or UTF-32 codec that a file's first bytes call for, or None if it is in neither."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a byte-order mark, UTF-16 shows by a zero in every other byte.
    if len(head) >= 4 and head[0] and head[2] and not (head[1] or head[3]):
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not (head[0] or head[2]):
        return "utf-16-be"
    return None


def decode_narrow(data: bytes) -> str:
    """Decode UTF-8, or else Windows-1252, and drop a byte-order mark."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, drop a byte-order mark, and end every line with LF."""
    encoding = wide_encoding(data)
    text = data.decode(encoding, errors="replace") if encoding else decode_narrow(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")
