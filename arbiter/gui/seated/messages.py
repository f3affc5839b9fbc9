"""The messages that tell a person at a seat about the game, and about what the GUI cannot do in it."""

from arbiter.engines.engine_side.history import History
from arbiter.engines.spec import ClockReading, Limits
from arbiter.gui.position import has_other_rules
from arbiter.play.player import PlayerContext
from arbiter.protocol import ProtocolName
from arbiter.rules.outcome import side_name
from arbiter.rules.timecontrol import NS_PER_S, Period, TimeControl
from arbiter.rules.variant import STANDARD

BOOK_HAS_MOVED = (
    "The GUI has moved for your opponent. Switch its opening book off (in PyChess, set the book's depth to 0 under "
    "Preferences, Hints) and start again"
)
_CLOCK_SLACK_NS = NS_PER_S  # XBoard's `level` has whole seconds, and some GUIs' increments too.


def introduction(context: PlayerContext) -> str:
    variant = "" if context.game.board.variant == STANDARD else f" in {context.game.board.variant.title}"
    side, opponent = side_name(context.side), context.opponent.name
    return f"You play {side} against {opponent}{variant} (time control: {context.own.time})."


def needs_of_page(protocol: ProtocolName, context: PlayerContext) -> str:
    """Say what the person needs the seat's page for, if anything. The link is left out, as GUIs log what we say."""
    rules, is_uci = context.game.rules, protocol == "uci"
    needs = [
        ("offer or accept a draw", is_uci),
        ("claim a draw", is_uci and rules.draws == "fide"),
        ("resign", is_uci),
        ("make a move that ends the game", is_uci),
        ("move with undo and Done (a move in this GUI is final)", rules.allow_undo),
    ]
    lacking = [need for need, lacks in needs if lacks]
    return f"Open your seat's link in a browser to {', to '.join(lacking)}." if lacking else ""


def wrong_start(context: PlayerContext, position: History) -> str:
    """Say why a GUI whose board starts outside the game cannot play it."""
    board = context.game.board
    if has_other_rules(position, context.game):
        title = board.variant.title
        return f"This game is {title}, and the GUI's is {position.variant.title}. Choose {title} in the GUI"
    if board.variant.shuffled_start and position.variant != board.variant:
        return f"This game is Chess960, and the GUI's is not. Choose that variant, and set up {board.fen()}"
    if position.board.ply() > board.position().ply() and (context.game.plies or not context.spec.opening.fen):
        return f"{BOOK_HAS_MOVED}, or set up {board.fen()}"
    return f"That is not this game. Set up {board.fen()}"


def clock_warning(context: PlayerContext, limits: Limits) -> str:
    """Warn if the GUI's clock is not the game's. The limits are its first ones, from before that clock has run."""
    clock = limits.own
    if clock is None or any(_shows(clock, player.time) for player in (context.own, context.opponent)):
        return ""
    shown = Period(round(clock.remaining_ns, -9), clock.increment_ns, clock.moves_to_go)
    return (
        f"The GUI's clock ({shown}) is not the game's ({context.own.time}). Switch off its flag calls: "
        "the clock that counts is on the page at your seat's link."
    )


def _shows(clock: ClockReading, control: TimeControl) -> bool:
    if not control.stages:
        return False
    stage = control.stages[0]
    return (
        -_CLOCK_SLACK_NS < clock.remaining_ns - stage.base_ns < stage.increment_ns + _CLOCK_SLACK_NS
        and abs(clock.increment_ns - stage.increment_ns) < _CLOCK_SLACK_NS
        and clock.moves_to_go == stage.moves
    )
