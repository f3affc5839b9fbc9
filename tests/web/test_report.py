import pytest
from playwright.sync_api import expect

from arbiter.config.tables.sprt import Sprt
from arbiter.reports.from_pgn import report_from_pgn
from arbiter.reports.from_store import report_from_store
from arbiter.reports.game_files import GameFiles
from arbiter.reports.history import history_of_games, history_of_store
from arbiter.store.queries import StoreQueries
from tests.support.matches import arbiter, play

NAME = "</title><i>Zo\xeb & co"
PLAYERS = [{"name": NAME, "builtin": "search", "time": {"depth": 1}}, {"name": "r", "builtin": "random"}]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("report")
    sprt = {"elo0": 0, "elo1": 5}
    play(path, *PLAYERS, name=NAME, match={"games": 8, "seed": 1}, sprt=sprt, adjudication={"max_moves": 20})
    return path


@pytest.mark.parametrize("source", [["match.sqlite"], ["match.pgn", "--elo1", "5"]])
def test_the_report_is_one_file_with_standings_and_plots(folder, visit, tmp_path, source):
    assert arbiter("report", *source, "--html", tmp_path / "r.html", cwd=folder).returncode == 0
    reader = visit((tmp_path / "r.html").as_uri())
    expect(reader.page).to_have_title(NAME)
    expect(reader.page.locator("td.text").first).to_contain_text(NAME)
    expect(reader.page.locator(".plot:visible")).to_have_count(2)
    expect(reader.page.locator(".tiles")).to_have_css("display", "grid")
    assert len(reader.requests) == 1


def test_the_history_is_the_same_from_a_pgn_and_ends_at_the_reports_figures(folder):
    with StoreQueries.read(folder / "match.sqlite") as store, open(folder / "match.pgn", "rb") as file:
        stored, written = report_from_store(store), report_from_pgn(file, "match", Sprt(elo0=0, elo1=5))
        history = history_of_store(store.config(), store, stored.sprt)
    assert history == history_of_games(GameFiles([folder / "match.pgn"]), written, Sprt(elo0=0, elo1=5))
    last = history.points[-1]
    assert (last.games, last.elo, last.llr) == (8, stored.statistics.elo, stored.sprt.llr)


@pytest.mark.parametrize(("format_", "part"), [("round-robin", "Crosstable"), ("knockout", "Bracket")])
def test_a_tournament_has_its_table_and_ratings(tmp_path, format_, part):
    play(tmp_path, *PLAYERS, {"name": "s", "builtin": "random"}, match={"games": 2, "format": format_})
    assert arbiter("report", "match.sqlite", "--html", "r.html", cwd=tmp_path).returncode == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (part in text, text.count("<circle"), "<i>" in text) == (True, 3, False)


@pytest.mark.parametrize(
    ("target", "message"),
    [("match.pgn", "holds games"), ("match.sqlite", "holds games"), ("no/r.html", "cannot write")],
)
def test_a_bad_target_is_refused_and_loses_nothing(folder, target, message):
    before = [(folder / name).read_bytes() for name in ("match.pgn", "match.sqlite")]
    done = arbiter("report", "match.pgn", "--html", target, cwd=folder)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert [(folder / name).read_bytes() for name in ("match.pgn", "match.sqlite")] == before
