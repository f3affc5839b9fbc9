import shutil
import sqlite3
from contextlib import closing

import pytest
import trio

from arbiter.errors import InputError
from arbiter.play.record import MoveRecord
from arbiter.play.spec import GameKey
from arbiter.server.queue import journal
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


async def test_many_games_that_wait_for_the_disk_share_one_commit(tmp_path):
    with closing(QueueDatabase(str(tmp_path / "queue"))) as queue:
        statements = []
        with queue.transaction() as database:
            database.set_trace_callback(statements.append)
        async with trio.open_nursery() as nursery:
            for match in range(100):
                nursery.start_soon(
                    queue.save_game(match, GameKey(), SeatedGameStatus(1), 0, [MoveRecord("e2e4", "e4")])
                )
        assert sum(statement.startswith("UPDATE journal") for statement in statements) == 1
        with closing(sqlite3.connect(tmp_path / "queue")) as reader:
            assert reader.execute("SELECT count(*) FROM moves").fetchone() == (100,)


def as_after_a_kill(folder):
    """Open a copy of the files as they are now, which is what a killed process leaves."""
    return closing(QueueDatabase(str(shutil.copytree(folder, folder.with_name("copy"), dirs_exist_ok=True) / "queue")))


def test_a_kill_at_any_moment_loses_no_move_and_brings_no_game_back(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_SWITCH_BYTES", 500)
    (folder := tmp_path / "data").mkdir()
    moves, key = [MoveRecord("e2e4", "e4", ply, 95) for ply in range(20)], GameKey()
    with closing(QueueDatabase(str(folder / "queue"))) as queue:
        queue.save_game(2, key, SeatedGameStatus(10), 0, moves[:1])
        queue.forget_games(2, [key])
        for ply, move in enumerate(moves):
            queue.save_game(1, key, SeatedGameStatus(ply), ply, [move])
            if ply % 3 == 2:
                queue.unfinished(1)  # Any transaction commits the journal.
            with as_after_a_kill(folder) as restored:
                assert restored.game(1, key) == (SeatedGameStatus(ply), moves[: ply + 1])
                assert restored.game(2, key) == (None, [])
        assert sum(path.read_bytes().count(b"\n") for path in folder.glob("queue-moves-*")) <= 12  # Six in each.
    assert [path.name for path in folder.iterdir()] == ["queue"]


@pytest.mark.parametrize("torn", [1, 2])
def test_the_journal_is_applied_up_to_a_torn_line(tmp_path, torn):
    (folder := tmp_path / "data").mkdir()
    moves, key = [MoveRecord("e2e4", "e4", ply, 95) for ply in range(3)], GameKey()
    with closing(QueueDatabase(str(folder / "queue"))) as queue:
        for ply, move in enumerate(moves):
            queue.save_game(1, key, SeatedGameStatus(10), ply, [move])
        lines = (folder / "queue-moves-a").read_bytes().split()
        lines[torn] = lines[torn][:30] + b"\0\xff"
        (folder / "queue-moves-a").write_bytes(b"\n".join(lines))
        with as_after_a_kill(folder) as restored:
            assert restored.game(1, key)[1] == moves[:torn]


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
