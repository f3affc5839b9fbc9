"""Make the fixtures of a release, with that release installed: python -m tests.release.pin COMMIT [EARLIER_COMMIT]

They go to fixtures/COMMIT, and are never made anew once later work has begun. The inputs (configs, books and a
scripted engine) are in its `runs` and `files`, and are first copied from the earlier release if one is named.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

import trio

import arbiter
from tests.release import stored, surface
from tests.release.facts import FIXTURES, write_facts
from tests.release.routes import routes
from tests.support.daemon import Daemon

_STAND_IN_FOLDER = "/pinned"


def main(commit, earlier=None):
    release = FIXTURES / commit
    if earlier is not None:
        for part in ("runs", "files"):
            shutil.copytree(FIXTURES / earlier / part, release / part)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        for config in sorted((release / "runs").glob("*.toml")):
            _pin_run(config, scratch)
        _pin_daemon(release, scratch)
        for observe in (surface.flags, surface.outputs, surface.config_keys, surface.python_api, routes):
            folder = shutil.copytree(release, scratch / f"copy-for-{observe.__name__}")
            write_facts(release / f"{observe.__name__}.txt", observe(folder))
        _write_json(release / "config_limits.json", surface.config_limits(scratch))


def _pin_run(config, scratch):
    made = shutil.ignore_patterns("*.sqlite", "*.json", f"{config.stem}.pgn")
    whole, half = (
        shutil.copytree(config.parent, scratch / config.stem / part, ignore=made) for part in ("whole", "half")
    )
    end = stored.play_to_the_end(whole / config.name)
    # These are broken off late, so that their stores hold play-off games.
    games = len(end["games"]) - 2 if config.stem in ("playoff", "knockout") else (len(end["games"]) + 1) // 2
    trio.run(_interrupt, half / config.name, games)
    store = Path(shutil.copy(half / f"{config.stem}.sqlite", config.parent))
    shutil.copy(half / f"{config.stem}.pgn", config.parent)
    _scrub(store, {str(half): _STAND_IN_FOLDER})
    copy = Path(shutil.copy(store, half / "scrubbed.sqlite"))
    assert 0 < stored.count_games(copy) < len(end["games"]), config
    _write_json(config.with_suffix(".json"), {"half": stored.contents(copy), "end": end})


async def _interrupt(config, games):
    pgn = config.with_suffix(".pgn")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: arbiter.run_async(arbiter.load_config(config), save=True))
        while not pgn.exists() or pgn.read_bytes().count(b"[Event ") < games:
            await trio.lowlevel.checkpoint()
        nursery.cancel_scope.cancel()


def _pin_daemon(release, scratch):
    data = scratch / "data"
    data.mkdir()
    for role in stored.ROLES:
        (data / f"{role}.token").write_text(f"not-a-secret-{role}\n", encoding="utf-8")
    engines = {"builtin": "search"}, {"builtin": "random"}
    short = {"time": {"depth": 2}, "adjudication": {"max_moves": 6}}
    with Daemon(data, "--set", "daemon.concurrency=2") as daemon:  # The game against Ada takes one.
        daemon.ended(daemon.submit(*engines, **short, expect={"min_score": 0.5}))
        people, white, black = daemon.two_people(openings={"moves": "d4 d5"}, time={"control": "600+5"})
        white.move("c4")
        black.move("e6")
        black.do("offer")
        opponent = {"builtin": "search", "time": {"depth": 2}}
        against = daemon.submit({"name": "Ada", "human": True}, opponent, output={"details": ["pv"]})
        (person,) = daemon.seats(against)
        person.do("ready")
        person.until(phase="playing")
        person.move("e4")
        person.until(lambda state: state["game"]["ply"] == 2)
        running_tables = {**short, "match": {"games": 10, "seed": 1}}
        paused = daemon.submit(*engines, **running_tables)
        daemon.post(f"/api/matches/{paused['id']}/pause")
        running = daemon.submit(*engines, **running_tables)
        queued = daemon.submit(*engines, **short, match={"games": 2, "seed": 2}, rules={"variant": "chess960"})
        daemon.until(running, lambda now: now["games"] >= 2)
        assert daemon.match(queued)["state"] == "queued"
    assert stored.count_games(data / "matches" / str(running["id"]) / "games.sqlite") < 10
    tokens = [link["token"] for link in people["links"] + against["links"]]
    replacements = {token: f"not-a-secret-seat-{place}" for place, token in enumerate(tokens)}
    shutil.rmtree(release / "daemon", ignore_errors=True)
    shutil.copytree(data, release / "daemon", ignore=shutil.ignore_patterns("*.lock"))
    for database in (release / "daemon").rglob("*.sqlite"):
        _scrub(database, replacements | {str(data): _STAND_IN_FOLDER})
    _write_json(release / "daemon.json", stored.finish_daemon(shutil.copytree(release / "daemon", scratch / "moved")))


def _scrub(path, replacements):
    """Replace this machine's paths and the seats' tokens in a database, and leave all else as the release wrote it."""
    replacements = replacements | {sys.executable: f"{_STAND_IN_FOLDER}/python"}

    def scrubbed(value):
        if isinstance(value, bytes):
            return zlib.compress(scrubbed(zlib.decompress(value).decode()).encode(), 1)
        for old, new in replacements.items():
            value = value.replace(old, new)
        for place in (tempfile.gettempdir(), sys.prefix, str(Path(arbiter.__file__).parent)):
            assert place not in value, value
        return value

    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function("scrubbed", 1, scrubbed)
        for table, column in {"meta": "value", "records": "record", "matches": "entry"}.items():
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
                database.execute(f"UPDATE {table} SET {column} = scrubbed({column})")
        database.execute("VACUUM")  # Free pages still hold the old text.


def _write_json(path, value):
    """Each game or key is on a line of its own, which keeps the file short."""

    def text(item, depth):
        if isinstance(item, dict) and depth:
            return (
                "{\n" + ",\n".join(f"{json.dumps(key)}: {text(each, depth - 1)}" for key, each in item.items()) + "\n}"
            )
        if isinstance(item, list) and item and isinstance(item[0], dict):
            return "[\n" + ",\n".join(map(json.dumps, item)) + "\n]"
        return json.dumps(item)

    path.write_text(text(value, 2 if "half" in value else 1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
