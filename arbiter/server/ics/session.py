"""Carries out the commands of a client that has logged in. Each gives the lines of its answer, or raises Rejected."""

import re
from datetime import UTC, datetime

import chess

from arbiter.protocol.ics import commands, messages
from arbiter.protocol.ics.commands import Verb
from arbiter.rules import actions
from arbiter.rules.actions import Effect, RefusalReason
from arbiter.server.errors import ErrorCode, Rejected
from arbiter.server.ics import lists, translate, variants
from arbiter.server.ics.client import Client, Hangup
from arbiter.server.ics.notifier import Notifier
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.tables.table import Table
from arbiter.server.lobby.views import Proposal
from arbiter.server.lobby.visit import Visit

_SWITCHES = {
    Verb.ISET: ("ms", "block", "pendinfo", "seekinfo", "seekremove", "pin"),
    Verb.SET: ("seek", "undo", *lists.SWITCHES),
}
_TO_LAST_RANK = re.compile(r"([a-h]7)-?[a-h]8|([a-h]2)-?[a-h]1")
_HELP = [
    "Find a game:  who, sought, seek 5 3, unseek, play NUMBER, match NAME 5 3, withdraw, accept, decline, rematch",
    "Play:         e2e4 or Nf3, draw, accept, decline, resign, abort, refresh",
    'Confirm:      after "set undo 1", a move waits for "done", and "undo" takes it back',
    "Watch:        games, observe NUMBER, moves NUMBER, unobserve",
    "Leave:        quit",
]


class Session:
    def __init__(self, client: Client, lobby: Lobby, visit: Visit, notifier: Notifier) -> None:
        self._switches, self._lobby, self._visit, self._notifier = client.switches, lobby, visit, notifier
        self._person = visit.person
        self._promotion = "q"  # For a move that names no piece.

    async def run(self, command: commands.Command) -> list[str]:
        """Carry out a command, and give its answer, also if it is refused. Raises Hangup."""
        if _asks_for_game(command) and self._person.table is None:
            self._notifier.between_games = False
        try:
            if _acts_in_game(command):
                self._check_own_game_shown()
            match command:
                case commands.Move(token):
                    return await self._move(token)
                case commands.Answered(lines):
                    return list(lines)
                case commands.Plain(verb, words):
                    return await self._plain(verb, words)
                case _:
                    return await self._propose(command)
        except Rejected as rejected:
            return [messages.remark(str(rejected))]

    async def _plain(self, verb: Verb, words: tuple[str, ...]) -> list[str]:
        lobby, person, which = self._lobby, self._person, _target(words)
        match verb:
            case Verb.SET | Verb.ISET:
                return self._set(verb, [word.lower() for word in words])
            case Verb.ACCEPT | Verb.DECLINE if which == "draw":
                self._check_own_game_shown()
                await lobby.act(person, actions.Accept() if verb is Verb.ACCEPT else actions.Decline())
            case Verb.PLAY if which is None:
                return ['Name a seek by its number; "sought" lists them.']
            case Verb.ACCEPT | Verb.PLAY:
                had_game = person.table is not None
                if (proposal := lobby.meant_by_accept(person, which)) is None:
                    self._check_own_game_shown()
                else:
                    variants.check_shown(proposal.terms.variant)
                await lobby.accept(person, which)
                self._notifier.between_games &= had_game
            case Verb.DECLINE:
                await lobby.decline(person, which)
            case Verb.WITHDRAW | Verb.UNSEEK:
                return self._withdraw(verb, which)
            case Verb.REMATCH:
                if person.rematch is not None:
                    variants.check_shown(person.rematch[1].variant)
                await lobby.rematch(person)
            case Verb.DRAW:
                action = actions.Claim(move=words[0]) if words else actions.Offer(or_claim=True)
                if await lobby.act(person, action) is Effect.HELD:
                    return ["Your offer of a draw goes out with your next move."]
            case Verb.RESIGN:
                return await self._resign()
            case Verb.ABORT:
                await lobby.act(person, actions.CallOff())
            case Verb.DONE:
                await lobby.act(person, actions.Confirm())
            case Verb.UNDO:
                await lobby.act(person, actions.TakeBack())
                return ["Your move is taken back.", *self._refresh(None)]
            case Verb.FLAG:
                self._own_table()  # A flag falls by itself, so in a game that still runs it has not fallen.
                return ["Opponent is not out of time, wait for server autoflag."]
            case Verb.PROMOTE:
                if str(which).lower() not in ("q", "r", "b", "n"):
                    return ["Name the piece as q, r, b or n."]
                self._promotion = str(which).lower()
            case Verb.QUIT:
                raise Hangup("Goodbye.")
            case _:
                return self._show(verb, which)
        return []

    def _show(self, verb: Verb, which: int | str | None) -> list[str]:
        """Answer the commands that change nothing for anyone else."""
        lobby = self._lobby
        match verb:
            case Verb.OBSERVE:
                return self._observe(which)
            case Verb.UNOBSERVE:
                left = self._visit.unwatch(lobby.table(which).number if isinstance(which, str) else which)
                return [messages.not_observing(table.number) for table in left] or ["You are not observing that."]
            case Verb.REFRESH:
                return self._refresh(which)
            case Verb.MOVES:
                table = self._table(which)
                game, header = table.game(), translate.header(table.listed)
                usual = game.start_fen == chess.STARTING_FEN and game.variant == "standard"
                start, moves = None if usual else game.start_fen, [translate.played(move) for move in game.moves]
                return messages.move_list(header, start, moves, datetime.now(UTC), ms="ms" in self._switches)
            case Verb.GAMES:
                boards = (
                    (game, lobby.table(game.number).board())
                    for game in lobby.games()
                    if not variants.refusal(game.variant)
                )
                return messages.game_list((translate.header(game), translate.position(at)) for game, at in boards)
            case Verb.SOUGHT:
                return messages.seek_list((s.number, s.by, translate.proposed_terms(s)) for s in self._seeks())
            case Verb.WHO:
                people = [(each.name, each.game is not None, False) for each in lobby.online()]
                engines = [(each.handle, False, True) for each in lobby.engines]
                return messages.player_list(people + engines, for_program=str(which).startswith("I"))
        return _HELP

    async def _resign(self) -> list[str]:
        """Resign, unless that may be meant for the game before.

        PyChess sends `resign` whenever a game has ended, and a person may send it just too late. In a tournament the
        next game can be there by then, and it must not be lost.
        """
        was_between_games, self._notifier.between_games = self._notifier.between_games, False
        game = self._person.seat.game
        if was_between_games and game is not None and (game.waiting or game.running):
            return ["Your last game is over. To give up the new one, resign again."]
        await self._lobby.act(self._person, actions.Resign())
        return []

    async def _move(self, token: str) -> list[str]:
        table = self._own_table()
        if found := _TO_LAST_RANK.fullmatch(token):
            is_pawn = translate.position(table.board()).piece_at(found[1] or found[2]) in "Pp"
            token += self._promotion if is_pawn else ""
        try:
            effect = await self._lobby.act(self._person, actions.Move(token))
        except Rejected as rejected:
            # A client has already made the move on its own board, and takes it back when it reads these very words.
            if rejected.code is RefusalReason.NOT_YOUR_TURN:
                return ["It is not your move."]
            if rejected.code in (RefusalReason.ILLEGAL_MOVE, RefusalReason.UNCONFIRMED_MOVE):
                return [f"Illegal move ({token}).", messages.remark(f"the reason: {rejected}")]
            raise
        if not table.over:
            self._notifier.between_games = False
        if effect is Effect.PROVISIONAL:
            if "undo" in self._switches:
                return [f'Type "done" to confirm {token}, or "undo" to take it back.']
            await self._lobby.act(self._person, actions.Confirm())
        return []

    async def _propose(self, command: commands.Match | commands.Seek) -> list[str]:
        terms = translate.lobby_terms(command.terms, allow_undo="undo" in self._switches)
        lines = ["This server has no ratings, so the game is unrated."] if command.terms.rated else []
        if isinstance(command, commands.Match):
            await self._lobby.challenge(self._person, command.opponent, terms)
            return lines
        seek = await self._lobby.seek(self._person, terms)
        return [*lines, f"Your seek has been posted with index {seek.number}."]

    def _withdraw(self, verb: Verb, which: int | str | None) -> list[str]:
        if which == "draw":
            return ["An offer of a draw cannot be withdrawn."]
        lobby, name = self._lobby, self._person.name
        proposals = lobby.seeks() if verb is Verb.UNSEEK else lobby.challenges(self._person)
        wanted = which.lower() if isinstance(which, str) else which
        own = [each for each in proposals if each.by == name and wanted in (None, each.number, str(each.to).lower())]
        for proposal in own:
            lobby.withdraw(self._person, proposal.number)
        if verb is Verb.UNSEEK:
            return [f"Your seek {each.number} has been removed." for each in own] or ["You have no such seek."]
        return [f"You withdraw the match offer to {each.to}." for each in own] or ["You have made no such offer."]

    def _observe(self, which: int | str | None) -> list[str]:
        if which is None:
            return ['Name a game or a player; "games" lists them.']
        table = self._table(which)
        if table.number in self._visit.watching:
            return [f"You are already observing game {table.number}."]
        self._visit.watch(table.number)
        return [*messages.observing(translate.header(table.listed)), self._notifier.board(table, None)]

    def _refresh(self, which: int | str | None) -> list[str]:
        table = self._table(which)
        return [self._notifier.board(table, self._notifier.color if table is self._person.table else None)]

    def _set(self, verb: Verb, words: list[str]) -> list[str]:
        """Clients set many variables of FICS that mean nothing here, so an unknown one is no error."""
        if not words or (name := words[0]) not in _SWITCHES[verb]:
            return []
        if words[1:2] in (["0"], ["off"], ["false"], ["no"]):
            self._switches.discard(name)
            return [f"{name} unset."]
        self._switches.add(name)
        seeks = ["<sc>", *map(self._notifier.seek_tag, self._seeks())] if name == "seekinfo" else []
        return [f"{name} set.", *seeks]

    def _table(self, which: int | str | None) -> Table:
        """Find a game. With no name or number it is one's own, or else the first that one watches."""
        if which is None and self._person.table is None and self._visit.watching:
            return next(iter(self._visit.watching.values()))
        table = self._own_table() if which is None else self._lobby.table(which)
        variants.check_shown(table.listed.variant)
        return table

    def _seeks(self) -> list[Proposal]:
        return [seek for seek in self._lobby.seeks() if not variants.refusal(seek.terms.variant)]

    def _check_own_game_shown(self) -> None:
        """A client that does not see a game must not move in it, nor end it."""
        if (game := self._person.seat.game) is not None and (game.waiting or game.running):
            variants.check_shown(game.state.rules.variant)

    def _own_table(self) -> Table:
        if self._person.table is None:
            raise Rejected(ErrorCode.CONFLICT, "you are not playing a game")
        return self._person.table


def _acts_in_game(command: commands.Command) -> bool:
    if isinstance(command, commands.Plain):
        return command.verb in (Verb.DRAW, Verb.RESIGN, Verb.DONE, Verb.UNDO)
    return isinstance(command, commands.Move)


def _asks_for_game(command: commands.Command) -> bool:
    if isinstance(command, commands.Plain):
        return command.verb is Verb.REMATCH
    return isinstance(command, commands.Match | commands.Seek)


def _target(words: tuple[str, ...]) -> int | str | None:
    """Read what a command is about: a number, a name, or a kind of offer as in `accept t draw`."""
    if not words or words == ("t", "match"):
        return None
    word = words[1] if words[0] == "t" and len(words) > 1 else words[0]
    number = commands.read_number(word)
    return word if number is None else number
