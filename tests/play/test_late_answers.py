"""What the incident of a loss on time says."""

import pytest

from arbiter.cli.output.runlog import incident_lines
from arbiter.engines.transport.traffic import Traffic
from arbiter.rules.outcome import Ending
from tests.support.matches import mock, play


def incident_of(folder, player, stop_s):
    (record,) = play(folder, player, mock("B"), time={"control": "0.1"}, deadlines={"stop": stop_s, "quit": 0.1})
    assert (record.outcome.ending, record.outcome.result, record.moves) == (Ending.TIME, "0-1", [])
    assert record.incident.answer in incident_lines(record.incident)
    return record.incident


@pytest.mark.parametrize(("protocol", "think_s"), [("uci", 0.5), ("xboard", 0.5), ("uci", 1.3)])
def test_a_slow_engine_answered_late(tmp_path, protocol, think_s):
    incident = incident_of(tmp_path, mock("A", protocol, think=think_s), 30)
    assert incident.answer.startswith(f"answered {incident.late_ns / 1e9:.3f} s late")
    assert 0 < incident.late_ns < 30e9
    assert ("told to stop" in incident.answer) == any(line.endswith(("> stop", "> ?")) for line in incident.traffic)
    assert any(" < " in line and "move " in line for line in incident.traffic[-2:])


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_a_hung_engine_never_answered(tmp_path, protocol):
    incident = incident_of(tmp_path, mock("A", protocol, do="hang"), 0.2)
    assert incident.answer.startswith("never answered")
    assert incident.late_ns is None


@pytest.mark.parametrize(
    ("writes", "reads", "marks"),
    [(12, 30, {}), (13, 30, {"to": "> go 1"}), (12, 31, {"from": "< 1"}), (20, 99, {"to": "> go 8", "from": "< 69"})],
)
def test_a_transcript_marks_where_lines_are_left_out(writes, reads, marks):
    traffic = Traffic()
    traffic.sent.extend((at_ns, f"go {at_ns}") for at_ns in range(writes))
    traffic.received.extend((at_ns, [str(at_ns)]) for at_ns in range(reads))
    lines = traffic.transcript(0)
    found = {line.split()[3]: lines[place + 1][7:] for place, line in enumerate(lines) if line.startswith("...")}
    assert found == marks
    assert len(lines) == 42 + len(marks)
