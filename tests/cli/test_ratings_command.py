import csv
import gzip
import io
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arbiter.cli.main import main
from arbiter.stats.rating_list import model
from tests.support.rating_games import game, meeting, uneven_field
from tests.tournament.amending.fields import Field

CONFIGS = Path(__file__).parents[2] / "configs"
PERFECT = meeting("W", "A", 3, 0, 0) + meeting("C", "W", 0, 0, 4) + meeting("L", "F", 0, 0, 5)


@pytest.fixture
def ratings(tmp_path, capsys, monkeypatch):
    """Write the games and any other files, and give the JSON, or else the output or the error."""
    monkeypatch.chdir(tmp_path)

    def run(games, *flags, status=0, **files):
        for name, text in {"games.pgn": games, **files}.items():
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        shown = any(flag in flags for flag in ("--csv", "--html"))
        assert main(["ratings", "games.pgn", *flags, *([] if shown else ["--json"])]) == status
        out, err = capsys.readouterr()
        return err if status else out if shown else json.loads(out)

    return run


def column(document, key):
    return {player["name"]: player[key] for player in document["ratings"]}


# These are the ratings and margins of Ordo 1.2.6 for A to F, with `-D`, `-s 1000` and the flags in each id.
@pytest.mark.parametrize(
    ("flags", "elos", "margins", "advantage"),
    [
        pytest.param(
            "--average 2300 --white-advantage auto",
            [2470.30, 2404.00, 2347.82, 2265.37, 2208.37, 2104.14],
            [32.44, 29.59, 25.39, 27.26, 32.20, 40.91],
            33.43,
            id="-W",
        ),
        pytest.param(
            "--anchor B=2700 --white-advantage 35",
            [2766.46, 2700, 2644.53, 2561.59, 2505.24, 2400.14],
            [35.04, 0, 34.09, 46.30, 52.21, 60.98],
            35,
            id="-w 35 -a 2700 -A B",
        ),
        pytest.param(
            "--anchors fixed --white-advantage auto",
            [2800, 2729.17, 2669.70, 2582.41, 2520, 2420.56],
            None,
            32.36,
            id="-W -m",
        ),
        pytest.param("--loose-anchors loose", [2799.89, 2736.00, 2664.34, 2591.96, 2520.26, 2433.86], None, 0, id="-y"),
        pytest.param("--anchors odd", [2800, 2773.31, 2750, 2595.52, 2505.64, 2300], None, 0, id="-m -M"),
    ],
)
def test_the_figures_are_ordos(ratings, flags, elos, margins, advantage):
    files = {"fixed": '"A",2800\n"E",2520\n', "loose": '"A",2800,20\n"E",2520,30\n', "odd": "A,2800\nC,2750\nF,2300"}
    document = ratings(uneven_field(), "--scale", "202", *flags.split(), **files)
    assert [player["name"] for player in document["ratings"]] == list("ABCDEF")
    assert list(column(document, "elo").values()) == pytest.approx(elos, abs=0.3)
    assert document["white_advantage"] == pytest.approx(advantage, abs=0.3)
    assert margins is None or list(column(document, "elo95").values()) == pytest.approx(margins, rel=0.04)


def test_the_ratings_are_those_of_a_report(ratings, capsys):
    listed = column(ratings(uneven_field()), "elo")
    assert main(["report", "games.pgn", "--json"]) == 0
    standings = json.loads(capsys.readouterr().out)["standings"]
    assert listed == pytest.approx({row["name"]: row["rating"]["elo"] for row in standings}, abs=0.01)


def test_the_margin_and_confidence_of_two_players_follow_from_their_score(ratings):
    first, _ = ratings(meeting("a", "b", 55, 0, 45), "--anchor", "b=0")["ratings"]
    logits, error = math.log(55 / 45), 1 / math.sqrt(100 * 0.55 * 0.45)
    assert (first["elo"], first["elo95"]) == pytest.approx((173.718 * logits, 1.96 * 173.718 * error), abs=0.01)
    assert first["better_than_next"] == pytest.approx((1 + math.erf(logits / error / math.sqrt(2))) / 2, abs=1e-5)


def test_a_few_draws_are_not_certain(ratings):
    assert min(column(ratings(meeting("a", "b", 0, 4, 0)), "elo95").values()) > 100


def test_a_perfect_score_gets_a_bound_and_moves_nobody(ratings):
    flags = ("--scale", "202", "--average", "2300", "--white-advantage", "35", "--draw-rate", "50")
    document = ratings(uneven_field() + PERFECT + meeting("X", "W", 1, 0, 0), *flags)
    elos = column(document, "elo")
    assert (elos.pop("W"), elos.pop("L")) == pytest.approx((2929.62, 1607.18), abs=0.3)  # Ordo's, with -G.
    assert elos == pytest.approx(column(ratings(uneven_field(), *flags), "elo"))
    assert {name: bound for name, bound in column(document, "bound").items() if bound} == {"W": "lower", "L": "upper"}
    assert column(document, "elo95")["W"] is None
    assert [player["name"] for player in document["unrated"]] == ["X"]


def test_one_sided_games_alone_rate_nobody(ratings):
    text = ratings(meeting("a", "b", 3, 0, 0), "--html", "list.html")
    assert "Not rated" in text
    assert "Elo" not in text


@pytest.mark.parametrize(("link", "reason"), [("", "No games link"), (meeting("x", "a", 2, 0, 0), "won every game")])
def test_groups_are_kept_apart_unless_anchors_link_them(ratings, link, reason):
    games = meeting("a", "b", 3, 0, 1) + meeting("x", "y", 1, 2, 1) + link
    document = ratings(games, "--anchor", "y=2000")
    assert column(document, "group") == {"x": 1, "y": 1, "a": 2, "b": 2}
    assert column(document, "elo") == pytest.approx({"x": 2000, "y": 2000, "a": 95.42, "b": -95.42}, abs=0.01)
    assert reason in document["cautions"][0]["message"]
    assert set(column(ratings(games, "--anchor", "y=2000", "--anchor", "b=1000"), "group").values()) == {1}


def test_a_very_large_group_gets_simpler_margins(ratings, monkeypatch):
    monkeypatch.setattr(model, "EXACT_ERRORS_UP_TO", 5)
    document = ratings(uneven_field())
    assert column(document, "elo95")["F"] == pytest.approx(41, rel=0.1)
    assert document["cautions"][0]["kind"] == "narrow-intervals"


def test_too_few_games_hide_a_player_and_change_no_rating(ratings):
    whole, document = column(ratings(uneven_field()), "elo"), ratings(uneven_field(), "--min-games", "251")
    assert column(document, "elo") == {name: whole[name] for name in "BCD"}
    assert column(document, "better_than_next")["D"] is None


def test_nothing_is_left_out_in_silence(ratings):
    odd = game("a", "b", "*") + game("a", "A", "1-0") + game("a", "?", "1-0") + game("a", "z", "1-0")
    flags = ("--aliases", "same", "--exclude", "out")
    document = ratings(meeting("A", "b", 1, 1, 1) + odd, *flags, same="a,A", out="z\nnobody")
    assert column(document, "games") == {"a": 3, "b": 3}
    for words, warning in zip(("no result", "same name", "not named", '"nobody"'), document["warnings"], strict=True):
        assert words in warning


@pytest.mark.parametrize(
    "text",
    [
        '"Tal, M.",2700\n"é",2600.5\n',
        '\ufeff  "Tal, M." , 2700\r\n\r\ne\u0301, 2600.5',
        "Name;Rating\nTal, M.;2700;\n;;\né;2600.5;\n".encode("cp1252"),
        "Tal, M.\t2700\né\t2600.5\n".encode("utf-16"),
    ],
)
def test_anchors_as_people_save_them(ratings, text):
    document = ratings(meeting("Tal, M.", "é", 1, 1, 1), "--anchors", "fixed", fixed=text)
    assert column(document, "elo") == {"Tal, M.": 2700, "é": 2600.5}


def test_aliases_lead_on_and_serve_every_other_file(ratings):
    games = meeting("v1", "b", 1, 1, 1) + meeting("v2", "b", 1, 1, 1) + meeting("b", "c", 1, 1, 1)
    flags = ("--aliases", "same", "--include", "in", "--anchor", "v1=7")
    document = ratings(games, *flags, same='"v2","v1"\nmain, v2', **{"in": '"v2"\nb'})
    assert (column(document, "games"), column(document, "elo")["main"]) == ({"main": 6, "b": 6}, 7)


def test_variants_are_mixed_only_on_request(ratings):
    games = meeting("a", "b", 1, 1, 1) + meeting("a", "b", 1, 0, 1, Variant="fischerandom")
    assert "3 of standard, 2 of chess960" in ratings(games, status=2)
    assert ratings(games, "--variant", "Chess960")["games"] == 2
    assert ratings(games, "--variant", "standard", "--variant", "frc")["games"] == 5


@pytest.mark.parametrize(
    ("flags", "text", "cause"),
    [
        ("--anchor alpah=1", "", 'did you mean "alpha"'),
        ("--anchor alpha", "", "NAME=ELO"),
        ("--anchor alpha=nan", "", "not a number"),
        ("--anchor alpha=1 --anchors file", "alpha,2", "given twice"),
        ("--anchors file", "alpha,2800,5", "--loose-anchors"),
        ("--anchors file", "\nalpha;2800,5", "line 2"),
        ("--anchors absent", "", "cannot read absent"),
        ("--aliases file", "a,x\nb,x", "alias of both"),
        ("--aliases file", "a,b\nb,c\nc,a", "each other"),
        ("--exclude file", "alpha", "no game to rate"),
        ("--white-advantage auto", "", "give it as a number"),
        ("--variant atomic", "", "3 of standard"),
        ("--html games.pgn", "", "holds games"),
        ("absent.pgn", "", "cannot read absent.pgn"),
    ],
)
def test_refusals(ratings, flags, text, cause):
    assert cause in ratings(meeting("alpha", "b", 1, 1, 1), *flags.split(), status=2, file=text)


def test_an_advantage_without_limit_is_refused(ratings):
    games = meeting("a", "b", 2, 0, 0) + meeting("b", "a", 2, 0, 0)
    assert "no limit" in ratings(games, "--white-advantage", "auto", status=2)


def test_names_stay_text(ratings):
    games = meeting("=1+1", "<script>x</script>", 2, 1, 1)
    rows = list(csv.DictReader(io.StringIO(ratings(games, "--csv", "--html", "list.html"))))
    assert [(row["name"], row["games"]) for row in rows] == [("'=1+1", "4"), ("<script>x</script>", "4")]
    page = Path("list.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;x") == page.count("<circle") == 2


@pytest.mark.parametrize(
    ("tags", "other_moves", "games"),
    [
        ({"GameStartTime": "2026-01-01T10:00:00"}, "1. e4 {a comment}", 2),
        ({"GameStartTime": "2026-01-01T10:00:00"}, "1. e3", 3),
        ({"Date": "2026.01.01", "Round": "3"}, "1. e4", 2),
        ({"Date": "2026.01.01", "Round": "3"}, "1. e4 {0.1s}", 3),
        ({"Date": "????.??.??", "Round": "?"}, "1. e4", 3),
    ],
)
def test_a_copy_counts_once_and_a_like_game_twice(ratings, tags, other_moves, games):
    other = game("a", "b", "1-0", other_moves, **tags) + game("a", "b", "0-1")
    assert ratings(game("a", "b", "1-0", **tags), "other", other=other)["games"] == games


def test_a_file_counts_once_under_any_name_or_packing(ratings):
    games = meeting("a", "b", 2, 2, 1)
    files = {"old.pgn.gz": gzip.compress(games.encode()), "notes.txt": games, "list": "games.pgn\n"}
    document = ratings(games, ".", "--file-list", "list", **files)
    assert (document["games"], len(document["files"])) == (5, 1)
    assert "old.pgn.gz" in document["warnings"][0]


def test_games_that_a_store_set_aside_do_not_return_with_an_older_pgn(ratings, tmp_path):
    field = Field(tmp_path / "run")
    field.run()
    older = field.pgn.read_bytes()
    field["B"]["withdrawn"] = True
    field.run()
    document = ratings(older, "run")
    assert (document["games"], len(document["files"])) == (2, 3)
    assert "set them aside: 4 of the games" in document["warnings"][0]


def test_an_older_copy_of_a_store_does_not_hide_games_that_were_restored(ratings, tmp_path):
    field = Field(tmp_path / "run")
    field.run()
    for number, (withdrawn, games) in enumerate([(True, 2), (False, 6), (True, 2)]):
        (field.folder / f"backup-{number}.sqlite").write_bytes(field.store.read_bytes())
        field["B"]["withdrawn"] = withdrawn
        field.run()
        assert ratings(field.pgn.read_bytes(), "run")["games"] == games


def test_other_commands_do_not_import_numpy():
    code = "import sys, arbiter.cli.commands.ratings, arbiter.cli.commands.report; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.soak
def test_the_example_counts_the_games_of_each_store_and_its_pgn_once(tmp_path, capfd, monkeypatch):
    for name in ("ratings", "books"):
        shutil.copytree(CONFIGS / name, tmp_path / name)
    monkeypatch.chdir(tmp_path / "ratings")

    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capfd.readouterr().out)

    season = run("run season.toml")
    run("run newcomer.toml")
    document = run("ratings . --anchors anchors.csv --aliases aliases.csv --exclude exclude.txt --html list.html")
    assert column(document, "games") == {"Search 100": 6, "Search 60": 12, "Search 30": 6}
    assert (column(document, "elo")["Search 30"], len(document["files"])) == (1000, 4)
    assert run("report season.sqlite season.pgn")["crosstable"] == season["crosstable"]
    assert run("report season.sqlite newcomer.sqlite")["games"] == run("report .")["games"] == 24
    run("run newcomer.toml --fresh")  # The same moves again, at another time, are other games.
    assert run("ratings .")["games"] == 30
