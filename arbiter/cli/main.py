"""The `arbiter` executable."""

import errno
import importlib
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from arbiter.cli.commands import GROUPS
from arbiter.cli.startup import quick_imports
from arbiter.errors import ArbiterError, InputError, RunError, first_cause
from arbiter.protocol.text import one_line
from arbiter.version import __version__

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    return guarded(lambda: _dispatch(list(sys.argv[1:] if arguments is None else arguments)))


def guarded(body: Callable[[], int], *, prefix: str = "error: ") -> int:
    """Run a command, turning the failures that are not bugs into a message and an exit code."""
    tolerate_any_text()
    try:
        _require_streams()
        status = body()
        sys.stdout.flush()  # A failure in the flush at exit would come too late for a message.
        return status
    except BaseException as raised:
        error = first_cause(raised)
        if isinstance(error, KeyboardInterrupt):
            return INTERRUPTED
        if not isinstance(error, ArbiterError | OSError):
            raise
        if not is_closed_pipe(error):
            first, *rest = (_explain(error) if isinstance(error, OSError) else str(error)).split("\n")
            with suppress(OSError):
                print(prefix + one_line(first), *(f"  {one_line(line)}" for line in rest), sep="\n", file=sys.stderr)
        _drop_unwritable_output()
        return error.exit_code if isinstance(error, ArbiterError) else ArbiterError.exit_code


def _require_streams() -> None:
    """Refuse a closed standard output, and put the null device in the place of any other closed stream.

    A file that we open would otherwise get a closed stream's descriptor, and with it whatever is written there.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if sys.__stdout__ is None:
        raise RunError("cannot write the output: standard output is closed")


def _explain(error: OSError) -> str:
    reason = error.strerror or str(error)
    if error.errno == errno.EMFILE:
        return f"{reason}; raise the limit with `ulimit -n`"
    if error.filename is not None:
        return f"{error.filename}: {reason}"
    # Whatever else we write explains its own failures.
    is_write = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return f"cannot write the output: {reason}" if is_write else reason


def _drop_unwritable_output() -> None:
    """Close a stream that cannot be flushed. The flush at exit would fail again, and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()


def tolerate_any_text() -> None:
    """Make the console replace the characters that it cannot show, rather than fail on a player's name."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")


def is_closed_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _dispatch(arguments: list[str]) -> int:
    groups = {name: group for group, names in GROUPS.items() for name in names}
    names = _command_names()
    # Importing every command would double the time to the first move.
    wanted = arguments[:1] if arguments and arguments[0] in names else names
    with quick_imports():
        import cyclopts

        modules = {name: importlib.import_module(f"arbiter.cli.commands.{name}") for name in wanted}
    app = cyclopts.App(
        name="arbiter",
        help="A referee for chess engines and people.",
        version=_version,
        version_format="plaintext",
        default_parameter=cyclopts.Parameter(negative=(), show_default=_default_text),
        result_action="return_value",
    )
    panels = {title: cyclopts.Group(title, sort_key=place) for place, title in enumerate(GROUPS)}
    for name, module in modules.items():
        group = groups.get(name, "Other")
        place = GROUPS[group].index(name) if name in groups else len(groups)
        app.command(module.command, name=name, group=panels[group], sort_key=place)
    for flag in ("--help", "--version"):
        app[flag].group = panels["Other"]
    try:
        status = app(arguments, print_error=False, exit_on_error=False)
    except cyclopts.CycloptsError as error:
        message = str(error)
        if isinstance(error, cyclopts.UnusedCliTokensError):
            message = f"too many arguments: {shlex.join(error.unused_tokens or ())}"
        command = f"{wanted[0]} " if len(wanted) == 1 else ""
        raise InputError(f"{message}\nSee `arbiter {command}--help`.") from None
    return status if isinstance(status, int) else 0


def _version() -> str:
    from arbiter.rules.boards.choice import board_in_use

    return f"Chess Arbiter {__version__}\nboard: {board_in_use()}"


def _default_text(default: object) -> str | None:
    """Word a default for the help. An empty one, or that of a flag, says nothing and is left out."""
    if default is None or default is False or default in ((), ""):
        return None
    return " ".join(map(str, default)) if isinstance(default, tuple) else str(default)


def _command_names() -> list[str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))
    return sorted(file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_"))
