"""Workers, schedulers and coordinators that are late, unfit or killed."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from arbiter.errors import RunError
from arbiter.store.database import Store
from tests.hosts.cluster.rig import DaskCluster
from tests.support.matches import arbiter, eventually, is_running, lines_of, mock, play, start_arbiter, write_config
from tests.support.needs import program

EXAMPLE = Path(__file__).parents[3] / "configs" / "cluster" / "local.toml"


def games_of(folder):
    with Store.open(str(folder / "match.sqlite")) as store:
        return sorted(store.summaries(), key=lambda game: game.number)


def saved(folder):
    return [line for line in lines_of(folder / "match.pgn") if line.startswith("[Worker ")]


def test_same_games_and_verdict_though_a_worker_and_the_coordinator_are_killed(rig, tmp_path):
    doomed = rig.worker("doomed", "--no-nanny")
    rig.worker("steady", "--no-nanny")
    here, there = tmp_path / "here", tmp_path / "there"
    players = [{"name": "dev", "builtin": "search"}, {"name": "base", "builtin": "random"}]
    tables = {
        "time": {"nodes": 30},
        "adjudication": {"max_moves": 30},
        "match": {"games": 400, "seed": 1, "concurrency": 2},
        "sprt": {"elo0": 0, "elo1": 30},
    }
    here.mkdir()
    there.mkdir()
    local = json.loads(arbiter("run", write_config(here, *players, **tables), "--json").stdout)
    config = write_config(there, *players, **tables, cluster={"address": rig.address})
    rig.await_workers(2)
    with start_arbiter("run", config) as first:
        try:
            eventually(lambda: len(set(saved(there))) == 2)
            doomed.kill()
            count = len(saved(there))
            eventually(lambda: len(saved(there)) > count)
        finally:
            first.kill()
    assert len(saved(there)) < 2 * local["sprt"]["pairs"]
    resumed = arbiter("run", config, "--json")

    assert resumed.returncode == 0, resumed.stderr
    report = json.loads(resumed.stdout)
    assert report["sprt"] == local["sprt"]
    assert report["sprt"]["verdict"] == "H1"
    counted = 2 * local["sprt"]["pairs"]
    ours, theirs = ([(x.number, x.white, x.result, x.digest) for x in games_of(f)[:counted]] for f in (here, there))
    assert ours == theirs
    assert len(saved(there)) == len({game.key for game in games_of(there)}) == report["games"]
    assert {worker["name"] for worker in report["workers"]} == {"doomed", "steady"}


def test_a_run_waits_for_workers_outlives_them_all_and_notices_a_lost_scheduler(rig, tmp_path):
    pids, log = tmp_path / "pids", tmp_path / "log"
    stuck = mock("a", pids=pids, do="hang", once=tmp_path / "once", stubborn=1)
    tables = {"match": {"games": 10**6}, "cluster": {"address": rig.address}}
    with (
        open(log, "wb") as output,
        start_arbiter("run", write_config(tmp_path, stuck, mock("b", pids=pids), **tables), stderr=output) as run,
    ):
        try:
            eventually(lambda: "waiting up to 600 s for a worker" in "".join(lines_of(log)))
            first = rig.worker("first", "--no-nanny")
            eventually((tmp_path / "once").exists)
            first.kill()
            eventually(lambda: not any(map(is_running, lines_of(pids))))  # A hung engine is not orphaned.
            eventually(lambda: "worker first has left" in "".join(lines_of(log)))
            rig.worker("second", "--no-nanny")
            eventually(lambda: saved(tmp_path))
            rig.scheduler.kill()
            run.communicate(timeout=60)
        finally:
            run.kill()
    assert run.returncode == 3
    assert "error: lost the Dask scheduler" in "".join(lines_of(log))
    assert not [line for line in lines_of(log) if "distributed." in line or "Traceback" in line]
    assert (games_of(tmp_path)[0].number, games_of(tmp_path)[0].worker) == (1, "second")
    assert not any(game.forfeited_by is not None for game in games_of(tmp_path))
    eventually(lambda: not any(map(is_running, lines_of(pids))))


def test_unfit_workers_are_refused_with_the_reason(rig, tmp_path):
    disguises = {
        "platform is .* vax, and": "import platform\nplatform.machine = lambda: 'vax'",
        "has Python 2.7.18, and": "import platform\nplatform.python_version = lambda: '2.7.18'",
        "has chess-arbiter 0.0.0, and": "import arbiter.version\narbiter.version.__version__ = '0.0.0'",
        "lacks chess-arbiter; there, run: pip install": "import sys\nsys.modules['arbiter'] = None",
    }
    for number, text in enumerate(disguises.values()):
        (script := tmp_path / f"disguise{number}.py").write_text(text, encoding="utf-8")
        rig.worker(f"unfit-{number}", "--no-nanny", "--preload", script)
    rig.await_workers(len(disguises))
    with pytest.raises(RunError, match="every worker was refused") as refusal:
        play(tmp_path, mock("a"), mock("b"), cluster={"address": rig.address, "wait": 0.1})
    for reason in disguises:
        refusal.match(reason)


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_an_error(dask, tmp_path, listens):
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        if listens:
            mute.listen()
        address = f"tcp://127.0.0.1:{mute.getsockname()[1]}"
        with pytest.raises(RunError, match=f"cannot reach the Dask scheduler at {address}: no answer within 0.3 s"):
            play(tmp_path, mock("a"), mock("b"), cluster={"address": address, "connect_timeout": 0.3})


def test_the_example_runs_quietly_on_a_local_cluster(dask, tmp_path):
    done = arbiter("run", EXAMPLE, "--json", "--set", "time.nodes=30", "--set", f"output.pgn={tmp_path / 'games.pgn'}")
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads(done.stdout)
    assert report["sprt"]["verdict"] == "H1"
    assert {worker["name"] for worker in report["workers"]} <= {"local-1", "local-2"}


@pytest.mark.parametrize(("tables", "status"), [({"cluster": {"workers": 1}}, 2), ({}, 0)])
def test_only_a_cluster_needs_dask(tmp_path, tables, status):
    script = "import sys; sys.modules.update(distributed=None, dask=None); import arbiter.cli.main as m; exit(m.main())"
    config = write_config(tmp_path, mock("a"), mock("b"), **tables)
    done = subprocess.run([sys.executable, "-c", script, "run", config], capture_output=True, encoding="utf-8")
    assert done.returncode == status
    assert ('pip install ".[cluster]"' in done.stderr) == bool(tables)


def test_tls_comes_from_dasks_settings(dask, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-days", "1"]
    subprocess.run([program("openssl"), *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    settings = {"CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"{role}__CERT": certificate, f"{role}__KEY": key}
    environment = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(path) for name, path in settings.items()}
    with DaskCluster(tmp_path, "--protocol", "tls", environment=environment) as rig:
        rig.worker("safe", "--no-nanny", "--protocol", "tls")
        assert rig.address.startswith("tls://")
        config = write_config(tmp_path, mock("a"), mock("b"), cluster={"address": rig.address})
        done = arbiter("run", config, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    assert saved(tmp_path) == ['[Worker "safe"]']
