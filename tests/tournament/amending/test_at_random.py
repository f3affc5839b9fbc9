"""A tournament that is amended and killed at random ends as one that had the final field from the start.

AMENDED_RUNS sets the number of seeds, for a longer search.
"""

import os
import random
import time

import pytest

from arbiter.store import pgn_file, pgn_rewrite, set_aside
from tests.store.instant_runs import FOREIGN, Stop
from tests.support.matches import arbiter, start_arbiter
from tests.tournament.amending.fields import Field, player

RUNS = int(os.environ.get("AMENDED_RUNS", "20"))


def amend(field, dice):
    """Change the field, and return the players who must be replayed."""
    playing = [each for each in field.players if not each.get("withdrawn")]
    challengers = field.players[: field.match.get("challengers", 0)]
    match dice.randrange(6):
        case 0 | 1:
            field.players.insert(dice.randint(0, len(field.players)), player(f"P{len(field.players)}"))
        case 2 if len(playing) > 3:
            dice.choice([each for each in playing if each not in challengers])["withdrawn"] = True
        case 3:
            for each in field.players:
                each.pop("withdrawn", None)
        case 4:
            chosen = dice.choice(playing)
            chosen["options"]["Seed"] += dice.randrange(2)
            return {chosen["name"]}
        case 5 if "playoff" not in field.match:
            field.match["games"] += 2 * (field.match["games"] < 4)
    return set()


def kill_somewhere(patch, dice):
    """Have one of the steps of an amendment fail as if the process had died there."""

    def die(*_, **__):
        raise Stop

    def tear(pgn, data):
        pgn._file.write(data[: dice.randrange(len(data))])
        # A dead process does not go on to put its PGN right.
        patch.setattr("arbiter.store.saved_run.SavedRun.finish", lambda self: None)
        raise Stop

    steps = [(set_aside.AmendableStore, "_put", die), (pgn_rewrite, "_copy", die), (os, "replace", die)]
    patch.setattr(*dice.choice([*steps, (pgn_file.PgnFile, "write", tear)]))


def random_match(dice):
    gauntlet = {"format": "gauntlet", "challengers": dice.randint(1, 2)}
    return dice.choice([{}, {}, gauntlet, {"playoff": ["extra-games", "armageddon"]}]) | {"seed": dice.randrange(99)}


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_standings_are_those_of_the_final_field(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(pgn_file, "_OTHER_WRITER_S", 0)
    dice = random.Random(seed)
    field, due, saved = Field(tmp_path / "amended", "ABCD", **random_match(dice)), set(), set()
    field.forfeits = lambda spec: dice.random() < 0.1
    field.pgn.write_bytes(FOREIGN)
    field.run(stop_after=dice.randint(1, 12))
    for _ in range(8):
        due |= amend(field, dice)
        for name in due:
            field[name].pop("withdrawn", None)
        is_killed = dice.random() < 0.4
        with monkeypatch.context() as patch:
            if is_killed:
                kill_somewhere(patch, dice)
            field.run(*due, forfeits=dice.random() < 0.3, stop_after=dice.choice([None, dice.randrange(8)]))
        if not is_killed:
            due.clear()
            field.assert_pgn_agrees()
        now = [game.started_ms for games in field.records() for game in games]
        assert saved <= set(now)
        saved = set(now)
        assert len(saved) == len(now)
    field.forfeits = lambda spec: False
    report = field.run(*due, forfeits=True)

    fresh = Field(tmp_path / "fresh", **field.match)
    fresh.players = field.players
    wanted = fresh.run()
    for seen in (report, field.stored_report()):
        assert (seen.standings, seen.crosstable, seen.winner) == (wanted.standings, wanted.crosstable, wanted.winner)
        assert seen.games == seen.scheduled == wanted.games
    assert sum(each.set_aside - each.restored for each in report.amendments) >= len(field.records()[1])
    field.assert_pgn_agrees()
    assert field.pgn.read_bytes().startswith(FOREIGN)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(max(1, RUNS // 100)))
def test_with_real_engines_and_real_kills(tmp_path, seed):
    dice = random.Random(seed)
    field, fresh, due = Field(tmp_path / "amended"), Field(tmp_path / "fresh"), set()
    field.tables["adjudication"] = fresh.tables["adjudication"] = {"max_moves": 40}

    def flags():
        return [word for name in due for word in ("--replay", name)]

    for _ in range(3):
        with start_arbiter("run", field.write(), *flags()) as process:
            # Once a line is printed, the store is open and amended.
            lines = [process.stdout.readline() for _ in range(dice.randint(1, 5))]
            time.sleep(dice.random() / 50)
            process.kill()
            assert lines[0], process.stderr.read()
        due = amend(field, dice)
    fresh.players, fresh.match = field.players, field.match
    for finished in (arbiter("run", field.write(), *flags()), arbiter("run", fresh.write())):
        assert finished.returncode == 0, finished.stderr
    report = field.stored_report()
    assert report.amendments
    assert report.standings == fresh.stored_report().standings
    games = [
        sorted((game.white.name, game.black.name, game.final_fen) for game in each.records()[0])
        for each in (field, fresh)
    ]
    assert games[0] == games[1]
    field.assert_pgn_agrees()
