"""Keeps a client's lists of players and games up to date, if it asks for that, as PyChess does.

Debian's PyChess cannot read the answer to `who I`, nor the notice of an arrival that has the same form. It does read
that a player is available, so everybody is announced in that way, also those who were there first.
"""

import trio

from arbiter.protocol.ics import messages
from arbiter.server.ics import translate, variants
from arbiter.server.ics.client import Client
from arbiter.server.lobby.lobby import Lobby
from arbiter.server.lobby.tables.table import Table

SWITCHES = ("availinfo", "gin")
_PAUSE_S = 1  # The work grows with the lobby, so changes are gathered for this long.


async def keep_lists(client: Client, lobby: Lobby, name: str) -> None:
    """Tell the client of the person with that name who comes and goes, and which games begin and end."""
    told_players: dict[str, bool] = {}
    told_tables: list[Table] = []
    while True:
        await trio.sleep(_PAUSE_S)
        seen = lobby.changes.count
        if "availinfo" in client.switches:
            players = {each.name: False for each in lobby.people.online} | {each.handle: True for each in lobby.engines}
            for player, is_engine in players.items():
                if player not in told_players:
                    client.tell(*messages.player_available(player, is_engine=is_engine))
            if "pin" in client.switches:
                client.tell(*(messages.player_left_tag(each) for each in told_players if each not in players))
            told_players = players
        if "gin" in client.switches:
            # A client would take a second notice of its own game for a new game.
            tables = [
                each for each in lobby.tables() if name not in (each.listed.white_handle, each.listed.black_handle)
            ]
            tables = [each for each in tables if not variants.refusal(each.listed.variant)]
            ended, known = (each for each in told_tables if each.over), set(told_tables)
            client.tell(*(translate.end_line(translate.header(each.listed), each.outcome) for each in ended))
            client.tell(*(messages.game_notice(translate.header(each.listed)) for each in tables if each not in known))
            told_tables = tables
        await lobby.changes.after(seen)
