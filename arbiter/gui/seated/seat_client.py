"""Connecting to a seat at a daemon."""

import os
import ssl

import trio

from arbiter.errors import InputError
from arbiter.os_errors import explain_os_error
from arbiter.protocol import ProtocolName
from arbiter.protocol.seat import MAX_LINE_BYTES, Greeting, Refused, Role, Seated, SeatLink, parse_answer

CA_FILE_VARIABLE = "ARBITER_CA_FILE"
_GREETING_S = 10.0


class SeatRefused(InputError):
    """The daemon refuses the seat, and trying again would not help."""

    def __init__(self, refusal: Refused) -> None:
        super().__init__(f"the daemon refuses the seat: {refusal.message}")
        self.status = refusal.status


def tls_context() -> ssl.SSLContext:
    path = os.environ.get(CA_FILE_VARIABLE) or None
    with explain_os_error(f"{CA_FILE_VARIABLE}: cannot use {path}"):
        return ssl.create_default_context(cafile=path)


async def take_seat(link: SeatLink, role: Role, protocol: ProtocolName) -> trio.abc.Stream:
    """Return a stream of plain UCI or XBoard to a seat. Raises InputError, or OSError if it is worth trying again."""
    stream: trio.abc.Stream | None = None
    try:
        with trio.fail_after(_GREETING_S):
            stream = await trio.open_tcp_stream(link.host, link.port)
            if link.tls:
                stream = trio.SSLStream(stream, tls_context(), server_hostname=link.host, https_compatible=True)
            await stream.send_all(f"{Greeting(link.token, role, protocol).line()}\n".encode("ascii"))
            answer = parse_answer(await _read_line(stream))
        if isinstance(answer, Refused) and answer.status < 500:
            raise SeatRefused(answer)
        if not isinstance(answer, Seated):
            raise ConnectionError("it does not answer as a daemon" if answer is None else answer.message)
        seated, stream = stream, None
    except trio.TooSlowError:
        raise TimeoutError(f"no answer within {_GREETING_S:g} s") from None
    except trio.BrokenResourceError as error:
        if isinstance(error.__cause__, ssl.SSLCertVerificationError):
            raise InputError(f"{link.origin} is not trusted: {error.__cause__.verify_message}") from None
        raise ConnectionError("the connection broke") from None
    finally:
        if stream is not None:
            await trio.aclose_forcefully(stream)
    return seated


async def _read_line(stream: trio.abc.Stream) -> str:
    """Read one line, byte by byte, so that what follows it is left for the caller."""
    line = b""
    while not line.endswith(b"\n") and len(line) < MAX_LINE_BYTES and (byte := await stream.receive_some(1)):
        line += byte
    return line.decode("utf-8", "replace")
