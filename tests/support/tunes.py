"""Configs that tune tests/support/tunable_engine.py."""

import sys
from pathlib import Path

import tomli_w

ENGINE = str(Path(__file__).with_name("tunable_engine.py"))
FAR_AWAY = "P0, int, 200, 0, 1000, 120, 0.04\nP1, int, 800, 0, 1000, 120, 0.04\n"


def tune_tables(folder, text=FAR_AWAY, *, protocol="uci", count=2, log=None, games=40, **tune):
    """Write the parameter file, and give the config's data."""
    (folder / "spsa.txt").write_text(text, encoding="utf-8")
    command = [sys.executable, ENGINE, protocol, str(count), *([str(log)] if log else [])]
    tune = {"parameters": str(folder / "spsa.txt"), "pairs": 1, "overlap": 4, **tune}
    return {
        "players": [{"name": "dev", "command": command, "protocol": protocol}],
        "time": {"depth": 1},
        "match": {"games": games, "seed": 1},
        "openings": {"random_plies": 4},
        "adjudication": {"max_moves": 1, "max_moves_from": "book", "resign": {"score": 500, "moves": 1}},
        "tune": {key: value for key, value in tune.items() if value is not None},
    }


def write_tune(folder, *arguments, **settings):
    folder.mkdir(exist_ok=True)
    path = folder / "tune.toml"
    path.write_text(tomli_w.dumps(tune_tables(folder, *arguments, **settings)), encoding="utf-8")
    return path
