"""The many ways in which an XBoard engine claims a result, resigns or offers a draw.

The specification takes any line that begins with `White` or `Draw` for a claim, and any with the words `offer` and
`draw` for an offer. Engines also write such lines as remarks, and a false claim loses the game. So `parse_result` reads
only the lines that can mean nothing else, and `parse_doubtful` those that may be either.
"""

import re
from typing import Literal

from msgspec import Struct

from arbiter.protocol.text import braced

# The old forms that name no colour give "win" or "loss", for the engine, or "mate".
ClaimedResult = Literal["1-0", "0-1", "1/2-1/2", "*", "win", "loss", "mate"]


class Resign(Struct, frozen=True):
    def line(self) -> str:
        return "resign"


class OfferDraw(Struct, frozen=True):
    def line(self) -> str:
        return "offer draw"


class Claim(Struct, frozen=True):
    result: ClaimedResult
    reason: str = ""

    def line(self) -> str:
        return f"{self.result} {braced(self.reason)}"


_CODES: dict[str, ClaimedResult] = {"1-0": "1-0", "0-1": "0-1", "1/2-1/2": "1/2-1/2", "1/2": "1/2-1/2", "*": "*"}
_CODE = re.compile(r"(1-0|0-1|1/2-1/2|1/2|\*)(?![\w/-]) ?(.*)")
_END = r"[.!]* ?(?:$|\{)"  # Nothing but a comment follows.
_RESIGN = re.compile(rf"resign{_END}")
_OFFER = re.compile(
    r"offer draw\b"
    r"|(?:(?!(?:opponent|user|you|no|not|never|cannot)\b)[\w.-]+ )?(?:would like to |am |is )?"
    rf"offer(?:s|ing)? (?:you )?(?:a )?draw(?:{_END}| ?\()|draw offer{_END}",
    re.IGNORECASE,
)


def _forms(*rows: tuple[str, ClaimedResult]) -> list[tuple[re.Pattern[str], ClaimedResult]]:
    return [(re.compile(pattern, re.IGNORECASE), result) for pattern, result in rows]


_CERTAIN = _forms(
    (rf"white resign(?:s|ed)?{_END}|black(?: mates)?{_END}", "0-1"),
    (rf"black resign(?:s|ed)?{_END}|white(?: mates)?{_END}", "1-0"),
    (rf"computer resigns\b|opponent mates{_END}", "loss"),
    (rf"computer mates{_END}", "win"),
    (rf"checkmate{_END}", "mate"),
    (rf"draw{_END}|game is a draw(?:{_END}| by\b| due\b)", "1/2-1/2"),
)
_WINS = r"(?:(?:check)?mates|wins|(?:has )?won)\b"
_LOSES = r"(?:resign(?:s|ed)?|loses|is (?:check)?mated)\b"
_GROUNDS = r"\b(?:by|due|game|position|claim\w*|agree\w*|rep\w*|fifty|50|stalemate|material)\b"
_DOUBTFUL = _forms(
    (rf"white {_LOSES}|black {_WINS}", "0-1"),
    (rf"black {_LOSES}|white {_WINS}", "1-0"),
    (r"(?:i )?resigns?\b(?! ?[=:]? ?-?\d| (?:threshold|value|score|count|moves?|is|set|on|off)\b)", "loss"),
    (r"opponent mates", "loss"),
    (r"computer mates", "win"),
    (r"checkmate", "mate"),
    (rf"drawn?\b.*{_GROUNDS}|stalemate\b|.*\bgame is a draw\b|.*\{{draw", "1/2-1/2"),
)
_DENIAL = re.compile(r"\b(?:no|not|if|declin\w*|reject\w*|refus\w*|avoid\w*)\b", re.IGNORECASE)


def parse_result(text: str) -> Claim | Resign | OfferDraw | None:
    """Read a line, with single blanks between its words, that is surely a claim, a resignation or an offer."""
    if found := _CODE.match(text):
        code, comment = found.groups()
        if not comment or comment.startswith("{") or (code in ("1-0", "0-1") and "resigns" in comment):
            return Claim(_CODES[code], comment.strip("{} "))
    if _RESIGN.match(text):
        return Resign()
    if _OFFER.match(text):
        return OfferDraw()
    return next((Claim(result, text) for form, result in _CERTAIN if form.match(text)), None)


def parse_doubtful(line: str) -> Claim | None:
    """Read a line that is no certain reply, but that some controllers take for a result."""
    text = " ".join(line.split())
    if (found := _CODE.match(text)) and found[1] != "*":
        return Claim(_CODES[found[1]], found[2])
    claim = next((Claim(result, text) for form, result in _DOUBTFUL if form.match(text)), None)
    return None if claim is not None and claim.result == "1/2-1/2" and _DENIAL.search(text) else claim
