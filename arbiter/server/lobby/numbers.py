"""Small numbers for things that people name by typing."""

_FIRST_RANGE = 999


class SmallNumbers:
    """Counts up, and then starts again at 1, so a number that is typed a moment too late names nothing else."""

    def __init__(self) -> None:
        self._in_use: set[int] = set()
        self._last = 0

    def take(self) -> int:
        highest = max(_FIRST_RANGE, 2 * len(self._in_use))
        number = self._last % highest + 1
        while number in self._in_use:
            number = number % highest + 1
        self._in_use.add(number)
        self._last = number
        return number

    def give_back(self, number: int) -> None:
        self._in_use.remove(number)
