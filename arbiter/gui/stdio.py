"""Standard input and output as a `Transport`. A thread reads, as Windows cannot wait on a console or its pipes."""

import os
import threading
from contextlib import suppress

import trio

from arbiter.engines.timing import now_ns
from arbiter.engines.transport.stream import CLOSED_INPUT, CLOSED_OUTPUT, READ_BYTES, OnData, OnLoss


class StdioTransport:
    def __init__(self, read_fd: int, write_fd: int) -> None:
        self._read_fd, self._write_fd = read_fd, write_fd
        self._on_loss: OnLoss = lambda _cause: None

    def listen(self, on_data: OnData, on_loss: OnLoss) -> None:
        self._on_loss = on_loss
        token = trio.lowlevel.current_trio_token()
        threading.Thread(target=self._read, args=(token, on_data), daemon=True).start()

    def send(self, data: bytes) -> None:
        """Write at once. This blocks only if the GUI does not read, and the process serves nobody else."""
        try:
            while data:
                data = data[os.write(self._write_fd, data) :]
        except OSError:
            self._on_loss(CLOSED_INPUT)

    def hang_up(self) -> None:
        """Act as if the input had ended."""
        self._on_loss(CLOSED_OUTPUT)

    async def drain(self) -> None:
        await trio.lowlevel.checkpoint()

    close_input = aclose = drain  # The descriptors stay open until the process ends.

    def _read(self, token: trio.lowlevel.TrioToken, on_data: OnData) -> None:
        def deliver(chunk: bytes) -> None:
            on_data(chunk, now_ns())

        with suppress(trio.RunFinishedError, trio.Cancelled):
            with suppress(OSError):  # Input that cannot be read has ended.
                while chunk := os.read(self._read_fd, READ_BYTES):
                    trio.from_thread.run_sync(deliver, chunk, trio_token=token)
            token.run_sync_soon(self.hang_up)


def claim_stdio() -> StdioTransport:
    """Move standard input and output to private descriptors, so that no stray `print` and no child can use them."""
    transport = StdioTransport(os.dup(0), os.dup(1))
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        try:
            os.dup2(2, 1)
        except OSError:  # A GUI on Windows may give no standard error.
            os.dup2(nothing.fileno(), 1)
    return transport
