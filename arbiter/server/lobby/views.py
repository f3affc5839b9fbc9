"""What the lobby shows. The fields are the keys of the API's JSON.

A `handle` is a name of 2 to 17 ASCII letters, as ICS needs it. A person's name is its own handle.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arbiter.rules.outcome import Result
from arbiter.rules.variant import VariantName
from arbiter.server.events.views import Color

PersonKind = Literal["member", "guest"]


class Terms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The game that a seek or a challenge asks for."""

    time: Annotated[str, Meta(max_length=100)] = "600+5"  # As a config's `time.control`, in seconds.
    color: Literal["white", "black", "lot"] = "lot"  # The colour of the one who asks.
    allow_undo: bool = False  # Rule 17: a move counts only after "done".
    variant: VariantName = "standard"


class Proposal(Struct, frozen=True, kw_only=True):
    """A seek, which anyone may accept, or a challenge to one person."""

    number: int  # It is small, and no other seek, challenge or offer of a draw has it just now.
    by: str
    to: str | None  # A seek has None.
    terms: Terms
    base_s: float  # This and the increment are those of the time's first period, and 0 without a clock.
    increment_s: float
    rematch: bool = False


class PersonView(Struct, frozen=True, kw_only=True):
    name: str
    kind: PersonKind
    game: int | None  # The number of the game that the person is playing.


class EngineView(Struct, frozen=True):
    name: str
    handle: str


class ListedGame(Struct, frozen=True, kw_only=True):
    """A game under way, in the lobby or in a match."""

    number: int  # It is small, and is given to another game some time after this one has ended.
    match: int  # It is 0 for a game of the lobby.
    id: str  # With `match`, it names the game for good.
    white: str
    black: str
    white_handle: str
    black_handle: str
    base_s: float  # This and the increment are those of White's first period, and 0 without a clock.
    increment_s: float
    variant: str


class PastGame(Struct, frozen=True, kw_only=True):
    id: int  # Give it to `Lobby.pgn`.
    match: int  # It is 0 for a game of the lobby.
    white: str
    black: str
    color: Color  # The colour of the person who asked.
    time: str
    result: Result
    reason: str
    plies: int
    started_ms: int
    variant: str


class LobbyView(Struct, kw_only=True):
    """The lobby as one person sees it."""

    version: int
    you: PersonView
    online: list[PersonView]
    engines: list[EngineView]
    seeks: list[Proposal]
    challenges: list[Proposal]  # Those by this person, and those to this person.
    games: list[ListedGame]
    rematch: str | None  # The opponent in this person's last game, if that was a game of the lobby.


class Credentials(Struct, frozen=True):
    """A person's secrets. Only their hashes are kept, so they can be shown only once."""

    name: str
    token: str  # It goes in the link.
    password: str  # It is for ICS, and is no token.

    def invitation(self, origin: str) -> dict[str, str]:
        """Add the link to a daemon at that address. It has the form of a seat's link, and works wherever one does."""
        link = f"{origin.rstrip('/')}/#seat={self.token}"
        return {"name": self.name, "link": link, "token": self.token, "password": self.password}
