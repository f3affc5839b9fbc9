import csv
import io
import json

import chess.pgn
import pytest

from arbiter.cli.main import main
from arbiter.stats.llr import log_likelihood_ratio


def game(white, black, result, moves="1. e4", **tags):
    tags = {"Event": "Test", "White": white, "Black": black, "Result": result, **tags}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"


@pytest.fixture
def report(tmp_path, capsys):
    def run(games, *flags, status=0):
        path = tmp_path / "games.sqlite"  # The content counts, not the name.
        path.write_text("".join(games), encoding="utf-8")
        assert main(["report", str(path), *flags]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in flags else out

    return run


def pentanomial(document):
    return [document["statistics"][f"p{score}"] for score in range(5)]


def interleaved(marks):
    """Two pairs, finished out of order: dev wins both games of one, and loses both of the other."""
    games = [("dev", "base", "1-0"), ("base", "dev", "1-0"), ("base", "dev", "0-1"), ("dev", "base", "0-1")]
    return [game(*each, **tags) for each, tags in zip(games, marks, strict=True)]


@pytest.mark.parametrize(
    "marks",
    [
        [{"GameId": f"1.1.{end}"} for end in ("1.1", "2.2", "1.2", "2.1")],
        [{"Round": number} for number in "1212"],
        [{"Round": number, "FEN": "same"} for number in "1212"],
        [{"Round": number, "FEN": fen} for number, fen in zip("1423", "abab", strict=True)],
        [{"Round": number, "FEN": "same"} for number in "1423"],
        [{"moves": f"1. {move} {{book}} e6 {{+0.1/9}}"} for move in ("e4", "d4", "e4", "d4")],
    ],
    ids=["our ids", "rounds", "rounds of one opening", "positions", "a round each", "book moves"],
)
def test_pairs_are_found(report, marks):
    assert pentanomial(report(interleaved(marks), "--json")) == [1, 0, 0, 0, 1]


@pytest.mark.parametrize("marks", [[{}] * 4, [{"Round": n} for n in "1234"], [{"FEN": fen} for fen in "abac"]])
def test_games_that_are_not_paired_are_counted_singly(report, marks):
    statistics = report(interleaved(marks), "--json")["statistics"]
    assert (statistics["kind"], statistics["wins"], statistics["losses"], statistics["p0"]) == ("wdl", 2, 2, None)


def test_a_test_from_a_chosen_side(report):
    games = [game("base", "dev", "0-1", Round=n) + game("dev", "base", "1/2-1/2", Round=n) for n in range(200)]
    document = report(games, "--json", "--elo0", "-1", "--elo1", "20", "--player", "dev")
    assert (document["players"], pentanomial(document)) == (["dev", "base"], [0, 0, 0, 200, 0])
    llr = log_likelihood_ratio([0, 0, 0, 200, 0], -1, 20, "normalized")
    assert document["sprt"]["llr"] == document["statistics"]["llr"] == llr
    assert document["sprt"]["verdict"] == "H1"
    unchosen = report(games, "--json", "--elo1", "20")
    assert unchosen["sprt"]["verdict"] == "H0"
    assert "--player" in unchosen["warnings"][0]


def test_nothing_is_left_out_in_silence(report):
    document = report(
        [game("a", "b", "1-0"), game("a", "a", "1-0"), game("?", "", "0-1"), game("a", "b", "*")], "--json"
    )
    assert (document["games"], document["results"]["*"]) == (2, 1)
    assert document["warnings"] == [
        "Left out, as White and Black have the same name: 1 of the games, first at line 8.",
        "Left out, as neither player is named: 1 of the games, first at line 15.",
    ]


@pytest.mark.parametrize(
    ("games", "flags", "cause"),
    [
        ([], [], "holds no PGN game"),
        (['[[players]]\nname = "dev"\n'], [], "holds no PGN game"),
        ([game("a", "a", "1-0"), game("b", "b", "1-0")], [], "same name"),
        ([game("a", "a", "1-0")], ["--elo1", "5"], "has 1"),
        ([game("a", "b", "1-0")], ["--player", "c"], 'called "c"; there are a, b'),
        ([game("a", "b", "1-0"), game("a", "c", "1-0")], ["--elo1", "5"], "has 3"),
        ([game("a", "b", "1-0")], ["--json", "--csv"], "either"),
    ],
)
def test_refusals(report, games, flags, cause):
    assert cause in report(games, *flags, status=2)


def test_self_play_is_counted_by_colour(report):
    games = [game("a", "a", "1-0"), game("a", "a", "1/2-1/2", "1. d4")]
    assert "2 games: White won 1, Black won 0, 1 drawn\n\nSelf-play: a had both sides." in report(games)
    assert report(games, "--json")["warnings"] == []


def test_several_files_are_reported_as_one(report, tmp_path):
    games = interleaved([{"GameId": f"1.1.{end}"} for end in ("1.1", "2.2", "1.2", "2.1")])
    other, page = tmp_path / "other.pgn", tmp_path / "page.html"
    other.write_text("".join(games[1:]) + game("dev", "base", "*", Variant="Chess960"), encoding="utf-8")
    document = report(games[:2], str(other), "--json", "--html", str(page))
    assert (document["games"], pentanomial(document)) == (5, [1, 0, 0, 0, 1])
    assert [caution["kind"] for caution in document["cautions"]] == ["copied-games", "mixed-variants"]
    assert f"1 of the games, first at line 1 of {other}." in page.read_text(encoding="utf-8")


def test_a_missing_file_or_a_folder(tmp_path, capsys):
    for path in (tmp_path / "absent.pgn", tmp_path):
        assert main(["report", str(path)]) == 2
        assert f"cannot read {path}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *[(name, f"'{name}") for name in ("=1+1", "+x", "-x", "@x", "007", "1.10", "1e5", "3/4", "Dec 25", "TRUE")],
        *[(name, name) for name in ("4ku", "Marvin 6", "May", "e4", 'Tal, "M"', "棋")],
        ("a;=1+1", "a;'=1+1"),
    ],
)
def test_names_stay_text_in_csv(report, name, cell):
    first, second = csv.DictReader(io.StringIO(report([game(name, "other", "1-0")], "--csv")))
    assert (first["name"], first["points"], first["kind"]) == (cell, "1.0", "wdl")
    assert (second["name"], second["elo"]) == ("other", "")


def test_names_cannot_steer_the_terminal(report):
    text = report([game("a\x1b[2J", "b", "0-1", Event="\x07", Termination="time forfeit"), game("c", "d", "1-0")])
    assert text.replace("\n", "").isprintable()
    assert "Forfeits by a [2J: time 1" in text
    assert "No games link the groups" in text


def test_public_files_score_as_python_chess_reads_them(shared_data, capsys):
    paths = sorted((shared_data / "pgn").iterdir())
    assert paths
    for path in paths:
        points = {}
        with open(path, encoding="utf-8") as file:
            games = list(iter(lambda: chess.pgn.read_headers(file), None))
        for tags in games:
            for side, win in (("White", "1-0"), ("Black", "0-1")):
                points[tags[side]] = points.get(tags[side], 0) + {win: 1, "1/2-1/2": 0.5}.get(tags["Result"], 0)
        assert main(["report", str(path), "--json"]) == 0
        document = json.loads(capsys.readouterr().out)
        assert document["games"] == len(games)
        assert {row["name"]: row["points"] for row in document["standings"]} == points


def kinds(document):
    return [caution["kind"] for caution in document["cautions"]]


def test_copies_are_left_out_even_without_their_comments(report, tmp_path):
    def games(moves):
        return [game("a", "b", result, moves, GameStartTime=n) for n, result in enumerate(("1-0", "0-1", "1/2-1/2"))]

    twice = games("1. e4 {+0.1/9} e5") + games("1.e4\ne5")
    document = report(twice, "--json")
    assert (document["games"], kinds(document)) == (3, ["copied-games"])
    assert "3 of the games, first at line 25." in report(twice)


@pytest.mark.parametrize(
    ("marks", "kind"),
    [
        ([{"GameId": "1.1.1.1", "GameStartTime": n} for n in "12"], "replayed-games"),
        ([{"Round": n} for n in "12"], "replayed-games"),
        ([{"moves": f"1. e4 {{0.{n}s}}"} for n in "12"], "replayed-games"),
        ([{"Round": "1", "UTCTime": "??:??:??"}] * 2, "identical-games"),
    ],
)
def test_what_may_be_a_replay_is_counted_with_a_caution(report, marks, kind):
    document = report([game("a", "b", "1-0", **tags) for tags in marks], "--json")
    assert (document["games"], kinds(document)) == (2, [kind])


def test_different_games_need_no_caution(report):
    assert kinds(report([game("a", "b", "1-0", f"1. {move}") for move in ("e4", "d4")], "--json")) == []


def test_unequal_schedules_are_shown_by_rating(report, tmp_path):
    def match(one, other, wins, losses):
        return [game(one, other, "1-0")] * wins + [game(one, other, "0-1")] * losses

    games = match("strong", "busy", 3, 1) + match("busy", "weak", 20, 10)
    text = report(games, "--html", str(tmp_path / "page.html"))
    assert [line.split()[:2] for line in text.splitlines()[4:7]] == [["1", "strong"], ["2", "busy"], ["3", "weak"]]
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.index(">strong<") < page.index(">busy<")
    assert "in order of rating" in text
    assert "in order of rating" in page
    ranks = [(row["rank"], row["name"]) for row in report(games, "--json")["standings"]]
    assert ranks == [(1, "busy"), (2, "weak"), (3, "strong")]
    assert "order of rating" not in report(match("a", "b", 1, 1) + match("b", "c", 2, 0) + match("a", "c", 2, 0))


@pytest.mark.parametrize(("games", "shown"), [(4, "too few games"), (40, "or more")])
def test_a_page_shows_honest_figures(report, tmp_path, games, shown):
    report([game("a", "b", "1-0", Round=n) for n in range(games)], "--html", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text(encoding="utf-8").partition("<main")[2]
    assert shown in page
    assert "±" not in page
