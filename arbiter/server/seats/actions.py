"""What a seat's player can do, and the names by which the API and the terminal know it."""

from typing import cast

from msgspec import Struct

from arbiter.rules import actions


class Ready(Struct, frozen=True):
    """The person is at the board, so the clocks may start."""


SeatAction = (
    Ready
    | actions.Move
    | actions.Confirm
    | actions.TakeBack
    | actions.Offer
    | actions.Accept
    | actions.Decline
    | actions.Claim
    | actions.Resign
    | actions.CallOff
)
ACTION_NAMES = ("ready", "move", "claim", *actions.PLAIN_ACTIONS, "abort")


def named_action(name: str, move: str | None) -> SeatAction:
    """Make the action that has one of the `ACTION_NAMES`. Only a move and a claim use `move`."""
    if name == "move":
        return actions.Move((move or "").strip())
    if name == "claim":
        return actions.Claim(move=move)
    if name == "abort":
        return actions.CallOff()
    return Ready() if name == "ready" else cast(SeatAction, actions.PLAIN_ACTIONS[name])
