import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.engines.builtin.limits import NEVER_NS, plan_search, share_of_clock_ms, share_of_move_time_ms
from arbiter.engines.engine_side.events import SearchRequest
from arbiter.engines.engine_side.history import History
from arbiter.engines.engine_side.xboard_clock import XBoardClock
from arbiter.protocol.xboard.commands import MoveTime, Number

TIME_MS = st.integers(-(10**6), 10**9)


@given(TIME_MS, TIME_MS, st.none() | st.integers(-1, 100))
def test_a_move_never_takes_over_half_the_clock(remaining_ms, increment_ms, moves_to_go):
    assert 0 <= share_of_clock_ms(remaining_ms, increment_ms, moves_to_go) <= max(remaining_ms, 0) / 2


@given(st.integers(1, 10**9))
def test_a_fixed_time_leaves_room(move_time_ms):
    assert 0 < share_of_move_time_ms(move_time_ms) < move_time_ms


@pytest.mark.parametrize(("increment_ms", "overhead_ms", "lowest_ms"), [(10, 7, 500), (0, 1, 100)])
def test_a_one_second_clock_keeps_a_reserve_through_a_long_game(increment_ms, overhead_ms, lowest_ms):
    remaining_ms = 1000
    for _ in range(150):
        remaining_ms -= share_of_clock_ms(remaining_ms, increment_ms, None) + overhead_ms
        assert remaining_ms > lowest_ms
        remaining_ms += increment_ms


def test_a_new_game_keeps_the_control_and_drops_depth_and_node_rate():
    def plan():
        request = SearchRequest(
            position=History.start(), limits=clock.limits(0), read_ns=0, nodes_per_s=clock.nodes_per_s
        )
        limits, deadline_ns = plan_search(request)
        return limits.depth, limits.nodes, deadline_ns

    clock = XBoardClock()
    for command in (MoveTime(2000), Number("sd", 3), Number("nps", 100)):
        clock.obey(command, ply=0)
    assert plan() == (3, 200, NEVER_NS)
    clock.reset()
    assert plan() == (None, None, 1_900_000_000)
