"""The lobby in words: what its commands take, and how its lists and news read."""

from datetime import UTC, datetime

from arbiter.cli.terminal.drawing import in_variant
from arbiter.config.parsing.problems import shown
from arbiter.rules.timecontrol import NO_CLOCK
from arbiter.rules.variant import VARIANTS, variant_spelled
from arbiter.server.lobby.views import LobbyView, PastGame, Proposal

_TERMS = "[TIME] [white|black] [undo] [VARIANT]"
COMMANDS = {
    "who": "who",
    "seeks": "seeks",
    "games": "games",
    "seek": f"seek {_TERMS}",
    "challenge": f"challenge NAME {_TERMS}",
    "rematch": "rematch",
    "accept": "accept [NUMBER|NAME]",
    "decline": "decline [NUMBER|NAME]",
    "withdraw": "withdraw [NUMBER|NAME]",
    "watch": "watch NUMBER|NAME",
    "unwatch": "unwatch",
    "history": "history",
    "pgn": "pgn [NUMBER]",
}
HELP = (
    "Before both have moved: abort",
    "The lobby: who, seeks, games, watch NUMBER|NAME, unwatch, history, pgn [NUMBER]",
    f"To find a game: seek {_TERMS}, challenge NAME {_TERMS}, rematch",
    "To answer: accept, decline or withdraw, with a NUMBER or a NAME. TIME is in seconds, as 600+5, or inf",
)


class BadTerms(Exception):
    pass


def read_terms(words: list[str]) -> dict[str, object]:
    """Read the terms of a seek or a challenge, in any order. The daemon checks the time."""
    terms: dict[str, object] = {}
    name = ""  # A variant's name may have several words, as "king of the hill" and "chess 960".
    for word in map(str.lower, words):
        key = "color" if word in ("white", "black", "lot") else "allow_undo" if word == "undo" else "time"
        if key == "time" and _is_in_variant_name(word, name):
            name += f" {word}"
        elif key in terms:
            raise BadTerms(f"write the terms as {_TERMS}, with the time in seconds, as 600+5")
        else:
            terms[key] = True if key == "allow_undo" else word
    if name:
        if (variant := variant_spelled(name)) is None:
            raise BadTerms(f"there is no variant {shown(name.strip())}; the variants are {', '.join(VARIANTS)}")
        terms["variant"] = variant.name
    return terms


def _is_in_variant_name(word: str, words_before: str) -> bool:
    if not any(map(str.isdecimal, word)):
        return word not in NO_CLOCK
    # Alone, 960 is a time.
    return bool(words_before or not word.isdecimal()) and variant_spelled(words_before + word) is not None


def answerable(lobby: LobbyView, answer: str, which: str) -> list[Proposal]:
    """Give what "accept", "decline" or "withdraw" could mean. `which` is a number, a name, or empty."""
    me = lobby.you.name

    def named(proposals: list[Proposal]) -> list[Proposal]:
        return [
            each
            for each in proposals
            if (each.by == me) == (answer == "withdraw")
            and which.lower() in ("", str(each.number), (each.to or "" if each.by == me else each.by).lower())
        ]

    if answer == "withdraw":
        return named(lobby.challenges + lobby.seeks)
    # A seek must be named, so that a late answer to a draw or a challenge cannot start a game with a stranger.
    return named(lobby.challenges) or (named(lobby.seeks) if answer == "accept" and which else [])


def news(before: LobbyView | None, lobby: LobbyView) -> list[str]:
    """Greet the person, or tell of new seeks and challenges. Others' seeks would only disturb a game."""
    known = set() if before is None else {*before.seeks, *before.challenges}
    proposals = lobby.challenges + (lobby.seeks if lobby.you.game is None else [])
    greeting = [f"You are {lobby.you.name}, in the lobby. Try `who`, `seek` or `challenge NAME`."]
    return (greeting if before is None else []) + [_proposal(lobby, each) for each in proposals if each not in known]


def removal(proposal: Proposal, why: str) -> str | None:
    if why == "accepted":
        return None
    return f"{'Seek' if proposal.to is None else 'Challenge'} {proposal.number} " + (
        "has lapsed." if why == "lapsed" else f"was {why}."
    )


def past_games(games: list[PastGame]) -> list[str]:
    return [
        f"{game.id}: {datetime.fromtimestamp(game.started_ms / 1000, UTC).astimezone():%Y-%m-%d %H:%M}, "
        f"{game.white} against {game.black}{in_variant(game.variant)}, {game.result} ({game.reason})"
        for game in games
    ] or ["You have not finished a game yet."]


def _proposal(lobby: LobbyView, proposal: Proposal) -> str:
    terms, number, own = proposal.terms, proposal.number, proposal.by == lobby.you.name
    side = "White" if (terms.color == "white") == own else "Black"
    facts = f"{terms.time}{in_variant(terms.variant)}, " + (
        "colours by lot" if terms.color == "lot" else f"you play {side}"
    )
    facts += ", with undo" if terms.allow_undo else ""
    if own:
        deed = "seek a game" if proposal.to is None else f"challenge {proposal.to}"
        return f"You {deed} ({facts}): `withdraw {number}`."
    if proposal.to is None:
        return f"{proposal.by} seeks a game ({facts}): `accept {number}`."
    deed = "wants a rematch" if proposal.rematch else "challenges you"
    return f"{proposal.by} {deed} ({facts}): `accept {number}` or `decline {number}`."


def _who(lobby: LobbyView) -> list[str]:
    people = (
        each.name + " (guest)" * (each.kind == "guest") + " (playing)" * (each.game is not None)
        for each in lobby.online
    )
    # A handle is one word, which a name need not be.
    engines = ", ".join(each.name if each.name.split() == [each.name] else each.handle for each in lobby.engines)
    return [f"Online: {', '.join(people)}", f"Engines: {engines or 'none'}"]


def _seeks(lobby: LobbyView) -> list[str]:
    return [_proposal(lobby, each) for each in lobby.challenges + lobby.seeks] or ["Nobody seeks a game."]


def _games(lobby: LobbyView) -> list[str]:
    return [f"{each.number}: {each.white} against {each.black}{in_variant(each.variant)}" for each in lobby.games] or [
        "Nobody is playing."
    ]


LISTS = {"who": _who, "seeks": _seeks, "games": _games}
