"""The games that cutechess-cli 1.5.1 and fastchess 1.8.2 played: round, White, Black, opening and perhaps result."""

import pytest

from arbiter.compat.cutechess.options import read_options
from arbiter.compat.fastchess.options import read_settings
from arbiter.compat.fastchess.translation import adjust_settings, translate
from arbiter.config.load import config_from
from arbiter.config.parsing.document import parse_document
from arbiter.config.write import config_to_toml
from arbiter.tournament.openings import open_book
from arbiter.tournament.schedules import make_schedule

RESULTS = {"+": "1-0", "-": "0-1"}
SEEN = [
    ("cutechess", 2, "-rounds 4", "1AB0 2BA1 3AB2 4BA3"),
    ("cutechess", 2, "-rounds 7 -repeat 3", "1AB0 2BA0 3AB0 4BA1 5AB1 6BA1 7AB2"),
    ("cutechess", 3, "-rounds 2 -games 2 -repeat", "1BC0 1CB0 2AC1 2CA1 3AB2 3BA2 4BC3 4CB3 5AC4 5CA4 6AB5 6BA5"),
    ("cutechess", 4, "-rounds 2", "1AD0 1BC1 2AC2 2DB3 3AB4 3CD5 4DA6 4CB7 5CA0 5BD1 6BA2 6DC3"),
    ("cutechess", 5, "-reverse", "1EB0 1DC1 2EA2 2CB3 3DA4 3CE5 4CA6 4BD7 5BA0 5ED1"),
    (
        "cutechess",
        3,
        "-games 2 -rounds 2 -noswap -reverse",
        "1CB0 1CB1 2CA2 2CA3 3BA4 3BA5 4BC6 4BC7 5AC0 5AC1 6AB2 6AB3",
    ),
    ("cutechess", 3, "policy=encounter -games 3", "1BC0 1CB0 1BC0 2AC1 2CA1 2AC1 3AB2 3BA2 3AB2"),
    ("cutechess", 4, "policy=round -games 2", "1AD0 1DA0 1BC0 1CB0 2AC1 2CA1 2DB1 2BD1 3AB2 3BA2 3CD2 3DC2"),
    ("cutechess", 4, "-tournament gauntlet -seeds 2 -rounds 2", "1AC0 1AD1 1BC2 1BD3 2CA4 2DA5 2CB6 2DB7"),
    ("cutechess", 4, "-tournament pyramid -rounds 2", "1BA0 2CA1 2CB2 3DA3 3DB4 3DC5 4AB6 5AC7 5BC0 6AD1 6BD2 6CD3"),
    ("cutechess", 2, "order=random start=3 -srand 7 -rounds 10", "1AB6 2BA1 3AB5 4BA4 5AB0 6BA2 7AB3 8BA7 9AB6 10BA1"),
    (
        "cutechess",
        5,
        "-tournament knockout -seeds 5 -games 2 -repeat",
        "1DE0= 1ED0+ 2AC1= 2CA1+ 2BE2= 2EB2= 2BE3= 2EB3= 2BE4+ 2EB4= 3CB5- 3BC5=",
    ),
    (
        "cutechess",
        6,
        "order=random -srand 11 -tournament knockout -seeds 1 -games 3",
        "1DF5- 1FD2= 1DF1= 1CB3= 1BC6= 1CB0- 2AF7- 2FA4+ 2EB5= 2BE2= 2EB1= 2BE3= 2EB6= 2BE0= 2EB7- 3FB4= "
        "3BF5= 3FB2= 3BF1= 3FB3= 3BF6= 3FB0= 3BF7-",
    ),
    ("cutechess", 3, "-srand 2 -tournament knockout -games 4", "1CB0- 1BC1+ 1CB2= 2AB3= 2BA4+ 2AB5-"),
    ("fastchess", 2, "", "1AB0 1BA0 2AB1 2BA1"),
    ("fastchess", 2, "-games 3 -rounds 1 -reverse", "1BA0 2AB1 3BA2"),
    ("fastchess", 2, "-noswap", "1AB0 1AB0 2AB1 2AB1"),
    ("fastchess", 3, "-rounds 2", "1AB0 1BA0 2AC1 2CA1 3BC0 3CB0 4AB1 4BA1 5AC0 5CA0 6BC1 6CB1"),
    ("fastchess", 4, "-rounds 2 -games 1", "1AB0 2CA1 3AD0 4CB1 5BD0 6DC1 7AB0 8CA1 9AD0 10CB1 11BD0 12DC1"),
    ("fastchess", 4, "-tournament gauntlet -seeds 2 -rounds 1", "1AB0 1BA0 2AC0 2CA0 3AD0 3DA0 4BC0 4CB0 5BD0 5DB0"),
    (
        "fastchess",
        2,
        "order=random start=3 -srand 12701173060096406845 -rounds 10 -games 1",
        "1AB2 2BA4 3AB1 4BA6 5AB3 6BA0 7AB7 8BA5 9AB2 10BA4",
    ),
]


def translated(peer, count, flags):
    engines = " ".join(f"-engine name={name}" for name in "ABCDEF"[:count])
    words = f"{engines} -each cmd=x proto=uci tc=1 -openings file=book.epd format=epd {flags}".split()
    if peer == "cutechess":
        return read_options(words, find_programs=False).config
    settings = read_settings(words, [])
    adjust_settings(settings, [])
    return translate(settings, [], find_programs=False)


@pytest.mark.parametrize(("peer", "count", "flags", "games"), SEEN, ids=[" ".join(map(str, each[:3])) for each in SEEN])
def test_the_printed_config_gives_the_peers_games(folder, peer, count, flags, games):
    text = config_to_toml(translated(peer, count, flags))
    config = config_from(parse_document(text, folder=folder, source="printed"), find_programs=False)
    schedule, keys = make_schedule(config.match, count), set()
    with open_book(config.openings, "standard", config.match.seed) as book:
        for game in games.split():
            assert not schedule.finished
            fixture = schedule.next_game()
            file = book.opening(fixture.opening).fen.split("/")[7].partition("K")[0] or "0"
            players = "ABCDEF"[fixture.white] + "ABCDEF"[fixture.black]
            assert f"{schedule.round_of(fixture.key, fixture.number)}{players}{file}" == game.rstrip("+=-")
            schedule.record(fixture, RESULTS.get(game[-1], "1/2-1/2"))
            keys.add(fixture.key)
    assert (schedule.next_game(), schedule.finished, len(keys)) == (None, True, len(games.split()))
    assert len(schedule.standings()) == count


@pytest.mark.parametrize(("peer", "counters"), [("cutechess", ["0 1", "3 4"]), ("fastchess", ["7 31", "3 4"])])
def test_move_counters_in_a_book(folder, peer, counters):
    position = "4k3/pp6/8/8/8/8/PP6/K7 w - -"
    (folder / "book.epd").write_text(f"{position} 7 31\n{position} hmvc 3; fmvn 4;\n", encoding="utf-8")
    with open_book(translated(peer, 2, "").openings, "standard", 0) as book:
        assert [book.opening(index).fen for index in (0, 1)] == [f"{position} {each}" for each in counters]


@pytest.mark.parametrize("peer", ["cutechess", "fastchess"])
def test_a_long_schedule_is_not_built_in_advance(peer):
    schedule = make_schedule(translated(peer, 3, "-games 2 -rounds 102400000").match, 3)
    assert (schedule.total, schedule.next_game().number) == (614_400_000, 1)
