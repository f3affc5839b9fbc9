"""What a store or a daemon's folder shows to users, and how it goes on."""

import json
import sqlite3
from contextlib import closing

import msgspec

import arbiter
from tests.release.facts import output
from tests.support.daemon import Daemon
from tests.support.replay import read_games

ROLES = ("admin", "submitter", "spectator")
FINISHED, PEOPLE, AGAINST_ENGINE, PAUSED, RUNNING, QUEUED = ({"id": number} for number in range(1, 7))


def pgn_games(text):
    return [
        {"tags": dict(game.headers), "moves": [f"{node.san()} {{{_comment(node)}}}" for node in game.mainline()]}
        for game in read_games(text)
    ]


def _comment(node):
    return " ".join(node.comments)


def contents(store):
    """All that the commands read from a store."""
    return {
        "records": [json.loads(line) for line in output(store.parent, "export", store, "--json").splitlines()],
        "pgn": pgn_games(output(store.parent, "export", store)),
        "report": json.loads(output(store.parent, "report", store, "--json")),
    }


def played(text):
    """The games of a PGN, without what depends on the time of day or on the machine's speed."""
    timed = ("Date", "GameDuration", "GameStartTime")
    return [
        {
            "tags": {name: value for name, value in game.headers.items() if name not in timed},
            "moves": " ".join(move.uci() for move in game.mainline_moves()),
        }
        for game in read_games(text)
    ]


def play_to_the_end(config):
    """It resumes the config's store if there is one."""
    result = arbiter.run(arbiter.load_config(config), save=True)
    games = played(config.with_suffix(".pgn").read_text(encoding="utf-8"))
    return {"result": json.loads(msgspec.json.encode(result)), "games": games}


def count_games(store):
    with closing(sqlite3.connect(store)) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


def finish_daemon(data):
    """Open the folder that `pin.py` left, finish each match, and tell what was seen on the way."""
    with Daemon(data, "--set", "daemon.concurrency=2") as daemon:
        seen = {"roles": [daemon.get("/api/session", f"not-a-secret-{role}")["role"] for role in ROLES]}
        seen["finished"] = daemon.match(FINISHED)
        seen["finished game"] = daemon.get("/api/matches/1/games/1.1.1.1")
        seen["paused"] = daemon.match(PAUSED)["state"]

        links = [daemon.get(f"/api/matches/{match['id']}/seats") for match in (PEOPLE, AGAINST_ENGINE)]
        seen["tokens"] = [link["token"] for each in links for link in each["links"]]
        white, black, person = (seat for each in links for seat in daemon.seats(each))
        state = white.until(phase="waiting")  # The clocks stand still until both are back.
        seen["people"] = {key: state[key] for key in ("color", "offer", "game")}
        black.until(phase="playing")
        seen["agreed"] = white.do("accept")["game"]["outcome"]

        seen["moves against the engine"] = person.until(phase="playing")["game"]["moves"]
        person.move("Nf3")
        person.until(lambda now: now["game"]["ply"] == 4)
        person.do("resign")

        daemon.post(f"/api/matches/{PAUSED['id']}/resume")
        seen["ends"] = []
        for match in (FINISHED, PEOPLE, AGAINST_ENGINE, PAUSED, RUNNING, QUEUED):
            end = daemon.ended(match)
            games = played(daemon.request("GET", f"/api/matches/{match['id']}/pgn").text)
            seen["ends"].append(
                {key: end[key] for key in ("name", "state", "submitted_ms", "report")} | {"games": games}
            )
        # A seat is not shown scores, so the engine's stored info appears only in the finished game.
        seen["engine's move"] = daemon.get(f"/api/matches/{AGAINST_ENGINE['id']}/games/1.1.1.1")["moves"][1]
    return seen
