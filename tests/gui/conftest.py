import pytest

from tests.support.gui import Gui, read_games, write_gui_config


@pytest.fixture
def start(tmp_path):
    """Start `arbiter-engine` in a folder whose config names these players."""
    guis = []

    def start(*players, arguments=(), environment=None, line_end="\n", **tables):
        if players or tables:
            write_gui_config(tmp_path, *players, **tables)
        guis.append(Gui(tmp_path, *arguments, environment=environment, line_end=line_end))
        return guis[-1]

    yield start
    for gui in guis:
        gui.close()


@pytest.fixture
def saved(tmp_path):
    """Let the engine quit, and read its games."""

    def saved(gui):
        assert gui.quit() == (0, "")
        return read_games(tmp_path / "games.pgn")

    return saved
