"""The config of one person against an engine, for `arbiter-engine` and `arbiter play`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from arbiter.config.tables.model import Config
from arbiter.config.tables.player import PlayerTable
from arbiter.config.tables.table import ConfigTable, Mistake, doc, line_doc
from arbiter.protocol.seat import parse_link

Castling = Literal["standard", "O-O", "king-takes-rook"]
NOT_A_LINK = "that is not a seat's link, which looks like http://HOST:PORT/#seat=TOKEN"


class Gui(ConfigTable, frozen=True):
    """How `arbiter-engine` serves its GUI."""

    seat: Annotated[str | None, line_doc("A seat's link: play at that daemon, and not against an engine.")] = None
    castling: Annotated[Castling, doc("How castling is written for a UCI GUI.")] = "standard"

    def mistakes(self) -> Iterator[Mistake]:
        if self.seat is not None and parse_link(self.seat) is None:
            yield Mistake("seat", NOT_A_LINK)


class GuiConfig(Config, frozen=True):
    """A match's config, from which the person and the opponent may be left out."""

    players: Annotated[tuple[PlayerTable, ...], doc("The person, and engines to choose from.")] = ()
    gui: Gui = Gui()

    def mistakes(self) -> Iterator[Mistake]:
        yield from (mistake for mistake in super().mistakes() if mistake.key != "players")
        if (key := self.openings.engine_key) and not any(player.is_seat for player in self.players):
            yield Mistake(f"openings.{key}", "it is for games between engines; remove it")
        needs_daemon = sum(player.human for player in self.players) > 1 or any(each.remote for each in self.players)
        if needs_daemon and self.gui.seat is None:
            yield Mistake(
                "players",
                "two people or a remote engine need `arbiter serve`; then use a seat's link",
                depends_on=("gui",),
            )
