"""Every place that shows a run's LLR shows the one that its SPRT goes by."""

import pytest
from msgspec.structs import replace

from arbiter.config.tables.match import Match
from arbiter.config.tables.sprt import Sprt
from arbiter.play.spec import GameKey
from arbiter.reports.from_store import report_from_store
from arbiter.reports.history import history_of_store
from arbiter.store.queries import StoreQueries
from arbiter.store.summary import summarize
from tests.formats.test_pgn_writer import MATE
from tests.reports.test_from_store import config_for


def report_and_history(folder, games, test):
    """Each letter is a game that the first player won, drew or lost, or won by forfeit."""
    config = config_for("ab", Match(games=100), test)
    with StoreQueries.open(str(folder / "run.sqlite")) as store:
        for place, letter in enumerate(games):
            pair, leg = divmod(place, 2)
            result = "1/2-1/2" if letter == "d" else "1-0" if (letter == "l") == leg else "0-1"
            facts = {"white": "ab"[leg], "black": "ba"[leg], "forfeited_by": bool(leg) if letter == "f" else None}
            summary = replace(summarize(MATE), key=GameKey(pair=pair, leg=leg), result=result, **facts)
            store.save([(MATE, summary)], config=config)
        report = report_from_store(store)
        return report, history_of_store(config, store, report.sprt)


@pytest.mark.parametrize("pairs", [True, False])
@pytest.mark.parametrize(
    "games", ["f" * 40, "f" * 12 + "ldwl" * 3, "dwl" + "f" * 10 + "ldd", "d" + "f" * 9 + "ld" + "f" * 11 + "ddl"]
)
def test_no_ratio_counts_a_long_streak(tmp_path, games, pairs):
    report, history = report_and_history(tmp_path, games, Sprt(elo1=50, pairs=pairs))
    assert "forfeit-streak" in [caution.kind for caution in report.cautions]
    assert report.statistics.llr == history.points[-1].llr == report.sprt.llr
    assert (history.points[-1].games, history.points[-1].elo) == (report.games, report.statistics.elo)


def test_no_ratio_gives_away_a_verdict_that_is_held_back(tmp_path):
    report, history = report_and_history(tmp_path, "f" * 8, Sprt(elo1=400, alpha=0.2, beta=0.2))
    assert report.statistics.llr == history.points[-1].llr == report.sprt.llr < report.sprt.upper


@pytest.mark.parametrize("pairs", [True, False])
def test_the_plot_ends_at_the_verdict(tmp_path, pairs):
    report, history = report_and_history(tmp_path, "wwwwwwllllll", Sprt(elo1=400, alpha=0.2, beta=0.2, pairs=pairs))
    assert report.sprt.verdict == "H1"
    assert history.points[-1].llr == report.sprt.llr
