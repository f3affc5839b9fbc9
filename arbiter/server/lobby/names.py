"""People's names, which every chess GUI must be able to show, and the names that stand in for other players' there."""

import re
import secrets
import string
import unicodedata
from collections.abc import Callable

from arbiter.config.parsing.problems import shown
from arbiter.server.errors import ErrorCode, Rejected

LONGEST_NAME = 17
ANY_GUEST = "guest"  # Whoever gives this name has one made up, as on other chess servers.
_NAME = re.compile(rf"[A-Za-z]{{2,{LONGEST_NAME}}}")
_RESERVED = (ANY_GUEST, "admin", "arbiter", "search", "random")  # The last two are the built-in engines.


def check_name(name: str) -> None:
    """Check that a person may be called so. Raises Rejected."""
    if not _NAME.fullmatch(name):
        rule = f"a name is 2 to {LONGEST_NAME} letters from A to Z, as chess GUIs take no others"
        raise Rejected(ErrorCode.BAD_REQUEST, f"{shown(name[:40])} cannot be a name: {rule}")
    if name.lower() in _RESERVED:
        raise Rejected(ErrorCode.CONFLICT, f"the name {name} is reserved; choose another")


def guest_name() -> str:
    return "Guest" + "".join(secrets.choice(string.ascii_uppercase) for _ in range(4))


def handle_for(name: str, is_taken: Callable[[str], bool]) -> str:
    """Make a name of letters out of any name. Letters are put at its end until it is not taken."""
    stem = re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", name))[:LONGEST_NAME]
    handle = stem = stem if len(stem) > 1 else f"Player{stem}"
    count = 0
    while is_taken(handle):
        count += 1
        ending = "".join(string.ascii_uppercase[int(digit)] for digit in str(count))
        handle = stem[: LONGEST_NAME - len(ending)] + ending
    return handle
