"""Real engines finish games with both colours, and none forfeits."""

import shutil

import pytest

from arbiter.errors import InputError
from tests.support.matches import mock, play
from tests.support.needs import program

pytestmark = pytest.mark.soak

ENGINES = {
    "stockfish": (["stockfish"], "uci"),
    "ethereal": (["ethereal-chess"], "uci"),
    "glaurung": (["glaurung"], "uci"),
    "toga2": (["toga2"], "uci"),
    "fairy-stockfish-uci": (["fairy-stockfish"], "uci"),
    "fairy-stockfish-xboard": (["fairy-stockfish"], "xboard"),
    "gnuchess-uci": (["gnuchess", "--uci"], "uci"),
    "gnuchess-xboard": (["gnuchess", "--xboard"], "xboard"),
    "fairymax": (["fairymax"], "xboard"),
    "hoichess": (["hoichess"], "xboard"),
    "phalanx": (["phalanx", "-l-"], "xboard"),
    "sjaakii": (["sjaakii"], "xboard"),
    "sjeng": (["sjeng"], "xboard"),
}
RANDOM = {"name": "random", "builtin": "random"}
# The margin is for a loaded machine: these tests are about the protocols.
CLOCK = {"control": "2+0.02", "margin_ms": 10_000}


def engine(name, **keys):
    (executable, *arguments), protocol = ENGINES[name]
    return {"name": name, "command": [program(executable), *arguments], "protocol": protocol, **keys}


def assert_clean(records, games=2):
    assert [record.incident for record in records] == [None] * games
    assert [warning for record in records for warning in record.warnings] == []


@pytest.mark.parametrize("name", ENGINES)
def test_finishes_games_with_both_colours(tmp_path, name):
    records = play(tmp_path, engine(name), RANDOM, time=CLOCK, match={"games": 2}, adjudication={})
    assert_clean(records)
    assert [record.white.name for record in records] == [name, "random"]
    assert any(move.info and move.info.score for move in records[0].moves[::2])


@pytest.mark.parametrize("name", ENGINES)
def test_obeys_a_depth_from_a_position_with_black_to_move(tmp_path, name):
    fen = "4k3/pp3ppp/8/8/8/8/PP3PPP/3QK3 b - - 0 20"
    records = play(tmp_path, engine(name), RANDOM, time={"depth": 3}, match={"games": 2}, openings={"fen": fen})
    assert_clean(records)


@pytest.mark.parametrize("name", ["stockfish", "ethereal", "fairy-stockfish-uci", "fairy-stockfish-xboard", "sjaakii"])
def test_castles_and_is_castled_against_in_chess960(tmp_path, name):
    opening = {"fen": "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R2K1R1 w GBgb - 0 1", "moves": "O-O O-O-O"}
    tables = {"time": CLOCK, "match": {"games": 2}, "openings": opening, "rules": {"variant": "chess960"}}
    assert_clean(play(tmp_path, engine(name), RANDOM, **tables))


@pytest.mark.parametrize("name", ["stockfish", "ethereal", "glaurung", "toga2", "sjaakii", "hoichess"])
def test_ponders_against_an_instant_opponent(tmp_path, name):
    tables = {"time": CLOCK, "match": {"games": 2}, "adjudication": {"max_moves": 10}}
    assert_clean(play(tmp_path, engine(name, ponder=True), RANDOM, **tables))


@pytest.mark.parametrize(
    "name", ["stockfish", "gnuchess-uci", "gnuchess-xboard", "fairymax", "hoichess", "phalanx", "sjeng"]
)
def test_protocol_is_detected(tmp_path, name):
    player = engine(name)
    del player["protocol"]
    assert_clean(play(tmp_path, player, RANDOM, time=CLOCK), games=1)


@pytest.mark.parametrize("name", [name for name, (_, protocol) in ENGINES.items() if protocol == "xboard"])
def test_plays_through_periods_stages_and_draw_offers(tmp_path, name):
    time = CLOCK | {"control": ["2/1", "3/1+0.1"]}
    nagging = mock("nagging", "xboard", say="offer draw", at=7)
    tables = {"time": time, "openings": {"moves": "e4 e5 Nf3"}, "adjudication": {"max_moves": 8}}
    assert_clean(play(tmp_path, engine(name), nagging, **tables), games=1)


def test_an_engine_without_setboard_sees_en_passant(tmp_path):
    fen = "4k3/p7/8/8/3pP3/8/P7/4K3 b - e3 0 1"
    capturer = mock("capturer", moves="d4e3")
    (record,) = play(tmp_path, engine("fairymax"), capturer, time=CLOCK, openings={"fen": fen})
    assert (record.moves[0].san, record.incident) == ("dxe3", None)


def test_fairy_max_survives_a_result_before_any_move_of_its_opponent(tmp_path):
    """The crash depends on the processor and on the layout of memory, hence the many fresh processes."""
    for attempt in range(8):
        (folder := tmp_path / str(attempt)).mkdir()
        mate_in_one = {"fen": "7k/8/6K1/8/8/8/8/R7 w - - 0 1"}
        (record,) = play(folder, engine("fairymax"), RANDOM, time={"depth": 3}, openings=mate_in_one)
        assert ([move.san for move in record.moves], record.incident) == (["Ra8#"], None)


def test_a_bare_name_is_found_in_usr_games(tmp_path, monkeypatch):
    path = program("stockfish")
    if path != "/usr/games/stockfish":
        pytest.skip("stockfish is installed elsewhere")
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    (record,) = play(tmp_path, {"command": "stockfish"}, RANDOM, time={"nodes": 100})
    assert record.white.program == path


def test_xboard_nodes_need_the_nps_feature(tmp_path):
    assert_clean(play(tmp_path, engine("sjaakii"), RANDOM, time={"nodes": 500}), games=1)
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="fairymax cannot be given a node limit"):
        play(tmp_path / "other", engine("fairymax"), RANDOM, time={"nodes": 500})


@pytest.mark.parametrize(("flags", "keys"), [(["--xboard"], {}), ([], {"protocol": "xboard"}), (["--uci"], {})])
def test_gnu_chess_is_known_under_any_file_name(tmp_path, flags, keys):
    copy = shutil.copy(program("gnuchess"), tmp_path / "sparrow")
    player = {"name": "sparrow", "command": [str(copy), *flags], **keys}
    (record,) = play(tmp_path, player, RANDOM, time={"depth": 2}, deadlines={"detect": 0.3})
    assert (record.incident, record.white.engine_name[:9]) == (None, "GNU Chess")


def test_another_engine_is_not_taken_for_gnu_chess_by_its_file_name(tmp_path):
    (tmp_path / "gnuchess-dev").symlink_to(program("glaurung"))
    (record,) = play(tmp_path, {"command": str(tmp_path / "gnuchess-dev")}, RANDOM, time={"depth": 2})
    assert (record.incident, record.white.engine_name[:8]) == (None, "Glaurung")


def test_stockfish_writes_no_file_for_an_empty_option(tmp_path):
    (folder := tmp_path / "engine").mkdir()
    player = engine("stockfish", dir=str(folder), options={"Debug Log File": "", "SyzygyPath": ""})
    assert_clean(play(tmp_path, player, RANDOM, time={"depth": 1}), games=1)
    assert list(folder.iterdir()) == []
