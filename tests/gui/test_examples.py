import shutil
from pathlib import Path

import pytest

from tests.support.gui import private_environment, read_games
from tests.support.matches import arbiter

EXAMPLES = sorted((Path(__file__).parents[2] / "configs/gui").glob("*.toml"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_serves_a_gui_and_a_terminal(start, tmp_path, example):
    config = shutil.copy(example, tmp_path)
    gui = start(arguments=[config])
    assert gui.best("e2e4", "go depth 1") != "0000"
    assert gui.quit() == (0, "")
    arbiter("play", config, "--color", "white", input="resign\n", env=private_environment(tmp_path), check=True)
    (pgn,) = tmp_path.glob("*.pgn")
    assert [game.headers["Result"] for game in read_games(pgn)] == ["*", "0-1"]
