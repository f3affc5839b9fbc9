"""`arbiter-engine` in the variant that the GUI chooses."""

import asyncio
import re
import shlex
import subprocess
from random import Random

import chess
import chess.engine
import chess.variant
import pytest

from tests.support.daemon import Daemon
from tests.support.gui import ENGINE, moves_of, private_environment, read_games, write_gui_config
from tests.support.needs import program

BOTH = ["uci", "xboard"]


class PatientXBoard(chess.engine.XBoardProtocol):
    """python-chess gives an engine two seconds to start, which is too little on a loaded machine."""

    async def initialize(self):
        self.spoke = asyncio.Event()
        self.send_line("xboard")
        self.send_line("ping 1")
        await self.spoke.wait()
        await super().initialize()

    def line_received(self, line):
        self.spoke.set()


def open_client(folder, protocol, *arguments):
    kind = chess.engine.UciProtocol if protocol == "uci" else PatientXBoard
    command = [*ENGINE, *arguments]
    return chess.engine.SimpleEngine.popen(kind, command, cwd=folder, env=private_environment(folder), timeout=60)


def replayed(board):
    """python-chess's XBoard client spoils the first pockets of the board that it is given, and of its copies."""
    fresh = type(board)()
    for move in board.move_stack:
        fresh.push(move)
    return fresh


@pytest.mark.soak
@pytest.mark.parametrize(("protocol", "opponent"), [("uci", "xboard"), ("xboard", "uci")])
def test_python_chess_plays_one_variant_after_another(tmp_path, protocol, opponent):
    write_gui_config(tmp_path, {"builtin": "random", "protocol": opponent}, match={"seed": 1})
    names = ["crazyhouse", "atomic", "antichess", "3check", "kingofthehill", "horde", "racingkings", "chess"]
    boards, dice = [chess.variant.find_variant(name)() for name in names], Random(1)
    with open_client(tmp_path, protocol) as engine:
        for number, board in enumerate(boards):
            while board.ply() < 40 and not board.is_game_over():
                board.push(dice.choice(sorted(board.legal_moves, key=chess.Move.uci)))
                if not board.is_game_over():
                    board.push(engine.play(replayed(board), chess.engine.Limit(depth=1), game=number).move)
        engine.quit()
    for game, board in zip(read_games(tmp_path / "games.pgn"), boards, strict=True):
        assert isinstance(board, type(game.board()))  # Under XBoard, python-chess calls antichess giveaway.
        assert game.board().xboard_variant == board.xboard_variant
        assert list(game.mainline_moves()) in (board.move_stack, board.move_stack[:-1])


@pytest.mark.parametrize(("name", "offered"), [("stockfish", None), ("sjeng", {"crazyhouse", "giveaway", "suicide"})])
def test_only_the_opponents_variants_are_offered(tmp_path, name, offered):
    write_gui_config(tmp_path, {"command": program(name), "protocol": "xboard" if offered else "uci"})
    with open_client(tmp_path, "xboard") as engine:
        listed = set(engine.protocol.features["variants"].split(",")) - {"normal", "fischerandom"}
        engine.quit()
    assert listed == (offered | {"antichess"} if offered else set())


@pytest.mark.soak
@pytest.mark.parametrize("protocol", BOTH)
def test_a_seat_takes_only_its_own_variant(start, tmp_path, protocol):
    with Daemon(tmp_path / "data") as daemon:
        _, white, black = daemon.two_people(rules={"variant": "crazyhouse"})
        gui = start(arguments=[white.link])
        gui.until("info string This game is Crazyhouse", "uci", "position startpos moves e2e4", "go movetime 1000")
        gui.quit()
        board = chess.variant.CrazyhouseBoard()
        with open_client(tmp_path, protocol, white.link) as engine:
            for own, reply in (("e4", "d5"), ("exd5", "Qxd5"), ("@e4", "@e6")):
                board.push_san(own)
                thinking = engine.protocol.play(replayed(board), chess.engine.Limit(time=1))
                future = asyncio.run_coroutine_threadsafe(thinking, engine.protocol.loop)
                black.until(lambda state: state["game"]["turn"] == "black")
                black.move(reply)
                assert board.san_and_push(future.result(60).move) == reply


@pytest.mark.soak
@pytest.mark.parametrize("variant", ["crazyhouse", "antichess"])
def test_xboard_plays_a_match(tmp_path, variant):
    write_gui_config(tmp_path, {"builtin": "random"})
    launcher = tmp_path / "engine"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(ENGINE)} "$@"\n', encoding="utf-8")
    launcher.chmod(0o755)
    settings = f"-variant {variant} -noGUI -mg 1 -tc 5 -inc 0 -depth 2 -xponder -sgf xboard.pgn -popupExitMessage false"
    done = subprocess.run(
        [
            *(program("xvfb-run"), "-a", program("xboard"), "-fcp", launcher, "-scp", program("fairy-stockfish")),
            *(*settings.split(), "-saveSettingsOnExit", "false", "-soundMove", "", "-popupMoveErrors", "false"),
        ],
        cwd=tmp_path,
        env=private_environment(tmp_path) | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert re.search(r"final score \d-\d-\d", done.stderr), done.stderr
    theirs, (ours,) = (tmp_path / "xboard.pgn").read_text(encoding="utf-8"), read_games(tmp_path / "games.pgn")
    assert not re.search("(?i)false|illegal|forfeit|on time", theirs), theirs
    assert ours.end().board().result() == ours.headers["Result"] != "*", moves_of(ours)
    assert f'[Result "{ours.headers["Result"]}"]' in theirs
