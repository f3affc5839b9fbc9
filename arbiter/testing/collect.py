"""Finding the tests in files and folders."""

import os
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from arbiter.config.load import config_from
from arbiter.config.parsing.document import Document, read_document
from arbiter.config.parsing.problems import ConfigError, Problem
from arbiter.config.parsing.suggest import closest
from arbiter.errors import InputError
from arbiter.testing.results import CaseVerdict

_KINDS = {"scenarios": "scenarios", "steps": "scenarios", "suite": "suite", "expect": "match", "expectations": "match"}
_OUR_KEYS = {"players", "player", "white", "black", "moves"}
_NO_TEST = "it is no test; add [expect] to a match, or write [[scenarios]] or a [suite]"


class Case(Struct, frozen=True):
    """One test. If it has neither `run` nor `run_async`, it is a match without `[expect]`, and is skipped."""

    file: str
    name: str
    run: Callable[[], CaseVerdict] | None = None  # A scenario brings its own clock, and so its own loop.
    run_async: Callable[[], Awaitable[CaseVerdict]] | None = None
    warning: str | None = None  # It is about a file that the test reads, which other tests may share.

    @property
    def runnable(self) -> bool:
        return bool(self.run or self.run_async)


def collect(paths: Sequence[Path], patterns: Sequence[str] = (), keep: Path | None = None) -> list[Case]:
    """Return the selected tests. Raises one InputError for all mistakes in all files, or if there is no test.

    Matches will save their games in the folder `keep`, if there is one.
    """

    def selected(cases: list[Case]) -> list[Case]:
        return [case for case in cases if is_selected(f"{case.file}: {case.name}", patterns)]

    cases: list[Case] = []
    problems: list[Problem] = []
    for path, named in _files(paths):
        try:
            document = read_document(path)
            # A file that is not selected need not have its engines installed.
            if not patterns or selected(_cases(document, named=named, find_programs=False)):
                cases += selected(_cases(document, named=named, find_programs=True, keep=keep))
        except ConfigError as error:
            problems += error.problems
    if problems:
        raise ConfigError(problems)
    if not any(case.runnable for case in cases):
        wanted = f"matches -k {' or '.join(patterns)}" if patterns else "was found"
        raise InputError(
            f"no test {wanted} in {', '.join(map(str, paths))}\n"
            "A test is a TOML file with [[scenarios]], a [suite], or a match with [expect]."
        )
    return cases


def is_selected(name: str, patterns: Sequence[str]) -> bool:
    return not patterns or any(pattern.casefold() in name.casefold() for pattern in patterns)


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Yield each file once, with whether the user named it rather than its folder."""
    named, seen = {os.path.realpath(path) for path in paths}, set()
    for path in paths:
        for file in _walk(path) if path.is_dir() else [path]:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield file, real in named


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    for folder, folders, files in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(files) if name.lower().endswith(".toml") and name[0] != ".")


def _kind(document: Document, *, named: bool) -> str | None:
    """Return which kind of test a file holds, or None.

    A misspelt table counts, so that the file is refused and not silently passed over. That does not apply to a file
    which was only found in a folder and has none of our keys, as it may be another program's.
    """
    data = document.data
    steps = data.get("steps")
    tables = [data, *(step for step in steps if isinstance(step, dict))] if isinstance(steps, list) else [data]
    ours = named or not _OUR_KEYS.isdisjoint(chain(*tables))
    for word in chain(data, (closest(key, _KINDS) for key in data)):
        if word in _KINDS and (ours or word == "scenarios" or (word in data and word in ("suite", "expect"))):
            return _KINDS[word]
    return None


def _cases(document: Document, *, named: bool, find_programs: bool, keep: Path | None = None) -> list[Case]:
    source, kind = document.source, _kind(document, named=named)
    if kind == "scenarios":
        from arbiter.testing.scenario import play_scenario
        from arbiter.testing.scenario_file import load_scenarios

        file = load_scenarios(document, find_programs=find_programs)
        return [Case(source, each.name, partial(play_scenario, each, file.deadlines)) for each in file.scenarios]
    if kind == "suite":
        from arbiter.testing.suite import load_suite, take_suite

        suite, puzzles, warning = load_suite(document, find_programs=find_programs)
        return [
            Case(source, each.name, run_async=partial(take_suite, suite, puzzles, each), warning=warning)
            for each in suite.players
        ]
    if kind == "match":
        from arbiter.testing.match import judge_match

        config = config_from(document, find_programs=find_programs)
        return [Case(source, config.name, run_async=partial(judge_match, config, keep, document.stem))]
    if named:
        raise document.error([Problem((), _NO_TEST)])
    return [Case(source, document.stem)] if "players" in document.data else []
