import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.search import Info, Score
from arbiter.protocol.xboard.thinking import parse_thinking, thinking_line


@pytest.mark.parametrize(
    ("line", "info"),
    [
        ("2 123 5 47 3 15666 0\t e7e6 c2c3", Info(Score(123), 2, 3, 47, 15666, 50, tbhits=0, pv="e7e6 c2c3")),
        ("2 123 5 47 3 15666 0\t", Info(Score(123), 2, 3, 47, 15666, 50, tbhits=0)),
        ("  3  39  0  465  Ng8-f6  Ng1-f3  \r", Info(Score(39), 3, nodes=465, time_ms=0, pv="Ng8-f6 Ng1-f3")),
        ("  2  -2  0  121  3. ...  d5 4. Nf3", Info(Score(-2), 2, nodes=121, time_ms=0, pv="3. ... d5 4. Nf3")),
        ("4 +7 1 9\te4\te5", Info(Score(7), 4, nodes=9, time_ms=10, pv="e4 e5")),
        ("4 7 1 9 e4\te5", Info(Score(7), 4, nodes=9, time_ms=10, pv="e4 e5")),
        ("4& 7 2 9 <Kd2>", Info(Score(7), 4, nodes=9, time_ms=2000, pv="<Kd2>")),
        ("4 7 1 9", Info(Score(7), 4, nodes=9, time_ms=10)),
        ("4 7 1 9 5\te4", Info(Score(7), 4, nodes=9, time_ms=10, tbhits=5, pv="e4")),
        ("4 7 1 9 14 5\te4", Info(Score(7), 4, 14, 9, time_ms=10, tbhits=5, pv="e4")),
        ("4 7 1 9 14 900 77 5\te4", Info(Score(7), 4, 14, 9, 900, 10, tbhits=5, pv="e4")),
        ("4\t7\t1\t9\t14\t900\t5 \t1. e4\te5", Info(Score(7), 4, 14, 9, 900, 10, tbhits=5, pv="1. e4 e5")),
        ("4 7 1 9 14 5 e4", Info(Score(7), 4, nodes=9, time_ms=10, pv="14 5 e4")),
        ("4/9 7 1 9 e4", Info(Score(7), 4, 9, 9, time_ms=10, pv="e4")),
        ("4 7 0.05 12k e4", Info(Score(7), 4, pv="e4")),
        ("4 7 -1 -2147483 e4", Info(Score(7), 4, pv="e4")),
        ("4 +0.15 1 9 e4", Info(None, 4, nodes=9, time_ms=10, pv="e4")),
        ("4 7 1", None),
        ("1. e2e4", None),
    ],
)
def test_reading(line, info):
    assert parse_thinking(line) == info


@pytest.mark.parametrize("value", ["100002", "+100002", "+9997", "99997", "29997", "15997", "999996"])
def test_each_dialect_of_mate_in_two(value):
    assert parse_thinking(f"4 {value} 0 100 Qh5").score == Score(0, 2)


@pytest.mark.parametrize(
    ("value", "score"),
    [(-100002, Score(0, -2)), (-99996, Score(0, -2)), (100101, Score(0, 101)), (-2500, Score(-2500)), (0, Score(0))],
)
def test_other_scores(value, score):
    assert parse_thinking(f"4 {value} 0 100 Qh5").score == score


@pytest.mark.parametrize(("pv", "bound"), [("e4!", "lowerbound"), ("e4 ??", "upperbound"), ("e4! e5", "")])
def test_a_final_mark_is_a_bound(pv, bound):
    assert parse_thinking(f"4 10 0 100 {pv}").bound == bound


def test_book_information_is_not_a_score_of_zero():
    assert parse_thinking("0 0 0 0 (e4 60%, d4 40%)").score is None


def test_a_report_without_a_score_is_not_written():
    assert thinking_line(Info(depth=3)) is None


@given(
    st.builds(Score, st.integers(-9000, 9000)) | st.builds(Score, st.just(0), st.integers(-999, 999)),
    st.integers(0, 245),
    st.integers(0, 10**9),
    st.sampled_from(["", "lowerbound", "upperbound"]),
)
def test_round_trip(score, depth, count, bound):
    info = parse_thinking(thinking_line(Info(score, depth, nodes=count, time_ms=count * 10, pv="e2e4", bound=bound)))
    assert (info.score, info.depth, info.nodes, info.time_ms, info.bound) == (score, depth, count, count * 10, bound)
