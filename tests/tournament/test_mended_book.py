"""A bad entry stops a run, and the mended book resumes it."""

import re
import shutil

import pytest

import arbiter
from arbiter.cli.main import main
from arbiter.errors import InputError
from arbiter.tournament.openings import book
from tests.release import stored
from tests.release.facts import each_release

CONFIG = """
players = [{ name = "a", builtin = "random" }, { name = "b", builtin = "random" }]
time = { depth = 1 }
match = { games = 16, seed = 3 }
adjudication = { max_moves = 2 }
"""
LINES = [f"4k3/7p/8/8/8/8/7P/4K3 w - - {number} 1\n" for number in range(9)]


@pytest.mark.parametrize("order", ["sequential", "random"])
def test_a_mended_book_resumes_unless_a_played_opening_changed(tmp_path, monkeypatch, capfd, order):
    monkeypatch.setattr(book, "_CHECK_PLIES", 0)  # As in a huge book, the check before the run misses the entry.

    def run(name, lines):
        (tmp_path / f"{name}.toml").write_text(f'{CONFIG}openings = {{ file = "a.epd", order = "{order}" }}', "utf-8")
        (tmp_path / "a.epd").write_text("".join(lines), "utf-8")
        code = main(["run", str(tmp_path / f"{name}.toml")])
        return code, re.findall(r'FEN "(.*)"', (tmp_path / f"{name}.pgn").read_text("utf-8"))

    _, whole = run("whole", LINES)
    last = next(place for place in (8, 10) if f"{whole[place]}\n" != LINES[-1])
    code, played = run("mended", [line.replace(whole[last], "bad") for line in LINES])
    assert (code, played) == (2, whole[:last])
    assert "mend the book, and run again" in capfd.readouterr().err
    assert run("mended", [line.replace(whole[2], whole[0]) for line in LINES]) == (2, played)
    assert "game 3 would now get another opening" in capfd.readouterr().err
    assert run("mended", LINES) == (0, whole)
    pgn = tmp_path / "mended.pgn"
    pgn.write_bytes(b"\n" + pgn.read_bytes())  # The games of both books must now be recognised in the file.
    assert run("mended", LINES) == (0, whole)


@each_release
@pytest.mark.parametrize("name", ["swiss", "like-cutechess-knockout"])
def test_a_released_store_resumes_with_an_edited_book(release, tmp_path, name):
    config = shutil.copytree(release / "runs", tmp_path / "runs") / f"{name}.toml"
    epd = config.with_name("book.epd")
    text = epd.read_text("utf-8")
    epd.write_text(text.replace("fmvn ", "fmvn 1"), "utf-8")
    with pytest.raises(InputError, match="another opening"):
        stored.play_to_the_end(config)
    epd.write_text(f"# Mended\n{text}", "utf-8")
    assert stored.play_to_the_end(config)["result"]["digest"] == arbiter.run(arbiter.load_config(config)).digest
