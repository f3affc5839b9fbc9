import json

import pytest

from tests.support.matches import arbiter, eventually, start_arbiter
from tests.support.repository import engine_repository, engine_script

SHORT = ("--set", "adjudication.max_moves=3", "--set", "match.concurrency=1", "--tc", "60")
LOSING = engine_script("say=info depth 9 nodes 500 score cp -2000")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return engine_repository(tmp_path, monkeypatch)


def sprt(repo, *arguments):
    return arbiter("sprt", *SHORT, *arguments, cwd=repo.path)


def block_of(text):
    return text[text.index("```") :]


@pytest.mark.soak
def test_a_verdict_is_the_exit_code_and_its_block_comes_from_the_store_too(repo):
    base = repo.commit({"engine.sh": LOSING})
    repo.write({"engine.sh": engine_script("say=info depth 12 nodes 900 score cp 0")})
    before, flags = repo.contents(), ("--elo1", "200", "--set", "adjudication.resign.moves=1")
    done = sprt(repo, ".", "main", *flags)
    assert done.returncode == 0, done.stderr
    assert repo.contents() == before
    block = block_of(done.stdout)
    lines = {label.strip(): text for label, _, text in (line.partition("| ") for line in block.splitlines())}
    assert lines["SPRT"].startswith("H1 accepted (H0 0, H1 200 normalized Elo")
    assert lines["Ptnml(0-2)"].startswith("0, 0, 0, 0, ")
    assert (lines["Time"], lines["Book"]) == ("60", "8 random plies, seed 0")
    assert lines["Base"].startswith(f'{base[:10]} (main), id "')
    assert "(working tree, with uncommitted changes)" in lines["Dev"]
    again = json.loads(sprt(repo, ".", "main", *flags, "--json").stdout)
    assert again["block"] + "\n" == block == block_of(arbiter("report", again["store"]).stdout)
    assert [row["depth"] for row in again["engines"]] == [12, 9]
    lost = sprt(repo, "main", ".", *flags)
    assert (lost.returncode, "H0 accepted" in block_of(lost.stdout)) == (1, True)


@pytest.mark.soak
def test_a_killed_test_keeps_its_base_and_never_takes_another_dev(repo, tmp_path):
    base = repo.git("rev-parse", "HEAD")
    repo.git("branch", "patch")
    with start_arbiter("sprt", *SHORT, "patch", "main", cwd=repo.path) as process:
        next(line for line in process.stdout if line.startswith("Game "))
        process.kill()
    eventually(lambda: not list(tmp_path.glob("cache/*/builds/*/unfinished-*")))
    moved = repo.commit({"engine.sh": engine_script("think=0")})

    def until_resumed(*flags):
        with start_arbiter("sprt", *SHORT, "patch", "main", *flags, cwd=repo.path) as process:
            first = process.stdout.readline()
            process.kill()
            return first, process.stderr.read()

    first, notes = until_resumed()
    assert first.startswith("Resuming after")
    assert f"main is now {moved[:10]}, but this run goes on with {base[:10]} as base" in notes
    repo.git("branch", "--force", "patch", "main")
    new = sprt(repo, "patch", "main", "--games", "2")
    assert (new.returncode, "Resuming" in new.stdout, "add --resume" in new.stderr) == (1, False, True)
    assert "Caution    | dev and base are the same program" in new.stdout
    first, notes = until_resumed("--resume")
    assert first.startswith("Resuming after")
    assert f"goes on with {base[:10]} as dev" in notes
    repo.commit({"engine.sh": engine_script("think=0.001")})
    assert "Set aside" in sprt(repo, "patch", "main", "--games", "2").stdout


def test_two_programs_need_no_repository(repo, tmp_path):
    for name in ("new", "old"):
        (tmp_path / name).write_text(engine_script(f"banner={name}"))
        (tmp_path / name).chmod(0o755)
    done = arbiter("sprt", "new", "./old", "--games", "2", *SHORT[:4], cwd=tmp_path)
    assert done.returncode == 1
    assert all(
        text in block_of(done.stdout) for text in ("no verdict", "| 8+0.08", "Dev        | new,", "too few games")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["main", "main", "--build", "seq 100; exit 7"], "exit code 7\n  81\n"),
        (["mian", "main"], '"mian" is neither a program nor a revision'),
        (["--", "--all", "main"], '"--all" is neither a program nor a revision'),
    ],
)
def test_mistakes_exit_with_2(repo, arguments, message):
    done = sprt(repo, *arguments)
    assert done.returncode == 2
    assert message in done.stderr
