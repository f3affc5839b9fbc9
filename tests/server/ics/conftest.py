from itertools import product
from string import ascii_lowercase

import pytest

from tests.support.ics import Club

_NAMES = ("P" + "".join(letters) for letters in product(ascii_lowercase, repeat=2))


@pytest.fixture(scope="session")
def club(tmp_path_factory):
    with Club(tmp_path_factory.mktemp("club"), grace=600) as club:
        yield club


@pytest.fixture
def member(club):
    """Logs a new member in."""
    return lambda **options: club.member(next(_NAMES), **options)


@pytest.fixture
def pair(member):
    """White and Black, in a game that has begun."""
    white, black = member(), member(timeseal=True)
    white.send(f"match {black.name} 3 2 w")
    black.expect(rf"Challenge: {white.name} \(----\) \[white\] {black.name} \(----\) unrated blitz 3 2\.")
    black.send("accept")
    white.board()
    black.board()
    return white, black
