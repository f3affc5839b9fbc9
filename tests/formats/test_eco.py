import json
from pathlib import Path

import pytest

from arbiter.errors import InputError
from arbiter.formats.eco import _default_catalogue
from arbiter.formats.eco_pgn import load_catalogue, read_catalogue
from tests.support.matches import arbiter, mock, play, play_config, write_config
from tests.support.replay import read_games

CONFIGS = Path(__file__).parents[2] / "configs"
NAJDORF = (("ECO", "B90"), ("Opening", "Sicilian Defense"), ("Variation", "Najdorf Variation"))


def tags_in(path):
    games = read_games(path.read_text(encoding="utf-8"))
    return [tuple(game.headers.get(name) for name in ("ECO", "Opening", "Variation")) for game in games]


@pytest.mark.parametrize(
    ("fen", "moves", "tags"),
    [
        (None, "e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6 a1b1", NAJDORF),
        (None, "g1f3 a7a6 d2d4 c7c5 b1c3 c5d4 f3d4 d7d6 e2e4 g8f6", NAJDORF),
        ("rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq - 0 6", "", NAJDORF),
        (None, "e2e4 c7c5", (("ECO", "B20"), ("Opening", "Sicilian Defense"))),
        ("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1", "e2e4", ()),
        (None, "", ()),
    ],
)
def test_the_last_known_position_names_the_game(fen, moves, tags):
    assert _default_catalogue().tags(fen, moves.split()) == tags


def test_the_default_catalogue_is_whole():
    assert len(_default_catalogue().names) > 3000


def test_the_example_uses_its_own_names_which_stay_with_the_games(tmp_path):
    pgn = tmp_path / "out.pgn"
    play_config(CONFIGS / "own-names.toml", f"output.pgn='{pgn}'")
    assert tags_in(pgn) == [("B23", "Sizilianisch", "Geschlossen")] * 2
    whole = pgn.read_bytes()
    pgn.write_bytes(whole[:-40])
    play_config(CONFIGS / "own-names.toml", f"output.pgn='{pgn}'", "output.eco=false")
    assert pgn.read_bytes() == whole


@pytest.mark.parametrize(
    ("book", "tables", "tags"),
    [
        ("", {}, ("B20", "Sicilian Defense", None)),
        ('[ECO "?"]', {}, ("B20", "Sicilian Defense", None)),
        ('[Opening "Mine"]', {}, (None, "Mine", None)),
        ("", {"output": {"eco": False}}, (None, None, None)),
        ("", {"rules": {"variant": "chess960"}}, (None, None, None)),
    ],
)
def test_which_games_are_named(tmp_path, book, tables, tags):
    (tmp_path / "book.pgn").write_text(f"{book}\n\n1. e4 c5 *", encoding="utf-8")
    players = [{"name": name, "builtin": "random"} for name in "AB"]
    play(tmp_path, *players, openings={"file": "book.pgn"}, adjudication={"max_moves": 0}, **tables)
    assert tags_in(tmp_path / "match.pgn") == [tags]


def test_a_line_that_extends_another_is_read_whole(tmp_path):
    lines = ["1. e4 ; best\n *", "1. e4 ; best\ne5 (1... c5 2. Nf3) {open} *", "1.e4 e5 *", "1.e4 e5 2.f4 1-0"]
    (tmp_path / "eco.pgn").write_text("".join(f'[ECO "{n}"]\n\n{x}\n\n' for n, x in enumerate(lines)), encoding="utf-8")
    catalogue, moves = read_catalogue(str(tmp_path / "eco.pgn")), ["e2e4", "e7e5", "f2f4"]
    assert [catalogue.tags(None, moves[:plies])[0][1] for plies in (1, 2, 3)] == ["0", "1", "3"]


def test_a_large_catalogue_is_cached_by_its_content(tmp_path, monkeypatch):
    monkeypatch.setattr("arbiter.formats.eco_pgn.cache_folder", lambda: tmp_path)
    path = tmp_path / "eco.pgn"
    path.write_text('[ECO "B00"]\n\n1. e4 *\n\n' * 1000, encoding="utf-8")
    first = load_catalogue(str(path))
    (cached,) = (tmp_path / "eco").iterdir()
    cached.write_bytes(cached.read_bytes()[:-3])
    assert load_catalogue(str(path)) == first
    cached.write_bytes(cached.read_bytes().replace(b"B00", b"X99"))
    assert load_catalogue(str(path)).tags(None, ["e2e4"]) == (("ECO", "X99"),)
    path.write_text('[ECO "B01"]\n\n1. e4 *\n\n' * 1000, encoding="utf-8")
    assert load_catalogue(str(path)).tags(None, ["e2e4"]) == (("ECO", "B01"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "output.eco: cannot read"),
        ("1. e4 *", "names no opening"),
        ('[ECO "A"]\n1. e4 *\n[ECO "B"]\n1. e4 e4 *', "the opening at line 3: .*e4"),
    ],
)
def test_a_bad_catalogue_is_refused_before_any_file_is_touched(tmp_path, text, message):
    if text is not None:
        (tmp_path / "eco.pgn").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        play(tmp_path, mock("A"), mock("B"), output={"eco": "eco.pgn"})
    assert not (tmp_path / "match.sqlite").exists()


def test_reports_give_the_results_by_opening(tmp_path):
    lines = [
        ("C20", "<Open>", "1. e4 e5"),
        ("C25", "<Open>", "1. e4 e5 2. Nc3"),
        ("A00", "Fool", "1. f3 e5 2. g4 Qh4#"),
    ]
    book = "".join(f'[ECO "{code}"]\n[Opening "{name}"]\n\n{moves} *\n\n' for code, name, moves in lines)
    (tmp_path / "book.pgn").write_text(book, encoding="utf-8")
    players = [{"name": name, "builtin": "random"} for name in "AB"]
    tables = {"openings": {"file": "book.pgn"}, "adjudication": {"max_moves": 0}, "match": {"games": 5}}
    play_config(write_config(tmp_path, *players, **tables))
    counts = ("name", "eco", "games", "white_wins", "draws", "black_wins", "first_player_points")
    rows = [("<Open>", "C20-C25", 4, 0, 4, 0, 2), ("Fool", "A00", 1, 0, 0, 1, 0)]
    for source in ("match.sqlite", "match.pgn"):
        report = json.loads(arbiter("report", tmp_path / source, "--json").stdout)
        assert report["openings"] == [dict(zip(counts, row, strict=True)) for row in rows]
    text = arbiter("report", tmp_path / "match.pgn", "--html", tmp_path / "out.html").stdout
    assert "<Open> C20-C25 4 0 4 0 50.0% 50.0%" in " ".join(text.split())
    assert "&lt;Open&gt;" in (tmp_path / "out.html").read_text(encoding="utf-8")
