import pytest

from tests.support.daemon import Daemon
from tests.support.matches import arbiter


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    with Daemon(folder) as daemon:
        yield daemon, folder


@pytest.mark.soak
@pytest.mark.parametrize(
    ("tables", "overrides", "key"),
    [
        ({"include": ["gone.toml"]}, [], "include"),
        ({}, ["include=gone.toml"], "include"),
        ({"each": {"env": {"A": "b"}}}, [], "each.env"),
        ({"openings": {"genfens": True}}, [], "openings.genfens"),
    ],
)
def test_what_only_an_admin_may_set(served, tables, overrides, key):
    config = {"players": [{"engine": "random"}, {"engine": "search"}], **tables}
    answer = served[0].request("POST", "/api/matches", "submitter", json={"config": config, "set": overrides})
    assert (answer.status_code, f"{key}: only an admin may set it" in answer.text) == (403, True)


@pytest.mark.soak
def test_submitted_self_play_with_an_included_player_and_a_score_limit(served, tmp_path):
    (tmp_path / "player.toml").write_text('[[players]]\nengine = "search"\n[each]\ntime = { depth = 1 }')
    (tmp_path / "main.toml").write_text(
        'include = "player.toml"\n[match]\nformat = "self-play"\ngames = 3\nconcurrency = 2\n'
        "[openings]\nrandom_plies = 6\nmax_score = 100\n[adjudication]\nmax_moves = 2"
    )
    done = arbiter("submit", tmp_path / "main.toml", "--wait", "--data", served[1])
    assert "finished, 3 of 3 games\n" in done.stdout, done.stderr
    assert "Self-play: search had both sides." in done.stdout
