"""The settings that depart from the rule book's defaults."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arbiter.rules.variant import VariantName


class RuleSet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """The rules of each game."""

    flag_fall: Annotated[
        Literal["loss", "fide", "lone-king"],
        Meta(
            description="loss: a fallen flag always loses. fide: a fallen flag or a resignation is a draw if the "
            "opponent cannot mate by any series of legal moves. lone-king: a fallen flag or an illegal move is a draw "
            "if the opponent has only a king."
        ),
    ] = "loss"
    draws: Annotated[
        Literal["automatic", "fide"],
        Meta(
            description="automatic: threefold repetition and fifty moves end the game. fide: they must be claimed; "
            "fivefold repetition and 75 moves end the game."
        ),
    ] = "automatic"
    first_move_increment: Annotated[bool, Meta(description="Whether the first move has the increment too.")] = True
    allow_undo: Annotated[bool, Meta(description="A person's move can be taken back until it is confirmed.")] = False
    variant: Annotated[VariantName, Meta(description="The kind of chess.")] = "standard"
