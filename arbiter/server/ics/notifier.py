"""Tells a client what its visit hears from the lobby.

A client sets its variables just after the login, and they decide how a board or an offer is written: PyChess would take
seconds for milliseconds. So events wait until `start`. They are then told from the game as it stands by that time,
which is why a move that a board has already shown is left out.
"""

from arbiter.protocol.ics import messages
from arbiter.server.events.views import Color
from arbiter.server.ics import translate, variants
from arbiter.server.ics.client import Client
from arbiter.server.lobby import events
from arbiter.server.lobby.tables.table import Table
from arbiter.server.lobby.views import Proposal


class Notifier:
    def __init__(self, client: Client, name: str) -> None:
        self._client, self._name = client, name
        self.color: Color | None = None  # In the person's own game, once the client has been told of it.
        # A game of the person has ended, and nothing shows yet that the client's commands are meant for another.
        self.between_games = False
        self._waiting: list[events.LobbyEvent] | None = []
        self._shown_ply = 0  # Of the person's own game.

    def hear(self, event: events.LobbyEvent) -> None:
        if isinstance(event, events.Dismissed):
            self._client.close(messages.remark(event.why))
        elif self._waiting is not None:
            self._waiting.append(event)
        else:
            self._client.tell(*self._lines(event))

    def start(self) -> None:
        waiting, self._waiting = self._waiting or [], None
        for event in waiting:
            self.hear(event)

    def board(self, table: Table, color: Color | None) -> str:
        return translate.board_line(table.listed, table.board(), color, ms=self._wants("ms"))

    def seek_tag(self, seek: Proposal) -> str:
        return messages.seek_tag(seek.number, seek.by, translate.proposed_terms(seek), own=seek.by == self._name)

    def _lines(self, event: events.LobbyEvent) -> list[str]:
        if why := variants.refusal(_variant_in(event)):
            return self._words_for_unshown(event, why)
        match event:
            case events.Moved(table, color):
                board = table.board()
                if color is not None:
                    if board.ply <= self._shown_ply:
                        return []
                    self._shown_ply = board.ply
                return [translate.board_line(table.listed, board, color, ms=self._wants("ms"))]
            case events.GameBegan(table, color):
                self.color, self._shown_ply = color, table.board().ply
                start = messages.game_start(translate.header(table.listed), continued=self._shown_ply > 0)
                return [*start, self.board(table, color)]
            case events.GameEnded(table, color, outcome):
                self.between_games |= color is not None
                removed = [messages.not_observing(table.number)] if color is None else []
                return [translate.end_line(translate.header(table.listed), outcome), *removed]
            case events.GameWaits(why):
                return [messages.remark(why)]
            case events.OpponentAway(table, away, grace_s):
                news = f"has lost the connection, and loses if not back within {grace_s:g} s" if away else "is back"
                return [f"Game {table.number}: {translate.opponent(table.listed, self.color)} {news}."]
            case events.DrawOffered() | events.DrawOfferRemoved():
                return self._draw_offer(event)
            case events.Proposed(proposal):
                return self._seek(proposal) if proposal.to is None else self._challenge(proposal, proposal.to)
            case events.ProposalRemoved(proposal, why):
                if proposal.to is not None:
                    return self._challenge_removed(proposal, proposal.to, why)
                return [messages.seek_removed_tag(proposal.number)] if self._wants("seekinfo", "seekremove") else []
        return []

    def _words_for_unshown(self, event: events.LobbyEvent, why: str) -> list[str]:
        """Tell the person of a game that the client cannot show, in words that the client does not act on."""
        match event:
            case events.GameWaits(waits):
                return [messages.remark(waits), messages.remark(why)]
            case events.GameBegan():
                return ["Your game has begun, and the clocks are running.", messages.remark(why)]
            case events.GameEnded(_, color, outcome) if color is not None and outcome is not None:
                return [f"Your game on the web page is over: {outcome.result}."]
            case events.Proposed(proposal) if proposal.to == self._name:
                return [f"{proposal.by} asks you for a game.", messages.remark(why)]
        return []

    def _draw_offer(self, event: events.DrawOffered | events.DrawOfferRemoved) -> list[str]:
        other = translate.opponent(event.table.listed, self.color)
        if isinstance(event, events.DrawOffered):
            text = "Draw request sent." if event.own else f"{other} offers you a draw."
            return [text, *self._pending(messages.offer_tag(event.number, other, "draw", received=not event.own))]
        lines = self._pending(messages.offer_removed_tag(event.number))
        if event.why != "game-over":
            lines.append(f"{other} declines the draw request." if event.own else "You decline the draw request.")
        return lines

    def _seek(self, seek: Proposal) -> list[str]:
        if self._wants("seekinfo"):
            return [self.seek_tag(seek)]
        if seek.by == self._name or not self._wants("seek"):
            return []
        return [messages.seek_text(seek.number, seek.by, translate.proposed_terms(seek))]

    def _challenge(self, challenge: Proposal, receiver: str) -> list[str]:
        text = messages.challenge_text(challenge.by, receiver, translate.proposed_terms(challenge))
        if challenge.by == self._name:
            tag = messages.offer_tag(challenge.number, receiver, "match", text, received=False)
            return [f"Issuing: {text}.", *self._pending(tag)]
        tag = messages.offer_tag(challenge.number, challenge.by, "match", text)
        return [f"Challenge: {text}.", 'You can "accept" or "decline".', *self._pending(tag)]

    def _challenge_removed(self, challenge: Proposal, receiver: str, why: events.Removal) -> list[str]:
        own = challenge.by == self._name
        other, lines = receiver if own else challenge.by, self._pending(messages.offer_removed_tag(challenge.number))
        if why == "declined":
            lines.append(f"{other} declines the match offer." if own else f"You decline the match offer from {other}.")
        elif why == "withdrawn" and not own:
            lines.append(f"{other} withdraws the match offer.")
        elif why == "lapsed":
            lines.append(f"The match offer {'to' if own else 'from'} {other} has lapsed.")
        return lines

    def _pending(self, tag: str) -> list[str]:
        return [tag] if self._wants("pendinfo") else []

    def _wants(self, *switches: str) -> bool:
        return not self._client.switches.isdisjoint(switches)


def _variant_in(event: events.LobbyEvent) -> str:
    match event:
        case events.GameWaits():
            return event.variant
        case events.Proposed() | events.ProposalRemoved():
            return event.proposal.terms.variant
        case events.Dismissed():
            return "standard"
    return event.table.listed.variant
