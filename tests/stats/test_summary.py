import csv
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from arbiter.config.tables.sprt import MAX_ELO, Sprt
from arbiter.stats.honest import HonestEstimate
from arbiter.stats.llr import log_likelihood_ratio
from arbiter.stats.summary import summarize

FIGURES = ("llr", "elo", "elo_lo", "elo_hi", "elo95", "nelo", "nelo95", "los")
COUNT = st.one_of(st.just(0), st.integers(0, 20), st.integers(0, 10**12))
COUNTS = st.one_of(st.tuples(*[COUNT] * 3), st.tuples(*[COUNT] * 5)).filter(any)
ELO = st.one_of(st.floats(-10, 10), st.floats(-MAX_ELO, MAX_ELO))
MODEL = st.sampled_from(["normalized", "logistic"])


def summary_of(counts, test=None):
    return summarize(pentanomial=counts, test=test) if len(counts) == 5 else summarize(wdl=counts[::-1], test=test)


def test_figures_match_fishtest(shared_data):
    with open(shared_data / "sprt.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        columns = ("p0", "p1", "p2", "p3", "p4") if row["kind"] == "penta" else ("losses", "draws", "wins")
        test = Sprt(float(row["elo0"]), float(row["elo1"]), model=row["model"])
        summary = asdict(summary_of([int(row[column]) for column in columns], test))
        assert summary.keys() == row.keys() - {"id", "case"} | {"reliable", *HonestEstimate.__struct_fields__}
        for figure in FIGURES:
            assert summary[figure] == pytest.approx(float(row[figure]), abs=1e-5), (row["id"], figure)


def test_three_points_in_four_are_191_elo():
    summary = summarize(wdl=(60, 30, 10))
    assert summary.elo == pytest.approx(400 * math.log10(3))
    assert summary.nelo == pytest.approx(800 / math.log(10) * 0.25 / math.sqrt(0.1125))


def test_without_draws_the_logistic_ratio_is_the_binomial_one():
    win = 1 / (1 + 10 ** (-20 / 400))
    binomial = 600 * math.log(2 * win) + 500 * math.log(2 * (1 - win))
    assert log_likelihood_ratio((500, 0, 600), 0, 20, "logistic") == pytest.approx(binomial, abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "sign"),
    [
        ((5, 9, 0), -1),
        ((0, 9, 5), 1),
        ((5, 0, 9), 1),
        ((0, 0, 50, 0, 0), 0),
        ((0, 0, 30), 1),
        ((10**9, 0, 0, 0, 0), -1),
    ],
    ids=["no wins", "no losses", "no draws", "all pairs level", "all wins", "a billion lost pairs"],
)
@pytest.mark.parametrize("model", ["normalized", "logistic"])
def test_an_empty_bin_leaves_the_figures_pointing_the_right_way(counts, sign, model):
    summary = summary_of(counts, Sprt(-5, 5, model=model))
    for figure in (summary.llr, summary.elo, summary.nelo, summary.los - 0.5):
        assert figure * sign > 0 if sign else figure == pytest.approx(0, abs=1e-6)
    assert summary.elo_lo <= summary.elo <= summary.elo_hi


def test_no_games_define_no_elo():
    summary = summarize(pentanomial=[0] * 5, test=Sprt())
    assert (summary.llr, summary.elo, summary.los) == (0, None, None)


@given(COUNTS, ELO, ELO, MODEL)
def test_every_figure_is_finite(counts, elo0, elo1, model):
    summary = summary_of(counts, Sprt(elo0, elo1, model=model))
    assert all(math.isfinite(getattr(summary, figure)) for figure in FIGURES)


@given(COUNTS, st.floats(-100, 100), st.floats(-100, 100), MODEL)
def test_the_other_player_sees_the_mirror_image(counts, elo0, elo1, model):
    mirrored = log_likelihood_ratio(counts[::-1], -elo0, -elo1, model)
    assert log_likelihood_ratio(counts, elo0, elo1, model) == pytest.approx(mirrored, abs=1e-3, rel=1e-6)


@pytest.mark.parametrize("elo1", [250, 400, 1000])
def test_a_wide_normalized_hypothesis_is_judged_by_the_evidence(elo1):
    assert log_likelihood_ratio((0, 0, 1, 5, 40), 0, elo1, "normalized") > 3
    assert log_likelihood_ratio((5, 10, 20, 10, 5), 0, elo1, "normalized") < -3
