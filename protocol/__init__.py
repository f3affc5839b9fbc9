"""Internal to Chess Arbiter: UCI and XBoard messages, without I/O."""

from typing import Literal

ProtocolName = Literal["uci", "xboard"]
