from arbiter.cli.output.runlog import incident_lines
from arbiter.play.record import Incident


def test_only_a_program_has_an_exit_status():
    def statuses(**evidence):
        lines = incident_lines(
            Incident(
                player="Ada",
                cause="loses on time",
                fen="fen",
                white_clock_ns=0,
                black_clock_ns=0,
                spent_ns=0,
                **evidence,
            )
        )
        return [line for line in lines if line.startswith("exit status")]

    assert statuses() == []
    assert statuses(traffic=("> go",)) == ["exit status: still running"]
    assert statuses(exit_status=0) == ["exit status: 0"]
