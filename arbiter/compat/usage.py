"""Writes the text of `-help`."""

import textwrap
from collections.abc import Mapping

from arbiter.compat.flags import TO_CONFIG

_COMMON = {
    TO_CONFIG: "Print the same match as a config for `arbiter run`, and play nothing.",
    "-version": "Print the version.",
    "-help": "Print this text.",
}


def usage(program: str, peer: str, flags: Mapping[str, str]) -> str:
    lines = [f"Usage: {program} -engine KEY=VALUE... -engine KEY=VALUE... [FLAG...]", ""]
    lines += [f"Chess Arbiter, with the flags, output and exit codes of {peer}.", ""]
    for name, text in {**flags, **_COMMON}.items():
        lines += textwrap.wrap(text, 100, initial_indent=f"  {name:<20}", subsequent_indent=" " * 22)
    return "\n".join(lines) + "\n"
