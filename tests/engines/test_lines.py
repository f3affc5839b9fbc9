"""Output that is put by unread reads the same as output that is split at once."""

from itertools import pairwise
from types import SimpleNamespace

import trio
from hypothesis import given
from hypothesis import strategies as st

from arbiter.engines.search import Search
from arbiter.engines.transport.lines import LineConnection
from arbiter.protocol.uci.info import is_info

LINES = st.sampled_from(
    [
        "info depth 1 score cp 5",
        "info string no bestmove yet",
        "\tinfo nodes 3",
        "info string \u265e",
        "info string " + "x" * 5000,
        "a remark",
        "",
    ]
)


@given(st.lists(LINES, max_size=8), st.sampled_from(["\n", "\r\n"]), st.lists(st.integers(0, 200), max_size=6))
def test_no_line_is_lost_however_the_output_is_cut(lines, end, cuts):
    data = "".join(line + end for line in [*lines, "bestmove e2e4"]).encode()
    buffer, handled, readers = bytearray(), [], []

    async def feed():
        connection = LineConnection(SimpleNamespace(listen=lambda on_data, _: readers.append(on_data)), None)
        connection.on_lines = lambda lines, _: handled.extend(map(str.strip, lines))
        connection.buffer_until(buffer, until=b"bestmove")
        line_ends = [place + 1 for place, byte in enumerate(data) if byte == 10]
        places = {line_ends[cut % len(line_ends)] if cut % 2 else cut % len(data) for cut in cuts}
        for start, stop in pairwise(sorted({0, len(data), *places})):
            readers[0](data[start:stop], 0)
        return connection.traffic.transcript(0)

    transcript = trio.run(feed)
    search = Search(buffer, list(filter(is_info, handled)))
    assert handled[-1] == "bestmove e2e4"
    assert [line.strip() for line in search.lines()] == [line.strip() for line in lines if "info" in line]
    assert list(reversed(search)) == search.lines()[::-1]
    assert sum("remark" in line for line in transcript) == lines.count("a remark")
    assert len(buffer) <= 8192
