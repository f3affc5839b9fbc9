"""Pairing one round by FIDE's Dutch system (Handbook C.04.3, of 1 February 2026), through the library gacrux."""

from collections.abc import Sequence

from arbiter.formats.trf import RoundResult, TrfPlayer, render_trf
from arbiter.tournament.schedules.stages import Pairing


def pair_dutch(results: Sequence[Sequence[RoundResult]], *, rounds: int, first_is_white: bool) -> list[Pairing]:
    """Return the next round's tables from the top down, or none if the rules allow no pairing.

    `results` has each player's earlier rounds, in the order of the initial ranking. Whoever has no table has the bye.
    """
    # With networkx, these take long to import.
    from gacrux.gacruxexeptions import GacruxNoLegalPairing
    from gacrux.pairingdutch import pairing_dutch
    from gacrux.trf2json import trf2json

    players = [TrfPlayer(f"Player {number}", number, own) for number, own in enumerate(results, 1)]
    reader = trf2json()
    reader.parse_file(render_trf(players, event="Swiss", site="?", rounds=rounds, first_is_white=first_is_white), 0)
    settings = {"experimental": [], "verbose": 0}
    try:
        brackets = pairing_dutch(reader.get_tournament(1), len(results[0]) + 1, settings).compute_pairing(False)
    except GacruxNoLegalPairing:
        return []
    tables = sorted((table["board"], table["w"], table["b"]) for bracket in brackets for table in bracket["pairs"])
    return [(white - 1, black - 1) for _, white, black in tables if white and black]  # The bye's opponent is 0.
