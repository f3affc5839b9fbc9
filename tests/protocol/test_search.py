from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.search import Info, Score


def test_scores_are_ordered_from_mated_to_mating():
    ascending = [Score(0, 0), Score(0, -1), Score(0, -101), Score(-(10**9)), Score(0), Score(10**9), Score(0, 101)]
    ordinals = [score.ordinal_cp for score in [*ascending, Score(0, 1)]]
    assert ordinals == sorted(set(ordinals))


@given(st.builds(Score, st.integers()) | st.builds(Score, st.just(0), st.integers().filter(bool)))
def test_the_other_side_sees_the_opposite(score):
    assert (-score).ordinal_cp == -score.ordinal_cp


def test_being_mated_is_a_win_for_the_other_side():
    assert (-Score(0, 0)).mate > 0


def test_only_the_best_line_without_a_bound_is_exact():
    assert Info(Score(0)).is_exact
    assert not Info().is_exact
    assert not Info(Score(5), bound="lowerbound").is_exact
    assert not Info(Score(5), multipv=2).is_exact


def test_a_bound_gives_way_to_the_earlier_exact_score_with_its_depth_and_line():
    info = Info(Score(0, 10), 9, nodes=900, pv="d2d4", bound="lowerbound")
    info.fill_from(Info(Score(30), 8, nodes=500, time_ms=7, pv="e2e4"))
    assert info == Info(Score(30), 8, nodes=900, time_ms=7, pv="e2e4")


def test_zero_is_not_taken_for_missing():
    info = Info(Score(0), 0, nodes=0)
    info.fill_from(Info(Score(30), 8, nodes=500))
    assert info == Info(Score(0), 0, nodes=0)


def test_a_second_best_line_fills_nothing():
    info = Info()
    info.fill_from(Info(Score(30), 8, multipv=2))
    assert info == Info()
