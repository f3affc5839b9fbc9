import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.engines.builtin.limits import share_of_clock_ms, share_of_move_time_ms
from arbiter.engines.builtin.xboard_clock import XBoardClock
from arbiter.protocol.xboard.commands import Level, MoveTime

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


def test_the_xboard_clock_runs_by_itself_and_refills_each_period():
    clock = XBoardClock()
    clock.set_control(Level(2, 60, 1000), ply=0)
    clock.charge(0, 5000)
    assert clock.remaining_ms == 56_000
    clock.charge(2, 5000)
    assert clock.remaining_ms == 112_000


def test_a_new_game_keeps_the_control_and_drops_depth_and_node_rate():
    clock = XBoardClock()
    clock.set_control(MoveTime(2000), ply=0)
    clock.depth, clock.nodes_per_s = 3, 100
    assert (clock.limits(0).depth, clock.limits(0).nodes, clock.time_ms(0)) == (3, 200, None)
    clock.reset()
    assert (clock.limits(0).depth, clock.limits(0).nodes, clock.time_ms(0)) == (None, None, 1900)
