"""Fills in what a config leaves to its surroundings: names, programs, folders and output files.

The result says everything outright, so it means the same when it is written out and loaded from another folder.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from arbiter.config.parsing.document import Document
from arbiter.config.parsing.paths import absolute, identity, is_device, without_suffix
from arbiter.config.parsing.problems import Key, Problem, printable, shown
from arbiter.config.parsing.programs import find_program, installed, is_path
from arbiter.config.parsing.scalars import check_text
from arbiter.config.tables.git import WORKING_TREE
from arbiter.config.tables.model import Config
from arbiter.config.tables.output import Output
from arbiter.config.tables.player import MAX_NAME_LENGTH, PlayerTable, name_in_pgn
from arbiter.config.tables.sprt import SPRT_GAMES
from arbiter.errors import InputError
from arbiter.file_contents import GAMES, is_blank_or_broadcast, precious_content


def resolve(config: Config, document: Document, problems: list[Problem], *, find_programs: bool = True) -> Config:
    """Return the completed config, and append what is wrong with it to `problems`."""
    parameter_file = config.tune.parameters if config.tune and isinstance(config.tune.parameters, str) else None
    builds = type(config) is Config  # A GUI's config extends it, and a GUI cannot wait for a build.
    config = replace(
        config,
        name=config.name.strip() or printable(document.stem)[:MAX_NAME_LENGTH],
        players=resolve_players(
            config.players, document.folder_finder(), problems, find_programs=find_programs, builds=builds, books=builds
        ),
        output=_with_both_files(config.output, document),
    )
    written = document.data.get("match")
    counted = isinstance(written, Mapping) and written.get("games") is not None
    if config.sprt is not None and not counted and config.match.format in ("round-robin", "gauntlet"):
        config = replace(config, match=replace(config.match, games=SPRT_GAMES))
    if config.match.pairing == "fide" and not counted:
        config = replace(config, match=replace(config.match, games=1))
    if config.output.trf is not None and config.match.pairing != "fide":
        problems.append(Problem(("output", "trf"), 'only a Swiss with match.pairing = "fide" writes one'))
    if config.tune is not None:
        from arbiter.config.parsing.tune import resolve_tune

        config = resolve_tune(config, config.tune, problems, has_length=counted)
    if config.expect is not None:
        names = [player.name for player in config.without_withdrawn().players]
        mismatches = config.expect.mismatches(names, has_sprt=config.sprt is not None)
        problems += [Problem(("expect", each.key), each.message) for each in mismatches]
    if config.output.live_pgn is not None and not builds:
        problems.append(Problem(("output", "live_pgn"), "only a match or tournament is broadcast; remove it"))
    _check_written_files(config, document, parameter_file, problems)
    return config


def refuse_seats(config: Config) -> None:
    """Raise InputError if a player is a seat. This is for commands that play without a daemon."""
    if seat := next((player for player in config.without_withdrawn().players if player.is_seat), None):
        raise InputError(
            f"{shown(seat.name)} is a seat, which only the daemon can offer; "
            "start `arbiter serve`, and give it this config with `arbiter submit`"
        )


def resolve_players(
    players: Sequence[PlayerTable],
    folder: Path | Callable[[Key], Path],
    problems: list[Problem],
    *,
    find_programs: bool,
    key: Key = ("players",),
    builds: bool = False,
    books: bool = False,
) -> tuple[PlayerTable, ...]:
    """Return the players with their names, programs and folders filled in, and append to `problems`.

    Only with `builds` may a player be built from git or withdrawn, and only with `books` may it have a book.
    """
    names = unique_names([(player.name, player.command or player.builtin or _stem(player)) for player in players])
    first_with: dict[str, int] = {}
    resolved = []
    for index, (player, name) in enumerate(zip(players, names, strict=True)):
        if (first := first_with.setdefault(name_in_pgn(name), index)) != index:
            same = shown(name) if names[first] == name else f"{shown(name_in_pgn(name))} in the PGN"
            problems.append(Problem((*key, index, "name"), f"players.{first} is {same} too; rename one"))
        must_exist = find_programs and not player.withdrawn
        if must_exist and player.dir is not None and not os.path.isdir(player.dir):
            cause = "is not a folder" if os.path.exists(player.dir) else "does not exist"
            problems.append(Problem((*key, index, "dir"), f"{player.dir} {cause}"))
        if player.git is not None and not builds:
            problems.append(Problem((*key, index, "git"), "only a match builds its players; name a command"))
        if player.book is not None and not books:
            problems.append(Problem((*key, index, "book"), "an engine plays from a book only in a match or a daemon"))
        elif must_exist and player.book is not None and not os.path.isfile(player.book):
            cause = "is not a file" if os.path.exists(player.book) else "does not exist"
            problems.append(Problem((*key, index, "book"), f"{player.book} {cause}"))
        if player.withdrawn and not builds:
            problems.append(Problem((*key, index, "withdrawn"), "only a tournament has it; remove the player"))
        try:
            # With `include`, a program's folder is that of the file which names it.
            base = folder if isinstance(folder, Path) else folder((*key, index, "command" if player.command else "git"))
            player = _with_program(player, base, must_exist)
        except ValueError as error:
            problems.append(Problem((*key, index, "command"), str(error)))
        resolved.append(replace(player, name=name))
    return tuple(resolved)


def unique_names(players: Sequence[tuple[str, str | Sequence[str] | None]]) -> list[str]:
    """Return a name for each player, given its own name, which may be empty, and its command or built-in engine.

    A player without a name is called after its program, with a number added if that name is taken.
    """
    taken = {name_in_pgn(name) for name, _ in players if name.strip()}
    counts: dict[str, int] = {}
    names = []
    for given, command in players:
        name = given.strip()
        if not name:
            program = command if isinstance(command, str) else command[0] if command else ""
            stem = without_suffix(os.path.basename(program), ".exe", ".com", ".bat", ".cmd", ".py", ".sh")
            name = stem = stem[: MAX_NAME_LENGTH - 10].strip() or "player"
            while name_in_pgn(name) in taken:
                counts[stem] = counts.get(stem, 1) + 1
                name = f"{stem}-{counts[stem]}"
            taken.add(name_in_pgn(name))
        names.append(name)
    return names


def git_name(table: object) -> str:
    """Return what a player is called after, given its `git` table as data that may be unchecked."""
    if not isinstance(table, Mapping):
        return ""
    ref = str(table.get("ref", "HEAD"))
    return "working-tree" if ref == WORKING_TREE else ref


def _stem(player: PlayerTable) -> str | None:
    if player.git is not None:
        return git_name({"ref": player.git.ref})
    return player.member or ("human" if player.human else "remote" if player.remote else None)


def _with_program(player: PlayerTable, folder: Path, find: bool) -> PlayerTable:
    """Return the player with its program's path and its working directory settled. Raises ValueError."""
    if player.git is not None:
        player = replace(player, git=replace(player.git, repo=player.git.repo or str(folder)))
        return _with_folder(player, folder, needs_it=False)
    if not player.command:
        return player
    written, *arguments = (player.command,) if isinstance(player.command, str) else player.command
    check_text(written, frozenset({"path"}))
    if not written.strip():
        raise ValueError("the program is empty; write its path or name")
    if find:
        program = find_program(written, folder=folder, directory=player.dir)
    else:
        program = absolute(written, folder) if is_path(written) else written
    nearby = is_path(written) or (find and program != installed(written))
    return _with_folder(replace(player, command=(program, *arguments)), folder, needs_it=nearby or bool(arguments))


def _with_folder(player: PlayerTable, folder: Path, *, needs_it: bool) -> PlayerTable:
    if player.dir is not None or player.temp_dir:
        return player
    # An engine that may need files from beside the config runs in that folder. Any other runs in a temporary one.
    if needs_it or any(_names_a_file(value, folder) for value in player.options.values()):
        return replace(player, dir=str(folder))
    # The command is now a path, which would imply the config's folder on reloading, so `temp_dir` is set outright.
    return replace(player, temp_dir=True)


def _names_a_file(value: object, folder: Path) -> bool:
    return isinstance(value, str) and value != "" and not os.path.isabs(value) and os.path.exists(folder / value)


def _with_both_files(output: Output, document: Document) -> Output:
    """Name the PGN file and the store, if they are left out, after each other or after the config."""
    if output.pgn is not None and not is_device(output.pgn):
        stem = without_suffix(output.pgn, ".pgn")
    elif output.store is not None:
        stem = without_suffix(output.store, ".sqlite", ".sqlite3", ".db")
    else:
        stem = str(document.folder / document.stem)
    return replace(output, pgn=output.pgn or f"{stem}.pgn", store=output.store or f"{stem}.sqlite")


def needed_files(config: Config) -> list[tuple[str, str]]:
    """List the programs and the books of a resolved config, each with the words that name it in a message."""
    programs = {player.command[0] for player in config.players if isinstance(player.command, tuple) and player.command}
    files = [(program, "an engine") for program in programs if os.path.isabs(program)]
    files += [(player.book, "an engine's book") for player in config.players if player.book]
    files += [(config.output.eco, "the catalogue of openings")] if isinstance(config.output.eco, str) else []
    return [*files, (config.openings.file, "the opening book")] if config.openings.file else files


def _check_written_files(
    config: Config, document: Document, parameter_file: str | None, problems: list[Problem]
) -> None:
    """Note a problem for each file that the run would write over a file that it needs."""
    read = (*needed_files(config), (document.path, "this config"), (parameter_file, "the parameter file"))
    kept = {identity(path): role for path, role in read if path}
    kept |= {identity(path): "included in this config" for path in document.included}
    written: list[tuple[Key, str | None, str | None]] = [
        (("output", "pgn"), config.output.pgn, "the PGN file"),
        (("output", "store"), config.output.store, "the store"),
        (("output", "live_pgn"), config.output.live_pgn, "the broadcast"),
        (("output", "trf"), config.output.trf, "the TRF file"),
        (("log", "file"), config.log.file, None),  # Logs may share a file.
        *((("players", index, "stderr"), player.stderr, None) for index, player in enumerate(config.players)),
    ]
    for key, path, role in written:
        if path is None or (is_device(path) and key != ("output", "live_pgn")):
            continue
        if os.path.isdir(path):
            problems.append(Problem(key, f"{path} is a folder; name a file in it"))
        elif clash := kept.get(identity(path)):
            problems.append(Problem(key, f"{path} is also {clash}; name another file"))
        elif key == ("output", "live_pgn"):
            problems += [Problem(key, fault) for fault in _broadcast_faults(path, config.output.store)]
        elif key != ("output", "store"):  # The store checks its own file.
            with suppress(OSError):  # Opening the file will say what is wrong with it.
                if (content := precious_content(path)) and (key, content) != (("output", "pgn"), GAMES):
                    problems.append(
                        Problem(key, f"{path} holds {content}, which writing would damage; name another file")
                    )
        if role:
            kept.setdefault(identity(path), role)


def _broadcast_faults(path: str, store: str | None) -> Iterator[str]:
    """A broadcast replaces its file, so it must not be given any file that holds something else."""
    if store is not None and identity(path) in (identity(store + suffix) for suffix in ("-wal", "-shm", ".lock")):
        yield f"{path} is a part of the store; name another file"
    with suppress(OSError):  # Writing the file will say what is wrong with it.
        if not is_blank_or_broadcast(path):
            yield f"{path} is not an earlier broadcast, and would be replaced; name another file"
