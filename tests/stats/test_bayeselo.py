import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.stats.bayeselo import bayesian_ratio, cutechess_ratio

COUNTS = st.lists(st.sampled_from([0, 1, 7, 10**6]), min_size=3, max_size=3)


def test_the_ratio_that_cutechess_printed():
    assert cutechess_ratio([0, 0, 11], 0, 90) == pytest.approx(3.02, abs=0.005)


def test_the_bayesian_ratio_waits_for_a_win_and_a_loss():
    assert bayesian_ratio([0, 5, 9], 0, 10) == 0
    assert bayesian_ratio([9, 5, 1], 0, 10) < 0 < bayesian_ratio([1, 5, 9], 0, 10)


@pytest.mark.parametrize("ratio", [cutechess_ratio, bayesian_ratio])
@given(
    counts=COUNTS, bounds=st.sampled_from([(0, 5), (-1000, 1000), (999, 1000), (-1000, -999), (-1e5, 1e5), (9e4, 1e5)])
)
def test_any_score_has_a_ratio(ratio, counts, bounds):
    assert math.isfinite(ratio(counts, *bounds))
