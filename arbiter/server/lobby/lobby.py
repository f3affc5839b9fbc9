"""What a member or a guest can do in the lobby. Every method that can be refused raises Rejected."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import chess
import trio

from arbiter.config.parsing.problems import shown
from arbiter.config.tables.daemon import DaemonConfig
from arbiter.errors import RunError
from arbiter.play.record import GameRecord
from arbiter.rules import actions
from arbiter.rules.actions import Effect, RefusalReason
from arbiter.rules.variant import VARIANTS
from arbiter.server.connections import Connections
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.events.hub import EventHub
from arbiter.server.lobby.database import LobbyDatabase
from arbiter.server.lobby.events import Hear, Proposed
from arbiter.server.lobby.games import LobbyGames, Opponent
from arbiter.server.lobby.numbers import SmallNumbers
from arbiter.server.lobby.past_games import PastGames
from arbiter.server.lobby.people import People
from arbiter.server.lobby.person import Person
from arbiter.server.lobby.proposals import OpenProposal, Proposals
from arbiter.server.lobby.status import LobbyStatus
from arbiter.server.lobby.tables.table import Table
from arbiter.server.lobby.tables.tables import Tables
from arbiter.server.lobby.terms import for_opponent, normalized
from arbiter.server.lobby.views import EngineView, ListedGame, LobbyView, PastGame, PersonView, Proposal, Terms
from arbiter.server.lobby.visit import Visit
from arbiter.server.queue.match import DaemonServices
from arbiter.server.queue.submission import listed_engines
from arbiter.server.rate_limiter import RateLimiter
from arbiter.server.seats.actions import SeatAction
from arbiter.server.seats.game import SeatedGame
from arbiter.server.seats.member import MemberSeat
from arbiter.server.stored import now_ms
from arbiter.server.tokens import Caller, TokenRegistry
from arbiter.waiting import Changes

PROPOSALS_PER_S = 10  # Everybody hears of a seek, so one person may not make them faster.
_EXPIRY_S = 5


class Lobby:
    def __init__(
        self,
        config: DaemonConfig,
        services: DaemonServices,
        *,
        hub: EventHub,
        tokens: TokenRegistry,
        connections: Connections,
        nursery: trio.Nursery,
    ) -> None:
        self.changes = Changes(now_ms())  # It is announced when a `LobbyView` may differ, but not for moves.
        self._listed, self._services, self._nursery = listed_engines(config), services, nursery
        self._status, self._grace_s = LobbyStatus(hub), config.daemon.grace
        database, numbers = LobbyDatabase(services.database), SmallNumbers()
        self.people = People(
            config.daemon, database, tokens, connections, make_seat=self._make_seat, on_presence=self._note_presence
        )
        self._proposals = Proposals(numbers, self.people.online, self.changes)
        self._tables = Tables(hub, self.people, numbers, nursery, self.changes, self._note_game)
        self._past_games = PastGames(database)
        self._games = LobbyGames(self._status, self._listed, database, self._past_games, services, nursery)
        self._limiter = RateLimiter(PROPOSALS_PER_S)

    async def restore(self) -> None:
        """Load the people, and go on with their games."""
        await self.people.restore(self._listed)
        await self._games.restore(self.people)
        self._nursery.start_soon(self._keep_expiring)

    # Being there, and looking around

    @contextmanager
    def visit(self, person: Person, hear: Hear = lambda _: None, *, always_ready: bool = False) -> Iterator[Visit]:
        """Have the person online, and hear the lobby's events, while the block lasts.

        A visit first hears the person's challenges and how the person's game stands. `always_ready` is for a client
        that has no Ready step: a match's game then begins as soon as the opponent is ready.
        """
        self._hear_from(person)
        with person.seat.attended(always_ready=always_ready):
            own = self._tables.own_game(person)
            visit = Visit(person, hear, self._tables)
            try:
                for event in (*map(Proposed, self.challenges(person)), *(own.state_for(person) if own else ())):
                    hear(event)
                yield visit
            finally:
                visit.close()

    def view(self, person: Person) -> LobbyView:
        self._hear_from(person)
        opponent = None if person.rematch is None else person.rematch[0]
        return LobbyView(
            version=self.changes.count,
            you=person.view(),
            online=self.online(),
            engines=self.engines,
            seeks=self.seeks(),
            challenges=self.challenges(person),
            games=self.games(),
            rematch=opponent.name if isinstance(opponent, Person) else opponent,
        )

    @property
    def engines(self) -> list[EngineView]:
        return self.people.engines

    def online(self) -> list[PersonView]:
        return sorted((person.view() for person in self.people.online), key=lambda each: each.name.lower())

    def seeks(self) -> list[Proposal]:
        return [each.view for each in self._proposals.seeks()]

    def challenges(self, person: Person) -> list[Proposal]:
        """Give the challenges by the person, and those to the person."""
        proposals = self._proposals.made_by(person) + self._proposals.made_to(person)
        return [each.view for each in proposals if each.to is not None]

    def games(self) -> list[ListedGame]:
        return [table.listed for table in self.tables()]

    def tables(self) -> list[Table]:
        return self._tables.under_way()

    @property
    def own_games_playing(self) -> int:
        """Count the games under way that were made in the lobby, and so belong to no match."""
        return len(self._status.playing)

    def table(self, game: int | str) -> Table:
        """Find a game under way by its number, or by the name or the handle of a player."""
        return self._tables.find(game)

    async def history(self, person: Person, limit: int = 50, before: int | None = None) -> list[PastGame]:
        """Give the person's finished games, the newest first. `before` is the id of the last one already seen."""
        return await self._past_games.games(person, limit, before)

    async def pgn(self, person: Person, game: int | None = None) -> str:
        """Give one of the person's finished games by its id, or else the latest thousand."""
        return await self._past_games.pgn(person, game)

    # Finding a game

    async def seek(self, person: Person, terms: Terms) -> Proposal:
        """Offer a game to anyone."""
        self._check_may_propose(person)
        return self._proposals.add(person, None, normalized(terms))

    async def challenge(self, person: Person, opponent: str, terms: Terms) -> Proposal | None:
        """Offer a game to a person or an engine.

        Returns None if the game was made at once: with an engine, or with a person who had asked for that same game.
        """
        engine = self.people.engine(opponent)
        if (found := self.people.find(opponent) or (None if engine is None else engine.name)) is None:
            raise Rejected(ErrorCode.NOT_FOUND, f"no person or engine here is called {shown(opponent[:40])}")
        return await self._challenge(person, found, normalized(terms), rematch=False)

    async def rematch(self, person: Person) -> Proposal | None:
        """Challenge the last opponent again, with the colours swapped."""
        if person.rematch is None:
            raise Rejected(ErrorCode.NOT_FOUND, "you have no game of the lobby to play again")
        return await self._challenge(person, *person.rematch, rematch=True)

    async def accept(self, person: Person, which: int | str | None = None) -> None:
        """Accept a seek, a challenge or a draw, by its number or its maker's name, or the only one to the person."""
        if (proposal := self._named(person, which, seeks=True)) is None:
            await self.act(person, actions.Accept())
        else:
            await self._accept(person, proposal)

    def meant_by_accept(self, person: Person, which: int | str | None) -> Proposal | None:
        """Give the seek or the challenge that `accept` would take. None is a draw."""
        return None if (proposal := self._named(person, which, seeks=True)) is None else proposal.view

    async def decline(self, person: Person, which: int | str | None = None) -> None:
        """Decline a challenge or a draw, named as for `accept`."""
        if (proposal := self._named(person, which, seeks=False)) is None:
            await self.act(person, actions.Decline())
        else:
            self._proposals.remove(proposal, "declined")

    def withdraw(self, person: Person, number: int | None = None) -> list[Proposal]:
        """Withdraw one of the person's seeks and challenges, or all, and return them."""
        proposals = [each for each in self._proposals.made_by(person) if number in (None, each.view.number)]
        if number is not None and not proposals:
            raise Rejected(ErrorCode.NOT_FOUND, f"you have no seek or challenge {number}")
        for proposal in proposals:
            self._proposals.remove(proposal, "withdrawn")
        return [each.view for each in proposals]

    # Playing

    async def act(self, person: Person, action: SeatAction, ply: int | None = None) -> Effect:
        """Act in the person's game, and wait until that is on disk. The events are heard before it returns."""
        self._hear_from(person)
        effect = await person.seat.act(action, ply)
        self._tables.own_game(person)
        return effect

    # For the seat service

    def seat_of(self, caller: Caller) -> MemberSeat:
        return self.people.of(caller).seat

    def member_seat(self, name: str) -> MemberSeat | None:
        return self.people.member_seat(name)

    async def remember(self, game: SeatedGame, record: GameRecord) -> None:
        """Put a match's game among the past games of the members who played it."""
        seats = (game.seats.get(side) for side in chess.COLORS)
        people = (self.people.find(seat.name) if isinstance(seat, MemberSeat) else None for seat in seats)
        white, black = (None if person is None else person.account.id for person in people)
        await self._past_games.add(game.status.id, game.status.config.name, record, white, black)

    async def _challenge(self, person: Person, opponent: Opponent, terms: Terms, *, rematch: bool) -> Proposal | None:
        self._check_may_propose(person)
        if isinstance(opponent, str):
            await self._start(person, opponent, terms)
            return None
        if opponent is person:
            raise Rejected(ErrorCode.BAD_REQUEST, "you cannot play against yourself")
        _check_free(opponent)
        _check_can_see(opponent, terms)
        for proposal in self._proposals.made_to(person):
            if proposal.by is opponent and proposal.view.terms == for_opponent(terms):
                await self._accept(person, proposal)
                return None
        return self._proposals.add(person, opponent, terms, rematch=rematch)

    async def _accept(self, person: Person, proposal: OpenProposal) -> None:
        _check_has_no_game(person)
        _check_free(proposal.by)
        _check_can_see(proposal.by, proposal.view.terms)
        self._proposals.remove(proposal, "accepted")
        await self._start(person, proposal.by, for_opponent(proposal.view.terms))

    async def _start(self, person: Person, opponent: Opponent, terms: Terms) -> None:
        for each in (person, opponent):
            if isinstance(each, Person):
                self._proposals.lapse(each)
        await self._games.start(person, opponent, terms)
        self._tables.own_game(person)

    def _named(self, person: Person, which: int | str | None, *, seeks: bool) -> OpenProposal | None:
        """Find what the person is answering. None is the opponent's offer of a draw."""
        self._hear_from(person)

        def is_meant(number: int, maker: str) -> bool:
            return which in (None, number) or (isinstance(which, str) and which.lower() == maker.lower())

        if (own := self._tables.own_game(person)) is not None and own.offer is not None:
            (number, by), listed = own.offer, own.table.listed
            if is_meant(number, listed.white_handle if by else listed.black_handle):
                return None
        found = [each for each in self._proposals.made_to(person) if is_meant(each.view.number, each.by.name)]
        if not found and seeks and which is not None:
            found = [each for each in self._proposals.seeks() if is_meant(each.view.number, each.by.name)]
        if not found:
            named = "" if which is None else f" {which}" if isinstance(which, int) else f" from {shown(which[:40])}"
            raise Rejected(RefusalReason.NO_OFFER, f"you have no offer{named} to answer")
        if len(found) > 1:
            numbers = ", ".join(str(each.view.number) for each in found)
            raise Rejected(ErrorCode.CONFLICT, f"there are several offers; name one by its number: {numbers}")
        if found[0].by is person:
            raise Rejected(ErrorCode.CONFLICT, "that is your own seek")
        return found[0]

    def _hear_from(self, person: Person) -> None:
        if person.revoked:
            raise Rejected(ErrorCode.UNAUTHORIZED, "your invitation was revoked")
        person.seat.heard_from()

    def _check_may_propose(self, person: Person) -> None:
        self._hear_from(person)
        _check_has_no_game(person)
        if not self._limiter.admits(person.account.id):
            raise Rejected(ErrorCode.TOO_MANY, f"over {PROPOSALS_PER_S} seeks and challenges a second; slow down")

    def _make_seat(self, name: str, on_presence: Callable[[], None]) -> MemberSeat:
        bookings = self._services.seats.bookings
        return MemberSeat(
            self._status, name, self._grace_s, bookings, on_game=self._tables.follow, on_presence=on_presence
        )

    def _note_presence(self, person: Person) -> None:
        if not person.seat.online:
            self._proposals.lapse(person)
        self.changes.announce()

    def _note_game(self, person: Person) -> None:
        self._proposals.lapse(person)
        if person.seat.game is not None and person.seat.game.status is not self._status:
            person.rematch = None

    async def _keep_expiring(self) -> None:
        while True:
            await trio.sleep(_EXPIRY_S)
            try:
                await self.people.expire()
            except RunError as error:
                self._services.log("error", str(error))


def _check_has_no_game(person: Person) -> None:
    if person.seat.busy:
        raise Rejected(ErrorCode.CONFLICT, "you have a game; finish it first")


def _check_can_see(opponent: Person, terms: Terms) -> None:
    if (variant := VARIANTS[terms.variant]).own_rules and opponent.seat.only_by_ics:
        raise Rejected(ErrorCode.CONFLICT, f"{opponent.name} is here only by ICS, which cannot show {variant.title}")


def _check_free(opponent: Person) -> None:
    if not opponent.seat.online:
        raise Rejected(ErrorCode.CONFLICT, f"{opponent.name} is not online")
    if opponent.seat.busy:
        raise Rejected(ErrorCode.CONFLICT, f"{opponent.name} is playing")
