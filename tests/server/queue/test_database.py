import sqlite3
from contextlib import closing

import pytest

from arbiter.errors import InputError
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey
from arbiter.server.queue.database import FORMAT_VERSION, QueueDatabase
from arbiter.server.stored import SeatedGameStatus


def test_a_game_is_kept_move_by_move_until_it_is_forgotten(tmp_path):
    moves, key = [MoveRecord("e2e4", "e4", 5, 95), MoveRecord("e7e5", "e5", 7, 93)], GameKey()
    with closing(QueueDatabase(str(tmp_path / "queue"))) as queue:
        queue.save_game(1, key, SeatedGameStatus(10), 0, moves[:1])
        queue.save_game(1, key, SeatedGameStatus(10, offer_by=False), 1, moves[1:])
    with closing(QueueDatabase(str(tmp_path / "queue"))) as queue:
        assert queue.game(1, key) == (SeatedGameStatus(10, offer_by=False), moves)
        assert queue.game(2, key) == (None, [])
        queue.forget_games(1, [key])
        assert queue.game(1, key) == (None, [])


@pytest.mark.parametrize(
    ("statement", "cause"),
    [(f"PRAGMA user_version = {FORMAT_VERSION + 1}", "upgrade"), ("PRAGMA application_id = 1", "another program")],
)
def test_a_foreign_file_is_refused_and_left_alone(tmp_path, statement, cause):
    path = tmp_path / "queue"
    QueueDatabase(str(path)).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        QueueDatabase(str(path))
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "queue").write_bytes(b"text" * 100)
    with pytest.raises(InputError, match="cannot open the queue"):
        QueueDatabase(str(tmp_path / "queue"))
