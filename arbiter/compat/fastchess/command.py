"""Runs `arbiter-fastchess`."""

import sys
import time

from arbiter.cli.main import guarded
from arbiter.cli.output.background_writer import BackgroundWriter
from arbiter.compat.fastchess.complaints import start_complaint
from arbiter.compat.fastchess.console import FastchessConsole
from arbiter.compat.fastchess.log import open_peer_log
from arbiter.compat.fastchess.options import COMPLIANCE, FLAGS, read_settings
from arbiter.compat.fastchess.settings import Settings
from arbiter.compat.fastchess.translation import adjust_settings, translate
from arbiter.compat.files import check_written_files
from arbiter.compat.flags import TO_CONFIG
from arbiter.compat.pgn import duration_text
from arbiter.compat.session import play
from arbiter.compat.translate import print_config
from arbiter.config.tables.model import Config
from arbiter.errors import first_cause
from arbiter.protocol.text import one_line
from arbiter.tournament.runner import UnfitPlayers
from arbiter.version import __version__

_PROGRAM = "arbiter-fastchess"


def run(arguments: list[str]) -> int:
    """Run the command line, and return its exit code. As with the peer, that is 1 for every kind of failure."""
    return min(1, guarded(lambda: _run(arguments), prefix="Error: "))


def _run(arguments: list[str]) -> int:
    if arguments[:1] == [COMPLIANCE]:
        from arbiter.compat.fastchess.compliance import check_compliance

        return check_compliance(arguments[1:])
    if {"-v", "--v", "-version", "--version"}.intersection(arguments):
        # OpenBench reads the first number as fastchess's version, so that must come before ours.
        print(f"{_PROGRAM}, standing in for fastchess 1.8.2, is Chess Arbiter {__version__}")
        return 0
    if not arguments or {"-help", "--help"}.intersection(arguments):
        from arbiter.compat.usage import usage

        print(usage(_PROGRAM, "fastchess", FLAGS), end="")
        return 0
    notes: list[str] = []
    settings = read_settings([word for word in arguments if word != TO_CONFIG], notes)
    adjust_settings(settings, notes)
    config = translate(settings, notes, find_programs=TO_CONFIG not in arguments)
    if TO_CONFIG in arguments:
        print_config(config)
        return 0
    check_written_files(config, {"-epdout": settings.epd.file, "-config outname": settings.config_name})
    for note in notes:
        print(one_line(note))
    return _play(settings, config)


def _play(settings: Settings, config: Config) -> int:
    began_s = time.monotonic()
    with BackgroundWriter(sys.stdout) as out, open_peer_log(config.log, settings.log) as log:
        console = FastchessConsole(settings, config, out, log)
        try:
            completed = play(console, wait_ms=settings.wait)
        except Exception as raised:
            unfit = first_cause(raised)
            for index, fault in unfit.faults.items() if isinstance(unfit, UnfitPlayers) else ():
                out.line(one_line(start_complaint(settings.engines[index], fault)))
            raise
        finally:
            if console.begun:  # A run that cannot start leaves an earlier one's file alone.
                console.save_progress()
        console.end()
        if console.failed or not completed:
            command = f"{sys.argv[0]} -config file={settings.config_name}"
            out.line(f"Tournament was interrupted. To resume the tournament, run: {one_line(command)}")
        out.line("Finished match")
        out.line(f"Total Time: {duration_text(int(time.monotonic() - began_s))} (hours:minutes:seconds)\n")
        out.close(hurry=not completed)
    return 1 if console.failed or not completed else 0
