import httpx

from arbiter.config.load import load_config
from arbiter.hosts.host import HostSetup
from arbiter.hosts.local import open_local_host
from arbiter.play.events import WantedEvents
from arbiter.server.watch import watch_run
from arbiter.tournament.run import open_run
from tests.support.matches import mock, write_config


async def test_a_lone_run_is_served_read_only(tmp_path):
    logged = []
    with open_run(load_config(write_config(tmp_path, mock("a"), mock("b")))) as run:
        async with watch_run(run, lambda *entry: logged.append(entry)) as watched:
            async with open_local_host(HostSetup(watch=WantedEvents(moves=True))) as host:
                await run.play(host, watched.status)
            url, token = watched.link.split("/#token=")
            headers = {"Authorization": f"Bearer {token}"}
            async with httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60) as http:
                assert (await http.get("/api/session")).json() == {"role": "spectator", "read_only": True}
                assert (await http.get("/api/matches/1/games/1.1.1.1")).json()["ply"] == 10
                assert (await http.post("/api/matches/1/cancel")).status_code in (404, 405)
    assert logged == []
