"""People's finished games. They are only on disk, so their number costs neither memory nor time at the start."""

import trio
from msgspec.structs import replace

from arbiter.config.tables.output import Output
from arbiter.formats.eco import with_opening_name
from arbiter.formats.pgn.writer import render
from arbiter.play.record import GameRecord
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.database import LobbyDatabase
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.views import PastGame
from arbiter.server.stored import PastGameSummary

MOST_GAMES = 1000  # One answer has no more.
_SAVING_S = 5


class PastGames:
    def __init__(self, database: LobbyDatabase) -> None:
        self._database = database

    async def add(self, match: int, event: str, record: GameRecord, white: int | None, black: int | None) -> None:
        """Keep a game for the people with those ids. The engines' analysis is left out, as it is from a seat."""
        summary = PastGameSummary(
            white=record.white.name,
            black=record.black.name,
            time=str((record.black if white is None else record.white).time),
            result=record.outcome.result,
            reason=record.outcome.reason,
            plies=len(record.moves),
            started_ms=record.started_ms,
            variant=record.variant,
        )

        def save() -> None:
            moves = [replace(move, info=None, lines=()) for move in record.moves]
            output = Output(comments="commands", event=event)
            pgn = render(with_opening_name(replace(record, moves=moves), output.eco), output)
            self._database.add_past_game(match, record.key, (white, black), summary, pgn)

        await trio.to_thread.run_sync(save)

    async def games(self, person: Person, limit: int, before: int | None) -> list[PastGame]:
        if not 1 <= limit <= MOST_GAMES:
            raise Rejected(ErrorCode.BAD_REQUEST, f"ask for 1 to {MOST_GAMES} games")
        await _until_saved(person)
        return await trio.to_thread.run_sync(self._database.past_games, person.account.id, limit, before)

    async def pgn(self, person: Person, game: int | None) -> str:
        await _until_saved(person)
        limit, before = (MOST_GAMES, None) if game is None else (1, game + 1)
        pgns = await trio.to_thread.run_sync(self._database.pgns, person.account.id, limit, before)
        if game is not None and game not in pgns:
            raise Rejected(ErrorCode.NOT_FOUND, f"you have no past game {game}")
        return "".join(pgns.values())


async def _until_saved(person: Person) -> None:
    """Wait for a game that has just ended, since its players hear the result before it is among the past games."""
    await person.seat.changes.until(lambda: not person.seat.concluding, _SAVING_S)
