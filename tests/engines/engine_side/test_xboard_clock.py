from arbiter.engines.engine_side.xboard_clock import XBoardClock
from arbiter.protocol.xboard.commands import Level, Number

S = 1_000_000_000


def test_the_xboard_clock_runs_by_itself_and_refills_each_period():
    clock = XBoardClock()
    clock.obey(Level(2, 60, 1000), ply=0)
    clock.charge(0, 5 * S)
    assert clock.limits(2).own.remaining_ns == 56 * S
    clock.charge(2, 5 * S)
    assert clock.limits(4).own.remaining_ns == 112 * S


def test_real_time_is_not_charged_to_a_clock_that_counts_nodes():
    clock = XBoardClock()
    clock.obey(Level(0, 60, 0), ply=0)
    clock.obey(Number("nps", 100), ply=0)
    clock.charge(0, 5 * S)
    assert clock.limits(2).own.remaining_ns == 60 * S
