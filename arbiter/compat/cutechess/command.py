"""Runs `arbiter-cutechess`."""

import sys

from arbiter.cli.main import guarded
from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.compat.cutechess.console import CutechessConsole
from arbiter.compat.cutechess.options import FLAGS, read_options
from arbiter.compat.cutechess.results import formats_help
from arbiter.compat.files import check_written_files
from arbiter.compat.flags import TO_CONFIG
from arbiter.compat.session import play
from arbiter.compat.translate import print_config
from arbiter.version import __version__


def run(arguments: list[str]) -> int:
    """Run the command line, and return its exit code. As with the peer, that is 1 for every kind of failure."""
    return min(1, guarded(lambda: _run(arguments), prefix="Warning: "))


def _run(arguments: list[str]) -> int:
    if (answer := _answer(arguments)) is not None:
        print(answer, end="")
        return 0
    options = read_options([word for word in arguments if word != TO_CONFIG], find_programs=TO_CONFIG not in arguments)
    if TO_CONFIG in arguments:
        print_config(options.config)
        return 0
    check_written_files(options.config, {"-epdout": options.epd})
    with BackgroundWriter(sys.stdout) as out, BackgroundWriter(sys.stderr) as errors:
        console = CutechessConsole(options, out, errors)
        completed = play(console, wait_ms=options.wait_ms)
        console.end()
        out.close(hurry=not completed)
    return 0


def _answer(arguments: list[str]) -> str | None:
    """Return the text to print for a flag that plays nothing, such as `-help`, or None if there is no such flag."""
    for place, word in enumerate(arguments):
        if word in ("-v", "-version", "--version"):
            return f"arbiter-cutechess {__version__} (Chess Arbiter, standing in for cutechess-cli 1.5.1)\n"
        if word in ("-help", "--help"):
            from arbiter.compat.usage import usage

            return usage("arbiter-cutechess", "cutechess-cli", FLAGS)
        if word in ("-engines", "--engines"):
            from arbiter.compat.cutechess.engines_json import saved_engines

            return "".join(f"{name}\n" for name in saved_engines())
        if arguments[place : place + 2] == ["-resultformat", "help"]:
            return formats_help()
    return None
