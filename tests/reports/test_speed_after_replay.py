import json

from tests.support.matches import arbiter, write_config


def test_the_table_of_speeds_leaves_set_aside_games_out(tmp_path):
    players = [{"name": name, "builtin": "search"} for name in "abc"]
    adjudication = {"max_moves": 2}
    config = write_config(tmp_path, *players, time={"depth": 1}, match={"games": 2}, adjudication=adjudication)

    def depths(*flags):
        done = arbiter("run", config, "--json", *flags)
        assert done.returncode == 0, done.stderr
        return {engine["name"]: engine["depth"] for engine in json.loads(done.stdout)["engines"]}

    assert depths() == {"a": 1, "b": 1, "c": 1}
    # The new games have the ids and the lengths of the old ones, so neither shows that the sums are stale.
    assert depths("--set", "players.1.time.depth=2", "--replay", "b") == {"a": 1, "b": 2, "c": 1}
