"""What holds only for standard chess is off in a variant, or refused by name."""

import pytest

from arbiter.config.load import load_config
from arbiter.config.tables.openings import Openings
from arbiter.errors import InputError
from arbiter.tournament.openings import open_book
from tests.support.matches import mock, write_config


def config_with(folder, variant, **tables):
    return load_config(write_config(folder, mock("A"), mock("B"), rules={"variant": variant}, **tables))


def first_opening(folder, variant, text, **settings):
    (folder / "book").write_text(text, encoding="utf-8")
    with open_book(Openings(file=str(folder / "book"), **settings), variant, 1) as book:
        return book.opening(0)


@pytest.mark.parametrize(
    ("spelling", "name"), [("Three-check", "3check"), ("King of the Hill", "kingofthehill"), ("ZH", "crazyhouse")]
)
def test_a_config_takes_the_usual_spellings(tmp_path, spelling, name):
    assert config_with(tmp_path, spelling).rules.variant == name


def test_tablebases_and_polyglot_books_are_refused(tmp_path):
    with pytest.raises(InputError, match="syzygy: its results hold for chess, not for Atomic"):
        config_with(tmp_path, "atomic", adjudication={"syzygy": [str(tmp_path)]})
    with pytest.raises(InputError, match="Polyglot book is for standard chess, not Atomic"):
        first_opening(tmp_path, "atomic", "0" * 16, format="polyglot")


def test_a_book_keeps_only_the_variants_own_opening_names(tmp_path):
    game = '[ECO "B01"]\n{}\n1. e4 d5 2. exd5 Qxd5 3. @e4 *\n'
    assert first_opening(tmp_path, "crazyhouse", game.format("")).tags == ()
    own = first_opening(tmp_path, "crazyhouse", game.format('[Variant "Crazyhouse"]\n'))
    assert (own.tags, own.moves[-1]) == ((("ECO", "B01"),), "P@e4")
    with pytest.raises(InputError, match='set variant = "atomic"'):
        first_opening(tmp_path, "crazyhouse", game.format('[Variant "Atomic"]\n'))


@pytest.mark.parametrize("counters", ["1+2 5 9", "5 9 +2+1"])
def test_resetting_the_counters_keeps_the_checks(tmp_path, counters):
    position = "4k3/8/8/8/8/8/8/R3K3 w - -"
    assert (
        first_opening(tmp_path, "3check", f"{position} {counters}\n", reset_counters=True).fen == f"{position} 1+2 0 1"
    )
