"""Plays the lobby's games. Each is a task and a row in the queue's file, with no match, store or worker of its own.

The invariant: a game is in `lobby_games` from before it begins until after it is in `past_games`. So a restart finds
every game that was under way, and plays to its end any that ended just before a crash.
"""

import secrets
import traceback
from collections.abc import Mapping
from functools import partial

import chess
import trio
from msgspec.structs import replace

from arbiter.config.tables.daemon import ListedEngine
from arbiter.config.tables.openings import Openings
from arbiter.config.tables.refereeing import Deadlines
from arbiter.config.tables.time import Time
from arbiter.engines.pool import open_pool
from arbiter.errors import ArbiterError, first_cause
from arbiter.hosts.local import engine_player
from arbiter.play.plan import player_spec
from arbiter.play.player import Player
from arbiter.play.record import GameRecord
from arbiter.play.spec import GameSpec, PlayerSpec
from arbiter.rules import actions
from arbiter.rules.outcome import Ending
from arbiter.rules.ruleset import RuleSet
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.lobby.database import LobbyDatabase, game_key
from arbiter.server.lobby.past_games import PastGames
from arbiter.server.lobby.people import People
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.status import LobbyStatus
from arbiter.server.lobby.terms import time_control
from arbiter.server.lobby.views import Terms
from arbiter.server.queue.host import LateSource
from arbiter.server.queue.match import DaemonServices
from arbiter.server.queue.submission import UNTIMED_ENGINE
from arbiter.server.seats.bookings import Booking
from arbiter.server.seats.game import SeatedGame
from arbiter.server.stored import LOBBY, LobbyGameEntry, LobbyPlayer
from arbiter.tournament.openings import open_book

Opponent = Person | str  # A string is the name of a listed engine.
_Endings = Mapping[chess.Color, actions.Action]  # What ends a restored game at once, by the side that cannot play on.
_EVENT = "Lobby game"
_BEGIN_S = 2  # The answer to whoever makes a game waits this long at most for it to begin.


class LobbyGames:
    def __init__(
        self,
        status: LobbyStatus,
        engines: Mapping[str, ListedEngine],
        database: LobbyDatabase,
        past_games: PastGames,
        services: DaemonServices,
        nursery: trio.Nursery,
    ) -> None:
        self._status, self._engines, self._database, self._past_games = status, engines, database, past_games
        self._services, self._nursery = services, nursery

    async def restore(self, people: People) -> None:
        """Go on with the games that were under way. That of a removed guest ends, and is kept for the opponent."""
        by_id = {person.account.id: person for person in people}
        # A guest who was revoked has left the game. One who is shut out with all other guests is not to blame.
        ending: actions.Action = actions.Abort("guests are no longer let in")
        if people.guests_allowed:
            ending = actions.Forfeit(Ending.DISCONNECT)
        for game, entry in (await trio.to_thread.run_sync(self._database.games)).items():
            ids = {side: player.person for side, player in _sides(entry).items() if player.person is not None}
            if by_id.keys().isdisjoint(ids.values()):  # Nobody is left who could ask for this game.
                await trio.to_thread.run_sync(self._database.remove_game, game)
                continue
            players = {
                side: by_id.get(each) or people.removed_guest(each, _sides(entry)[side].name)
                for side, each in ids.items()
            }
            endings = {side: ending for side, each in ids.items() if each not in by_id}
            self._nursery.start_soon(self._run, game, entry, players, self._book(entry, players), trio.Event(), endings)

    async def start(self, person: Person, opponent: Opponent, terms: Terms) -> None:
        """Make a game on the person's terms. Both are busy from before the first `await`. Raises Rejected."""
        side = bool(secrets.randbits(1)) if terms.color == "lot" else terms.color == "white"
        both = {side: person, not side: opponent}
        white, black = (
            LobbyPlayer(each) if isinstance(each, str) else LobbyPlayer(each.name, each.account.id)
            for each in (both[chess.WHITE], both[chess.BLACK])
        )
        entry = LobbyGameEntry(white, black, terms.time, terms.allow_undo, secrets.randbelow(2**31), terms.variant)
        people = {side: each for side, each in both.items() if isinstance(each, Person)}
        booking, made = self._book(entry, people), trio.Event()
        self._nursery.start_soon(self._run, None, entry, people, booking, made, {})
        await made.wait()
        if person.seat.game is None or person.seat.game.status is not self._status or person.seat.game.suspended:
            raise Rejected(ErrorCode.UNAVAILABLE, "the game could not be saved")
        game = person.seat.game
        await person.seat.changes.until(lambda: not game.waiting, _BEGIN_S)

    def _book(self, entry: LobbyGameEntry, people: Mapping[chess.Color, Person]) -> Booking:
        for side, person in people.items():
            swapped = Terms(
                time=entry.time, color="black" if side else "white", allow_undo=entry.allow_undo, variant=entry.variant
            )
            person.rematch = people.get(not side) or _sides(entry)[not side].name, swapped
        return self._services.seats.bookings.request([person.seat for person in people.values()], firm=True)

    async def _run(
        self,
        game: int | None,
        entry: LobbyGameEntry,
        people: Mapping[chess.Color, Person],
        booking: Booking,
        made: trio.Event,
        endings: _Endings,
    ) -> None:
        """Play a game, which is new if it has no id yet. A failure breaks it off until the next start of the daemon."""
        try:
            is_new = game is None
            if game is None:
                game = await trio.to_thread.run_sync(self._database.add_game, entry)
            await booking.granted.wait()
            record = await self._play(self._spec(game, entry), people, made, endings, is_new=is_new)
            if record is not None:
                self._status.finished(record)
            if record is not None and (record.outcome.ending is not Ending.ABORTED or len(record.moves) >= 2):
                await self._past_games.add(LOBBY, _EVENT, record, entry.white.person, entry.black.person)
            await trio.to_thread.run_sync(self._database.remove_game, game)
        except Exception as raised:
            cause = first_cause(raised)
            why = str(cause) if isinstance(cause, ArbiterError) else "".join(traceback.format_exception(raised))
            self._services.log("error", f"the game {entry.white.name} - {entry.black.name} was broken off: {why}")
        finally:
            made.set()
            self._services.seats.bookings.release(booking)

    async def _play(
        self, spec: GameSpec, people: Mapping[chess.Color, Person], made: trio.Event, endings: _Endings, *, is_new: bool
    ) -> GameRecord | None:
        """Return None for a game from before a restart that had not begun, as its people may be long gone."""
        queue, source = self._database.queue, LateSource()
        saved = (None, []) if is_new else await trio.to_thread.run_sync(queue.game, LOBBY, spec.key)
        if not is_new and saved[0] is None:
            return None
        sides = {chess.WHITE: spec.white, chess.BLACK: spec.black}
        async with trio.open_nursery() as nursery:

            async def keep_engine(task_status: trio.TaskStatus[None]) -> None:
                # Somebody is waiting, so the game goes ahead of the matches, and after the lobby's earlier games.
                with self._services.slots.join((False, LOBBY, spec.number), lambda asking: asking) as share:
                    async with share.slot(spec.number), open_pool(1, None) as source.pool:
                        task_status.started()
                        await ended.wait()

            def player(side: chess.Color) -> Player:
                own = sides[side]
                return people[side].seat.player(nursery) if own.engine is None else engine_player(own, source)

            ended = trio.Event()
            game = SeatedGame(
                spec,
                self._status,
                seats={side: person.seat for side, person in people.items()},
                players={side: player(side) for side in sides},
                lag=self._services.lag,
                saved=saved,
                save=partial(queue.save_game, LOBBY, spec.key),
                take_slot=partial(nursery.start, keep_engine),
            )
            for side in sides.keys() - people.keys():
                if sides[side].name not in self._engines:
                    game.act(side, actions.Abort(f"{sides[side].name} is no longer listed"))
            for side, ending in endings.items():
                game.act(side, ending)
            made.set()  # Nobody wakes before `play` has put the game on its seats.
            try:
                return await game.play()
            finally:
                self._status.live.pop(spec.key, None)
                ended.set()

    def _spec(self, game: int, entry: LobbyGameEntry) -> GameSpec:
        white, black = (self._player_spec(player, entry.time) for player in (entry.white, entry.black))
        rules = RuleSet(allow_undo=entry.allow_undo, variant=entry.variant)
        with open_book(Openings(), entry.variant, entry.seed) as book:  # The seed gives Chess960 its start.
            opening = book.opening(0)
        return GameSpec(
            white=white, black=black, key=game_key(game), number=game, opening=opening, rules=rules, seed=entry.seed
        )

    def _player_spec(self, player: LobbyPlayer, time: str) -> PlayerSpec:
        control = time_control(time)
        if player.person is not None:
            return PlayerSpec(name=player.name, time=control)
        # An engine that is no longer listed is never started, but its game needs a player in order to be ended.
        engine = self._engines.get(player.name) or replace(self._engines["random"], name=player.name)
        return player_spec(engine, Time(control=time) if control.stages else UNTIMED_ENGINE, Deadlines())


def _sides(entry: LobbyGameEntry) -> dict[chess.Color, LobbyPlayer]:
    return {chess.WHITE: entry.white, chess.BLACK: entry.black}
