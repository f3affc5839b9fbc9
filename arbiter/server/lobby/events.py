"""What a visit hears from the lobby, at the moment when it happens.

A `Table` is live: read from it what you need while you handle the event.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from arbiter.server.events.views import Color, OutcomeView
from arbiter.server.lobby.views import Proposal

if TYPE_CHECKING:
    from arbiter.server.lobby.tables.table import Table

# "lapsed" means that one of the two has left, or has begun another game.
Removal = Literal["accepted", "declined", "withdrawn", "lapsed"]


class Proposed(Struct, frozen=True):
    """Everybody hears of a seek. Only its two people hear of a challenge."""

    proposal: Proposal


class ProposalRemoved(Struct, frozen=True):
    proposal: Proposal
    why: Removal


class GameWaits(Struct, frozen=True):
    """The person has a game whose clocks cannot start yet. `why` is a sentence for the person."""

    why: str
    variant: str = "standard"


class GameBegan(Struct, frozen=True):
    """The person's own game is running. A new visit hears this too if it is, so the game may have moves already."""

    table: "Table"
    color: Color


class Moved(Struct, frozen=True):
    """A move was made in a game that the person plays, or that this visit watches."""

    table: "Table"
    color: Color | None  # The colour of the person who hears it, or None for a watcher.


class DrawOffered(Struct, frozen=True):
    """Both players hear it. `Lobby.accept` and `Lobby.decline` take the number."""

    table: "Table"
    number: int
    by: Color
    own: bool  # The person who hears it has made the offer.


class DrawOfferRemoved(Struct, frozen=True):
    table: "Table"
    number: int
    by: Color
    own: bool
    why: Literal["declined", "moved", "game-over"]


class OpponentAway(Struct, frozen=True):
    """The opponent's last connection is gone, or one is back."""

    table: "Table"
    away: bool
    grace_s: float  # An opponent who stays away for so long loses.


class GameEnded(Struct, frozen=True):
    """A game that the person plays, or that this visit watches, is over. Its last move was heard before."""

    table: "Table"
    color: Color | None
    outcome: OutcomeView | None  # It is None if the game was broken off, and may go on later.


class Dismissed(Struct, frozen=True):
    """The person's secrets were revoked. The visit hears no more, and its connection must be closed."""

    why: str


LobbyEvent = (
    Proposed | ProposalRemoved | GameWaits | GameBegan | Moved | DrawOffered | DrawOfferRemoved | OpponentAway
    | GameEnded | Dismissed
)  # fmt: skip
# It is called in the midst of a move, so it must not block, raise, or call the lobby to change anything.
Hear = Callable[[LobbyEvent], None]
