"""Writes a game as PGN in export format."""

import time
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from arbiter.config.tables.output import Detail, Output
from arbiter.play.record import GameRecord, MoveRecord, PlayerRecord, ScoreRecord, SearchRecord
from arbiter.protocol.search import Score
from arbiter.protocol.text import braced, one_line
from arbiter.rules.outcome import Ending
from arbiter.rules.timecontrol import TimeControl, seconds_text
from arbiter.rules.variant import VARIANTS

_WIDTH = 79
_LONGEST_ID = 200  # PGN allows 255 characters in a line.
# Writing a float is the costliest part of a comment, and the same scores and times come up in game after game.
CACHED_TEXTS = 4096
_TAGS_OF_THE_END = ("Ending", "GameDuration", "GameStartTime", "PlyCount", "Termination")
TERMINATIONS = {
    Ending.TIME: "time forfeit",
    Ending.ILLEGAL_MOVE: "rules infraction",
    Ending.FALSE_CLAIM: "rules infraction",
    Ending.DISCONNECT: "abandoned",
    Ending.STALL: "abandoned",
    Ending.ADJUDICATION: "adjudication",
    Ending.MOVE_LIMIT: "adjudication",
    Ending.TABLEBASE: "adjudication",
    Ending.ABORTED: "unterminated",
}
COUNTERS = {"nodes": "n", "seldepth": "sd", "nps": "nps", "hashfull": "hashfull", "tbhits": "tbhits"}


def render(record: GameRecord, output: Output, *, under_way: bool = False) -> str:
    """Write a game, with the blank line that ends it. For a game that is `under_way`, nothing is said of its end."""
    white_first = first_move(record)[1]
    if output.comments == "cutechess":
        comments = [_score_comment(move, output.details) for move in record.moves]
    elif output.comments == "commands":
        comments = [
            _command_comment(move, white_first == (ply % 2 == 0), output.details)
            for ply, move in enumerate(record.moves)
        ]
    else:
        comments = [""] * len(record.moves)
    renumber = output.comments != "cutechess"  # Scripts that read that style expect no `1...` after a comment.
    reason, tags = record.outcome.reason, _tags(record, output)
    if under_way:
        reason, tags = "", [tag for tag in tags if tag[0] not in _TAGS_OF_THE_END]
    words = move_words(record, [move.san for move in record.moves], comments, reason, renumber=renumber)
    return f"{tag_lines(tags)}\n{_wrapped(' '.join(words))}\n\n"


def tag_lines(tags: Iterable[tuple[str, str]]) -> str:
    """Write tags, one to a line. Their values are escaped, so they may hold anything."""
    return "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags)


def move_words(
    record: GameRecord, moves: Iterable[str], comments: Sequence[str], reason: str, *, renumber: bool = False
) -> list[str]:
    """List each move with its number and comment, and then the result.

    Comments must be free of braces and line ends. The reason may hold anything.
    """
    number, white = first_move(record)
    comments = list(comments)
    words = []
    if reason and comments:
        reason = comment_text(reason)
        comments[-1] = f"{comments[-1]}, {reason}" if comments[-1] else reason
    elif reason:
        words.append(f"{{{comment_text(reason)}}}")
    texts = [f"{move} {{{comment}}}" if comment else move for move, comment in zip(moves, comments, strict=True)]
    if white:
        texts[::2] = [f"{each}. {text}" for each, text in enumerate(texts[::2], number)]
    else:
        texts[1::2] = [f"{each}. {text}" for each, text in enumerate(texts[1::2], number + 1)]
    # Black's move has a number only at the start, and with `renumber` after a comment.
    for ply in range(white, len(texts) if renumber else min(1, len(texts)), 2):
        if not ply or comments[ply - 1]:
            texts[ply] = f"{number + ply // 2}... {texts[ply]}"
    return [*words, *texts, record.outcome.result]


def first_move(record: GameRecord) -> tuple[int, bool]:
    """Give the number of a game's first move, and whether it is White's."""
    fields = record.opening.fen.split() if record.opening.fen else ()
    return (max(1, int(fields[-1])), fields[1] == "w") if fields else (1, True)


def score_text(score: Score | ScoreRecord) -> str:
    """Write a score in pawns, or as plies to mate, from the mover's side."""
    if score.mate is not None:
        return f"+M{2 * score.mate - 1}" if score.mate > 0 else f"-M{-2 * score.mate}"
    return _pawns_text(score.cp)


@lru_cache(CACHED_TEXTS)
def _pawns_text(cp: int) -> str:
    return f"{cp / 100:+.2f}" if cp else "0.00"


@lru_cache(CACHED_TEXTS)
def spent_text(spent_ms: int) -> str:
    return f"{spent_ms / 1000:.3f}s"


def control_tags(white: str, black: str) -> list[tuple[str, str]]:
    return [("TimeControl", white)] if white == black else [("WhiteTimeControl", white), ("BlackTimeControl", black)]


def date_text(started_ms: int) -> str:
    return time.strftime("%Y.%m.%d", time.gmtime(started_ms // 1000))


def start_time_text(started_ms: int) -> str:
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{started_ms % 1000:03}Z", time.gmtime(started_ms // 1000))


def _tags(record: GameRecord, output: Output) -> list[tuple[str, str]]:
    key, outcome = record.key, record.outcome
    tags = [
        ("Event", output.event or "?"),
        ("Site", output.site),
        ("Date", date_text(record.started_ms)),
        ("Round", f"{key.stage + 1}.{record.number}"),
        ("White", record.white.name),
        ("Black", record.black.name),
        ("Result", outcome.result),
    ]
    controls = control_tags(_control_text(record.white.time), _control_text(record.black.time))
    others = [
        *record.opening_tags,
        *controls,
        *([("TimeControl", "?")] if len(controls) > 1 else []),
        *_limit_tags("White", record.white),
        *_limit_tags("Black", record.black),
        *_id_tags(record),
        ("Ending", outcome.ending.value),
        ("GameId", str(key)),
        ("GameDuration", f"{record.duration_ns / 1e9:.3f}"),
        ("GameStartTime", start_time_text(record.started_ms)),
        ("PlyCount", str(len(record.moves))),
        ("Termination", TERMINATIONS.get(outcome.ending, "normal")),
    ]
    variant = VARIANTS[record.variant]
    # Chess960 has no start that goes without saying, so other programs refuse its games if they lack a FEN.
    # Readers disagree on whether suicide starts with castling rights.
    if record.opening.fen is not None or variant.shuffled_start or variant.without_castling:
        others += [("FEN", record.opening.fen or variant.start_fen), ("SetUp", "1")]
    if variant.pgn_name:
        others.append(("Variant", variant.pgn_name))
    if record.armageddon:
        others.append(("Armageddon", "1"))
    if (tuned := record.tuned) is not None:
        for side, values in (("White", tuned.white), ("Black", tuned.black)):
            settings = [f"{name}={value}" for name, value in zip(tuned.names, values, strict=True)]
            others.append((f"{side}Options", ", ".join(settings)))
    if record.run_id:
        others.append(("RunId", record.run_id))
    if record.worker:
        others.append(("Worker", record.worker))
    if record.time_scale != 1:
        others.append(("TimeScale", f"{record.time_scale:.4g}"))
    return tags + sorted(others)


def without_ids(record: GameRecord) -> GameRecord:
    """Give a record that is written as the first release wrote it, which was without the engines' ids."""
    return replace(record, white=replace(record.white, engine_name=""), black=replace(record.black, engine_name=""))


def _id_tags(record: GameRecord) -> list[tuple[str, str]]:
    """Write the names that the engines give themselves, in the tags that other match runners have for them."""
    ids = (("EngineWhiteName", record.white.engine_name), ("EngineBlackName", record.black.engine_name))
    return [(tag, name[:_LONGEST_ID]) for tag, name in ids if name]


def _control_text(control: TimeControl) -> str:
    if control.move_time_ns is not None:
        return f"1/{seconds_text(control.move_time_ns)}"
    if control.is_hourglass:
        return f"*{seconds_text(control.stages[0].base_ns)}"
    return ":".join(map(str, control.stages)) or "-"


def _limit_tags(side: str, player: PlayerRecord) -> list[tuple[str, str]]:
    """Write a tag for the limits that the TimeControl tag cannot express."""
    control = player.time
    return [(f"{side}Limits", str(control))] if control.nodes or control.depth or control.delay_ns else []


def _score_comment(move: MoveRecord, details: Sequence[Detail]) -> str:
    if move.spent_ns is None:
        return "book"
    info, rounded_ns = move.info, move.spent_ns + 500_000
    # A time halfway between two milliseconds is rounded as its float is, so a game's bytes are those of every release.
    text = spent_text(rounded_ns // 1_000_000) if rounded_ns % 1_000_000 else f"{move.spent_ns / 1e9:.3f}s"
    if info is not None and info.stored_score is not None:
        text = f"{score_text(info.stored_score)}/{info.depth or 0} {text}"
    return ", ".join([text, *_detail_texts(move, details)]) if details or move.lines else text


def _command_comment(move: MoveRecord, white: bool, details: Sequence[Detail]) -> str:
    if move.spent_ns is None:
        return "book"
    parts = []
    if move.info is not None and move.info.score is not None:
        score = move.info.score if white else -move.info.score
        value = f"{score.cp / 100:.2f}" if score.mate is None else f"#{score.mate}"
        parts.append(f"[%eval {value},{move.info.depth}]" if move.info.depth else f"[%eval {value}]")
    if move.clock_ns is not None:
        parts.append(f"[%clk {_clock_text(move.clock_ns)}]")
    return " ".join([*parts, f"[%emt {_clock_text(move.spent_ns)}]", *_detail_texts(move, details)])


def _detail_texts(move: MoveRecord, details: Sequence[Detail]) -> list[str]:
    info, texts = move.info or SearchRecord(), []
    if "timeleft" in details and move.clock_ns is not None:
        texts.append(f"tl={move.clock_ns / 1e9:.3f}s")
    if "latency" in details and info.time_ms is not None:
        texts.append(f"latency={(move.spent_ns or 0) / 1e9 - info.time_ms / 1000:.3f}s")
    for field, label in COUNTERS.items():
        if field in details and (value := getattr(info, field)) is not None:
            texts.append(f"{label}={value}")
    if "pv" in details and info.pv:
        texts.append(f"pv={quoted(info.pv)}")
    return texts + [f"line={quoted(line)}" for line in move.lines]


def comment_text(text: str) -> str:
    """Make an engine's text safe for the inside of a comment, where `[%` would begin a command."""
    return braced(text)[1:-1].replace("[%", "[ %")


def quoted(text: str) -> str:
    return '"' + comment_text(text).replace('"', "'") + '"'


def _clock_text(time_ns: int) -> str:
    seconds, milliseconds = divmod(time_ns // 1_000_000, 1000)
    fraction = f".{milliseconds:03}".rstrip("0").rstrip(".")
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def _escaped(value: str) -> str:
    return one_line(value).replace("\\", "\\\\").replace('"', '\\"')


def _wrapped(text: str) -> str:
    """Wrap movetext, between moves if possible. No line starts with `[` or `%`, which mean a tag or an escape."""
    lines, start = [], 0
    while len(text) - start > _WIDTH:
        limit = start + _WIDTH
        opened, cut = text.rfind("{", start, limit + 1), text.rfind(" ", start, limit + 1)
        # If the last blank is inside a comment, the line ends before that comment.
        if start < opened < cut and text.find("}", opened, cut) < 0:
            cut = opened - 1
        while cut > start and text[cut + 1] in "[%":
            cut = text.rfind(" ", start, cut)
        if cut <= start:  # No blank within the width will do, so the line runs on to the first one that does.
            cut = text.find(" ", limit)
            while cut >= 0 and text[cut + 1] in "[%":
                cut = text.find(" ", cut + 1)
            if cut < 0:
                break
        lines.append(text[start:cut])
        start = cut + 1
    return "\n".join([*lines, text[start:]])
