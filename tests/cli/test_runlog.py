from arbiter.cli.runlog import incident_lines
from arbiter.play.record import Incident


def test_only_a_program_has_an_exit_status():
    def statuses(**evidence):
        lines = incident_lines(Incident("Ada", "loses on time", "fen", 0, 0, 0, **evidence))
        return [line for line in lines if line.startswith("exit status")]

    assert statuses() == []
    assert statuses(traffic=("> go",)) == ["exit status: still running"]
    assert statuses(exit_status=0) == ["exit status: 0"]
