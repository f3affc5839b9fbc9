import re
from pathlib import Path

import pytest

from arbiter.rules.fen import IllegalPosition, read_fen
from arbiter.rules.notation import read_variation
from arbiter.rules.variant import CHESS960, STANDARD, variant_spelled

NINE_PAWNS = "4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - - 0 1"
ROOK_ODDS = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w KQkq - 0 1"


def test_a_composed_position_is_read_only_where_it_is_allowed():
    with pytest.raises(IllegalPosition, match="too many pieces"):
        read_fen(STANDARD, NINE_PAWNS)
    assert read_fen(STANDARD, NINE_PAWNS, composed=True).fen() == NINE_PAWNS


def test_a_stale_right_is_dropped_only_where_it_is_allowed():
    with pytest.raises(IllegalPosition, match="castling rights"):
        read_fen(STANDARD, ROOK_ODDS)
    assert read_fen(STANDARD, ROOK_ODDS, stale_rights=True).castling_xfen() == "Kkq"


def test_a_refusal_names_the_variant_that_would_take_the_position():
    with pytest.raises(IllegalPosition) as refusal:
        read_fen(STANDARD, "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1")
    assert refusal.value.legal_in is CHESS960


@pytest.mark.parametrize(("text", "variant"), [("Fischer Random", CHESS960), ("From Position", STANDARD), ("go", None)])
def test_other_programs_names_for_variants(text, variant):
    assert variant_spelled(text) is variant


@pytest.mark.parametrize("text", ["1.e4 e5 2.Nf3", "1. e2e4 e7e5 2 Ng1-f3 0000 a6", "e4 1...e5 Nf3 <HT>"])
def test_a_variation_is_read_as_far_as_it_is_legal(text):
    assert [move.uci() for move in read_variation(STANDARD.position(), text)] == ["e2e4", "e7e5", "g1f3"]


def test_only_variants_build_boards():
    root = Path(__file__).parents[2]
    files = [path for folder in ("arbiter", "engines", "protocol") for path in (root / folder).rglob("*.py")]
    builds = re.compile(r"chess\.(Base)?Board(\(|\.from_)|\.chess960\b|chess960: bool")
    assert [path.name for path in files if builds.search(path.read_text(encoding="utf-8"))] == ["variant.py"]
