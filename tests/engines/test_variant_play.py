"""Real engines play the variants, and python-chess replays their games."""

from pathlib import Path

import chess
import pytest

from arbiter.engines.errors import EngineUnfit
from arbiter.engines.spec import GameSetup, Limits
from arbiter.engines.variants import UciChoice
from arbiter.engines.xboard.setup import position_lines, variant_lines
from arbiter.errors import InputError
from arbiter.protocol.options import Option
from arbiter.rules.outcome import FORFEITS
from arbiter.rules.variant import VARIANTS
from tests.support import needs
from tests.support.matches import play_config, write_config
from tests.support.replay import assert_replays, read_games

OWN_RULES = [name for name, variant in VARIANTS.items() if variant.own_rules]
PYCHESS = Path("/usr/lib/python3/dist-packages/pychess/Players/PyChess.py")


def installed(program, protocol):
    return {"name": f"{program} {protocol}", "command": [needs.program(program)], "protocol": protocol}


def builtin(kind, protocol):
    return {"name": f"{kind} {protocol}", "builtin": kind, "protocol": protocol}


def played(folder, variant, *players, depth=2, **tables):
    pgn = folder / "games.pgn"
    usual = {
        "time": {"control": "40/600", "depth": depth},
        "adjudication": {"max_moves": 80},
        "match": {"seed": 3},
        "openings": {"random_plies": 2},
    }
    run = play_config(
        write_config(folder, *players, rules={"variant": variant}, output={"pgn": str(pgn)}, **usual | tables)
    )
    assert [record.outcome for record in run.records if record.outcome.ending in FORFEITS] == []
    games = read_games(pgn.read_text(encoding="utf-8"))
    assert len(games) == len(run.records) > 0
    for game in games:
        assert game.board().uci_variant == variant
        assert_replays(game)
    return run


@pytest.mark.parametrize("variant", [name for name in OWN_RULES if name != "atomic"])
def test_fairy_stockfish_plays_in_both_protocols(tmp_path, variant):
    run = played(tmp_path, variant, installed("fairy-stockfish", "uci"), installed("fairy-stockfish", "xboard"))
    assert "illegal-pv" not in run.warnings


@pytest.mark.parametrize("variant", OWN_RULES)
def test_the_built_in_engines_play_in_both_protocols(tmp_path, variant):
    protocols = ("uci", "xboard") if OWN_RULES.index(variant) % 2 else ("xboard", "uci")
    run = played(tmp_path, variant, *map(builtin, ("search", "random"), protocols), depth=1, checks={"mate_pv": True})
    assert run.warnings == []


@pytest.mark.parametrize(
    ("program", "variant", "fen"),
    [
        ("sjeng", "crazyhouse", "6k1/5ppp/8/8/8/8/5PPP/6K1[R] w - - 0 1"),
        ("sjaakii", "crazyhouse", "6k1/5ppp/8/8/8/8/5PPP/6K1[R] w - - 0 1"),
        ("sjeng", "antichess", "8/8/8/8/7r/1P6/8/8 w - - 0 1"),
        ("sjaakii", "kingofthehill", "7k/7p/8/8/8/4K3/7P/8 w - - 0 1"),
    ],
)
def test_an_older_engine_is_told_the_position_and_wins_it(tmp_path, program, variant, fen):
    players = installed(program, "xboard"), installed("fairy-stockfish", "uci")
    (record,) = played(tmp_path, variant, *players, depth=3, openings={"fen": fen}).records
    assert (record.outcome.result, len(record.moves) <= 2) == ("1-0", True)


@pytest.mark.soak
def test_pychess_plays_atomic(tmp_path):
    if not PYCHESS.exists():
        needs.missing("pychess is not installed")
    home = {name: str(tmp_path) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    engine = {"name": "PyChess", "command": ["/usr/bin/python3", "-u", str(PYCHESS)], "protocol": "xboard", "env": home}
    (record,) = played(tmp_path, "atomic", engine, builtin("random", "uci"), depth=1).records
    assert record.outcome.result == "1-0"


@pytest.mark.parametrize(
    ("program", "protocol", "message"),
    [
        ("fairy-stockfish", "uci", "its UCI_Variant lacks `atomic`"),
        ("glaurung", "uci", "it has no UCI_Variant option"),
        ("sjeng", "xboard", "its variants do not list `atomic`"),
    ],
)
def test_an_engine_that_lacks_the_variant_is_refused(tmp_path, program, protocol, message):
    with pytest.raises(InputError, match=f"cannot play Atomic, as {message}"):
        played(tmp_path, "atomic", installed(program, protocol), builtin("random", "uci"))
    assert not (tmp_path / "games.pgn").exists() or not (tmp_path / "games.pgn").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("variant", "option", "chosen"),
    [
        ("3check", Option("UCI_Variant", "combo", "chess", choices=("chess", "threecheck")), ("threecheck", False)),
        ("antichess", Option("UCI_Variant", "combo", "chess", choices=("chess", "giveaway")), ("giveaway", True)),
        ("crazyhouse", Option("UCI_House", "check", "false"), ("true", False)),
    ],
)
def test_a_uci_engine_keeps_its_own_name_for_a_variant(variant, option, chosen):
    choice = UciChoice(VARIANTS[variant], [Option("UCI_Chess960", "check", "false"), option])
    assert (choice.option, choice.on, choice.needs_fen) == (option.name, *chosen)


def xboard_lines(name, variant, fen, setboard="1"):
    features = {"myname": name, "variants": "crazyhouse,3check,king-of-the-hill", "setboard": setboard}
    setup = GameSetup(limits=Limits(), fen=fen, variant=VARIANTS[variant])
    return variant_lines(features, setup.variant) + position_lines(
        features, setup, chess.Board.fen, letter_castling=False
    )


def test_an_xboard_engine_gets_its_own_dialect():
    kings = "4k3/8/8/8/8/8/8/4K3"
    assert xboard_lines("", "kingofthehill", None) == ["variant king-of-the-hill"]
    assert xboard_lines("", "crazyhouse", f"{kings}[] w - - 0 1")[1:] == [f"setboard {kings}[-] w - - 0 1"]
    assert xboard_lines("", "3check", f"{kings} w - - 1+2 0 1")[1:] == [f"setboard {kings} w - - 1+2 0 1"]
    assert xboard_lines("Sjaak II", "3check", f"{kings} w - - 3+3 0 1")[1:] == [f"setboard {kings} w - - 0 1"]
    with pytest.raises(EngineUnfit, match="cannot be told the checks"):
        xboard_lines("Sjaak II", "3check", f"{kings} w - - 1+2 0 1")
    with pytest.raises(EngineUnfit, match="`edit` cannot express"):
        xboard_lines("", "crazyhouse", f"{kings}[Q] w - - 0 1", setboard="0")
