import signal
import subprocess
import sys

import pytest

from arbiter.engines.builtin import command


def run(arguments, script=b"", **keywords):
    return subprocess.run(arguments, input=script, capture_output=True, timeout=60, check=False, **keywords)


def test_it_starts_in_a_folder_whose_files_shadow_its_imports(tmp_path):
    for name in ("chess", "engines", "protocol"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)", encoding="utf-8")
    done = run(command("random"), b"isready", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"readyok\n", b"")


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="random or search"):
        command("strong")
    done = run([sys.executable, "-m", "arbiter.engines.builtin", "strong"])
    assert done.returncode == 2
    assert b"random|search" in done.stderr


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("arbiter.engines.builtin", {"chess", "msgspec"}),
        ("arbiter.engines.builtin.serve", {"trio", "rich", "structlog", "asyncio"}),
    ],
)
def test_imports_are_light(module, unwanted):
    loaded = run([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"]).stdout.decode().split()
    assert module in loaded
    assert not unwanted & set(loaded)


@pytest.mark.parametrize("ending", [b"", b"quit\n"])
@pytest.mark.parametrize(
    ("script", "last"),
    [
        (b"", b""),
        (b"uci\ngo depth 1\n", b"bestmove"),
        (b"uci\ngo infinite\n", b"bestmove"),
        (b"uci\ngo movetime 600000\n", b"bestmove"),
        (b"xboard\nst 600\ngo\n", b"move"),
        (b"xboard\nsd 2\nhard\ngo\n", b"move"),
        (b"xboard\nedit\n", b""),
    ],
)
def test_it_answers_earlier_commands_and_exits(script, last, ending):
    done = run(command("search"), script + ending)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.strip().split(b"\n")[-1].split(b" ")[0] == last


def test_it_exits_when_nobody_reads():
    with subprocess.Popen(command("search"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdout.close()
        process.stdin.write(b"go infinite\n")
        assert process.wait(30) == 0


def test_uci_wins_after_a_bare_xboard(start):
    engine = start()
    assert engine.ready("xboard", "uci")[-1] == "uciok"


def test_xboard_wins_after_uci(start):
    engine = start()
    assert engine.ping("uci", "xboard", "protover 2")[-1].endswith("done=1")


def test_crlf_bad_bytes_and_an_endless_line(start):
    engine = start()
    engine.send(
        b"\xef\xbb\xbfuci\r", b"\xff\xb7\x00", b"x" * 2_000_000, b"position startpos moves e2e4\r", b"go depth 1\r"
    )
    assert "uciok" in engine.until("bestmove")


@pytest.mark.skipif(sys.platform == "win32", reason="controllers send SIGINT only on POSIX")
def test_sigint_is_ignored(start):
    engine = start()
    engine.ping("xboard")
    engine.process.send_signal(signal.SIGINT)
    assert engine.ping() == []
