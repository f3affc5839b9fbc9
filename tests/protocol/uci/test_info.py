import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.protocol.search import Info, Score, merge_reports
from arbiter.protocol.uci.info import essentials, info_line, parse_info


def summarize(newest_first):
    return merge_reports(map(parse_info, newest_first))


@pytest.mark.parametrize(
    ("text", "info"),
    [
        (
            "depth 9 seldepth 12 multipv 1 score cp -31 wdl 5 900 95 nodes 70 nps 7000 hashfull 2 tbhits 0 time 10 "
            "pv e2e4 e7e5",
            Info(Score(-31), 9, 12, 70, 7000, 10, 2, 0, "e2e4 e7e5"),
        ),
        ("pv e2e4\tscore  cp 0 depth 1 \r", Info(Score(0), 1, pv="e2e4")),
        ("score mate 0", Info(Score(0, 0))),
        ("score mate -3", Info(Score(0, -3))),
        ("score mate 101", Info(Score(0, 101))),
        ("score mate 10 lowerbound", Info(Score(0, 10), bound="lowerbound")),
        ("score upperbound cp 5", Info(Score(5), bound="upperbound")),
        ("depth 4 currmove e2e4 currmovenumber 7", Info(depth=4)),
        ("refutation d1h5 g6h5 currline 1 e2e4", Info()),
        ("depth 2 ebf 3 nodes 9", Info(depth=2, nodes=9)),
        ("depth score cp nan nodes", Info()),
        ("depth 1 string score cp 900  pv a1a1", Info(depth=1, string="score cp 900  pv a1a1")),
        ("string", Info()),
    ],
)
def test_reading(text, info):
    assert parse_info(f"info {text}") == info


COUNT = st.none() | st.integers(0, 10**15)
SCORE = st.builds(Score, st.integers(-(10**6), 10**6)) | st.builds(Score, st.just(0), st.integers(-999, 999))


@given(
    st.builds(
        Info,
        SCORE,
        *[COUNT] * 7,
        st.sampled_from(["", "e2e4", "e7e8q a2a1n"]),
        st.sampled_from(["", "lowerbound", "upperbound"]),
        st.integers(1, 9),
        st.sampled_from(["", "depth 3 string"]),
    )
)
def test_round_trip(info):
    assert parse_info(info_line(info)) == info


def test_a_search_without_a_score_has_none():
    assert summarize([]) is None
    assert summarize(["info depth 1", "info string score cp 5"]).score is None


def test_bounds_alone_never_become_exact():
    assert not summarize(["info depth 1 score cp 5 upperbound", "info depth 2 score cp 9 lowerbound"]).is_exact


LINES = st.lists(
    st.builds(
        "info depth {} {}".format,
        st.integers(1, 30),
        st.sampled_from(
            ["", "score cp 1", "score cp 2", "score mate 3", "score cp 4 lowerbound", "multipv 2 score cp 5"]
        ),
    )
)


@given(LINES, LINES)
def test_thinning_a_flood_keeps_the_last_exact_score(first, second):
    exact = [info for info in map(parse_info, first + second) if info.is_exact]
    summary = summarize(reversed(essentials(first) + second))
    assert len(essentials(first)) <= 3
    if exact:
        assert (summary.score, summary.depth, summary.bound) == (exact[-1].score, exact[-1].depth, "")
    else:
        assert summary is None or not summary.is_exact


@given(
    st.lists(st.integers(0, 10**18 - 1), min_size=8, max_size=8),
    st.booleans(),
    st.sampled_from(["cp -{4}", "mate {4}", "cp {4} lowerbound", "mate -{4} upperbound"]),
    st.sampled_from(["e2e4", "e2e4 a7a8q", "e2e4 bmc 3", "e2e4 string e7e5"]),
)
def test_the_usual_order_is_read_like_any_other(numbers, full, score, pv):
    optional = ("multipv 1 ", f"hashfull {numbers[7]} ") if full else ("", "")
    line = "info depth {2} seldepth {3} {0}score " + score + " nodes {5} nps {6} {1}tbhits {7} time {8} pv "
    line = line.format(*optional, *numbers) + pv
    assert parse_info(line) == parse_info(line.replace(" ", "  ", 1))
