"""Collects the slips of a book or a suite: small mistakes that leave no doubt about what was meant."""


class Slips:
    """A file gets one warning, which names each kind of slip once. Its reader sets `line` before each entry."""

    def __init__(self, path: str) -> None:
        self.line = 0
        self._path = path
        self._first_lines: dict[str, int] = {}
        self._has_warned = False

    def note(self, slip: str) -> None:
        self._first_lines[slip] = min(self.line, self._first_lines.get(slip, self.line))

    def take_warning(self) -> str | None:
        """Give the warning about the slips so far, unless there is none or it was given before."""
        if self._has_warned or not self._first_lines:
            return None
        self._has_warned = True
        slips = sorted(self._first_lines.items(), key=lambda item: item[1])
        listed = ", ".join(f"{slip} (first at line {line})" for slip, line in slips)
        return f"{self._path} is read in spite of its slips: {listed}"
