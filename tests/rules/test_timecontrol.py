import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbiter.rules.timecontrol import NS_PER_MS, NS_PER_S, Period, TimeControl, parse_stages, seconds_text


@pytest.mark.parametrize(
    ("text", "base_ms", "increment_ms", "moves"),
    [
        ("10+0.1", 10_000, 100, None),
        (" 10 +\u00a00.1 ", 10_000, 100, None),
        ("10+0,1", 10_000, 100, None),
        ("8+.08", 8_000, 80, None),
        ("0.29+0.07", 290, 70, None),
        ("1+0.30000000000000004", 1_000, 300, None),
        ("0+5", 0, 5_000, None),
        ("40/60", 60_000, 0, 40),
        ("0/60", 60_000, 0, None),
        ("2:30+1", 150_000, 1_000, None),
        ("0:90", 90_000, 0, None),
        ("40/1:30:00+30", 5_400_000, 30_000, 40),
        ("10s + 100ms", 10_000, 100, None),
        ("3 Min + 2 sec", 180_000, 2_000, None),
        ("40/1.5h", 5_400_000, 0, 40),
    ],
)
def test_reads(text, base_ms, increment_ms, moves):
    assert parse_stages(text) == (Period(base_ms * NS_PER_MS, increment_ms * NS_PER_MS, moves),)


@pytest.mark.parametrize("text", ["inf", " Infinite ", "-"])
def test_no_clock(text):
    assert parse_stages(text) == ()


@pytest.mark.parametrize(
    ("control", "cause"),
    [
        ("", "cannot read"),
        ("10 0.1", "cannot read"),
        ("-5", "cannot read"),
        ("nan", "cannot read"),
        ("3|2", "cannot read"),
        ("0+0", "no time at all"),
        ("1,800+30", "decimal or thousands"),
        ("5 moves", "no unit of time"),
        ("1:30h", "colon and a unit"),
        ("40/7200:3600", "stages as a list"),
        ("40/5400+30:1800+30", "stages"),
        ("9999999:00:00", "1000 days"),
        ("1" * 5000, "at most 100 characters"),
        ((), "empty"),
        (("60", "30"), "no stage can follow"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refuses(control, cause):
    with pytest.raises(ValueError, match=cause):
        parse_stages(control)


def test_scaling_keeps_moves_and_other_limits():
    control = TimeControl(stages=parse_stages(("40/5400+30", "1800+30")), delay_ns=NS_PER_S, depth=9).scaled(0.5)
    assert str(control) == "40/2700+15:900+15, delay 0.5, depth 9"


@pytest.mark.parametrize(("time_ns", "text"), [(0, "0"), (100 * NS_PER_S, "100"), (1, "0.000000001")])
def test_seconds_text(time_ns, text):
    assert seconds_text(time_ns) == text


@given(st.builds(Period, st.integers(1, 10**16), st.integers(0, 10**16), st.none() | st.integers(1, 9999)))
def test_a_stage_reads_back_exactly(stage):
    assert parse_stages(str(stage)) == (stage,)


@given(st.text("0159+/:., smh", max_size=9) | st.text())
def test_any_text_is_read_or_refused(text):
    try:
        stages = parse_stages(text)
    except ValueError:
        return
    assert all(stage.base_ns + stage.increment_ns > 0 for stage in stages)
