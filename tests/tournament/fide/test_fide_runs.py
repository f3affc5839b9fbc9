"""Running, resuming and reporting a FIDE Swiss."""

import pytest
import trio

from arbiter.config.load import load_config
from arbiter.errors import InputError
from arbiter.reports.csv import render_csv
from arbiter.reports.from_store import report_from_store
from arbiter.store.database import Store
from arbiter.tournament.observer import RunObserver
from arbiter.tournament.runner import open_match
from arbiter.tournament.schedules import fide_swiss, make_schedule
from tests.support.lobby import Client, open_lobby, submit, until
from tests.support.matches import arbiter, lines_of, mock, play_config, write_config

FIDE = {"format": "swiss", "pairing": "fide"}


def config_of(folder, count, *first, output=None, **match):
    """Every game that is played is drawn by the move limit."""
    folder.mkdir(exist_ok=True)
    players = [*first, *({"name": f"p{at}", "builtin": "random"} for at in range(len(first), count))]
    return write_config(folder, *players, match=FIDE | match, adjudication={"max_moves": 2}, output=output or {})


def rounds_in(path):
    return [line[91:] for line in lines_of(path.with_suffix(".trf")) if line.startswith("001")]


def report_of(path):
    with Store.read(path.with_suffix(".sqlite")) as store:
        return report_from_store(store)


def stop_after(path, games):
    async def play(runner):
        with scope:
            await runner.play()

    class Stopper(RunObserver):
        def finished(self, record):
            if record.number == games:
                scope.cancel()

    scope = trio.CancelScope()
    with open_match(load_config(path), Stopper()) as runner:
        trio.run(play, runner)


@pytest.mark.soak
def test_a_resumed_run_and_a_report_pair_no_round_again(tmp_path, monkeypatch):
    crasher = mock("crasher", do="crash")
    whole, broken = (config_of(tmp_path / name, 5, crasher, rounds=3) for name in ("whole", "broken"))
    play_config(whole)
    assert rounds_in(whole)[0].startswith("   3 w -  0000 - U")

    stop_after(broken, 3)
    assert rounds_in(broken) == [line[:8] for line in rounds_in(whole)]
    paired, pair = [], fide_swiss.pair_dutch
    monkeypatch.setattr(fide_swiss, "pair_dutch", lambda old, **keys: paired.append(len(old[0])) or pair(old, **keys))
    assert report_of(broken).games == 3
    play_config(broken)
    assert report_of(broken).standings == report_of(whole).standings
    assert paired == [2]
    assert lines_of(broken.with_suffix(".trf")) == lines_of(whole.with_suffix(".trf"))

    broken.with_suffix(".trf").unlink()
    assert play_config(broken).records == []
    assert lines_of(broken.with_suffix(".trf")) == lines_of(whole.with_suffix(".trf"))


@pytest.mark.soak
def test_a_round_without_a_legal_pairing_ends_the_rounds_but_not_the_play_off(tmp_path):
    path = config_of(tmp_path, 6, rounds=5, playoff=["armageddon"])
    assert "no-pairing" in play_config(path).warnings
    report = report_of(path)
    (message,) = [caution.message for caution in report.cautions if caution.kind == "no-pairing"]
    assert "ends after 3 of its 5 rounds" in message
    assert report.games == report.scheduled == 9 + 5
    assert report.winner is not None
    assert {len(line) for line in rounds_in(path)} == {28}
    assert play_config(path).records == []


def test_the_command_takes_one_game_a_round_and_checks_expectations(tmp_path):
    path = config_of(tmp_path, 3, mock("crasher", do="crash"), rounds=3, output={"trf": "sent/club.trf"})
    path.write_text(path.read_text().replace("games = 1\n", "") + '[expect]\nplayer = "crasher"\nmin_score = 0.9\n')
    done = arbiter("run", path, "--quiet")
    assert (done.returncode, "FAIL" in done.stdout) == (1, True), done.stderr
    assert f"TRF: {tmp_path / 'sent' / 'club.trf'}" in done.stdout
    assert [each.name for each in (tmp_path / "sent").iterdir()] == ["club.trf"]


def test_another_programs_file_is_left_alone(tmp_path):
    path = config_of(tmp_path, 4)
    path.with_suffix(".trf").write_text("012 Last year\n")
    with pytest.raises(InputError, match="not written by Chess Arbiter"):
        play_config(path)
    assert lines_of(path.with_suffix(".trf")) == ["012 Last year"]


def test_a_file_that_cannot_be_written_costs_no_game(tmp_path):
    (tmp_path / "taken").write_text("")
    played = play_config(config_of(tmp_path, 4, output={"trf": "taken/club.trf"}))
    assert (len(played.records), "trf" in played.warnings) == (4, True)


def test_buchholz_cut_1_moves_no_column_of_the_csv(tmp_path):
    play_config(path := config_of(tmp_path, 3, rounds=1, tiebreaks=["buchholz-cut-1"]))
    columns = render_csv(report_of(path)).splitlines()[0].split(",")
    assert (columns.index("elo"), columns[-1]) == (12, "buchholz-cut-1")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"games": 2}, "one game a round"),
        ({"rounds": 4}, "4 players has at most 3"),
        ({"format": "knockout"}, 'only format = "swiss"'),
        ({"pairing": "arbiter", "tiebreaks": ["buchholz-cut-1"]}, 'only a Swiss with pairing = "fide"'),
        ({"pairing": "arbiter", "output": {"trf": "a.trf"}}, "writes one"),
        ({"output": {"trf": "match.pgn"}}, "is also the PGN file"),
    ],
)
def test_what_the_system_cannot_do_is_refused(tmp_path, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        make_schedule(load_config(config_of(tmp_path, 4, **keys)).match, 4)


async def test_members_who_do_not_come_have_unplayed_games(tmp_path):
    async with open_lobby(tmp_path) as club:
        ann = await Client.invited(club.lobby, "Ann")
        for name in ("Bob", "Cy", "Dee"):
            await club.lobby.people.invite(name)
        members = [{"member": name} for name in ("Ann", "Bob", "Cy", "Dee")]
        match = await submit(club, *members, **FIDE, rounds=1, concurrency=2, default_time=0.5)
        await until(lambda: match.status.ended)
        assert (match.status.state, match.status.progress.error) == ("finished", None)
        ann.leave()
        (path,) = (club.folder.path / "matches" / "1").glob("*.trf")
        assert rounds_in(path) == ["   3 w +", "   4 b -", "   1 b -", "   2 w -"]
