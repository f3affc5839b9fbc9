"""The texts are those that cutechess-cli 1.5.1 gave."""

import pytest

from tests.support import needs


@pytest.mark.parametrize(
    ("variant", "fen", "expected"),
    [
        ("crazyhouse", "7k/5K1p/7P/8/8/8/8/8[P] w - - 0 1", ["1. P@g7# {", "White mates}"]),
        ("3check", "4k3/8/8/8/8/8/7P/R3K3 w - - 1+3 0 1", ["1. Ra8+ {", "White checks 3 times}", " w - - 1+3 0 1"]),
        ("kingofthehill", "7k/7p/8/8/8/3PK3/3PPP2/8 w - - 0 1", ["4 {", "White wins with king in the center}"]),
        ("suicide", "8/8/8/8/p7/8/P7/8 w - - 0 1", ["1. a3 {", ", Draw}"]),
    ],
)
def test_a_variant_is_written_in_the_peers_words(cutechess, folder, variant, fen, expected):
    (folder / "one.epd").write_text(fen, encoding="utf-8")
    engines = f"-engine name=A -engine name=B -each cmd={needs.program('fairy-stockfish')} proto=uci tc=inf depth=2"
    cutechess.run(f"-variant {variant} {engines} -openings file=one.epd format=epd -pgnout out.pgn")
    text = cutechess.read()
    assert [part for part in [f'[Variant "{variant}"]', *expected] if part not in text] == [], text
