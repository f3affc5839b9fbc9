import pytest

from arbiter.engines.warmup import _first_moves
from arbiter.errors import InputError
from arbiter.rules.variant import VARIANTS
from tests.support import needs
from tests.support.matches import lines_of, mock, play

WARMUP = {"warmup": {"nodes": 1}}


def test_a_uci_process_warms_up_once_before_its_games(tmp_path):
    log = tmp_path / "log"
    play(tmp_path, mock("slow", log=log, player=WARMUP), mock("other"), match={"games": 2})
    lines = lines_of(log)
    searches = [line for line in lines if line.startswith("go")]
    assert (searches[0], searches.count("go nodes 1")) == ("go nodes 1", 1)
    assert lines[lines.index("go nodes 1") + 1] == "ucinewgame"


def test_each_new_process_warms_up(tmp_path):
    log = tmp_path / "log"
    play(tmp_path, mock("slow", log=log, player=WARMUP | {"reuse": False}), mock("other"), match={"games": 2})
    assert lines_of(log).count("go nodes 1") == lines_of(log).count("uci") >= 2


def test_an_xboard_engine_gets_no_limit_that_it_might_keep(tmp_path):
    log = tmp_path / "log"
    player = mock("slow", "xboard", log=log, player={"warmup": {"nodes": 1, "depth": 1}})
    (record,) = play(tmp_path, player, mock("other"))
    lines = lines_of(log)
    assert (lines.count("st 1"), lines.count("go"), record.outcome.forfeited_by) == (1, 2, None)
    assert not [line for line in lines if line.startswith(("sd", "nps"))]


def test_an_engine_that_ignores_the_limit_is_stopped(tmp_path):
    log = tmp_path / "log"
    player = mock("slow", log=log, ignores_nodes=1, player=WARMUP)
    (record,) = play(tmp_path, player, mock("other"), deadlines={"search": 4})
    lines = lines_of(log)
    assert (lines[lines.index("go nodes 1") + 1], record.outcome.forfeited_by) == ("stop", None)


@pytest.mark.parametrize(
    ("deed", "message"), [("crash", "exited with status 7"), ("silent", "did not finish its warm-up search")]
)
def test_a_failed_warm_up_is_found_before_any_game(tmp_path, deed, message):
    deadlines = {"search": 0.2} if deed == "silent" else {}
    with pytest.raises(InputError, match=message):
        play(tmp_path, mock("slow", do=deed, player=WARMUP), mock("other"), deadlines=deadlines)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_position_is_legal_and_has_moves_in_every_variant(name):
    position = VARIANTS[name].position()
    for move, san in _first_moves(VARIANTS[name]):
        assert position.push_san(san).uci() == move
    assert not position.is_game_over()


def test_the_search_is_of_the_games_variant(tmp_path):
    log = tmp_path / "log"
    command = ["sh", "-c", 'tee -a "$0" | "$1"', str(log), needs.program("fairy-stockfish")]
    player = {"name": "fairy", "command": command, "protocol": "uci", **WARMUP}
    other = {"name": "other", "builtin": "random"}
    (record,) = play(tmp_path, player, other, rules={"variant": "horde"}, time={"depth": 1})
    lines = lines_of(log)
    assert lines.index("setoption name UCI_Variant value horde") < lines.index("go nodes 1")
    assert record.outcome.forfeited_by is None
